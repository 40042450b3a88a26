"""Runs a program under the debugger.

A pipeline is never between two instructions. So on the RTL, a model follows each instruction as it
retires and takes the RTL's results, and the debugger looks at that. The RTL has no port through
which to change a register, so once the debugger changes anything, the model runs on alone.
"""

import socket
from collections import deque
from contextlib import suppress

from pqcore.debug.connection import Connection
from pqcore.debug.session import SIGNAL_OF_CAUSE, KilledError, Session, Signal
from pqcore.debug.target import Target
from pqcore.errors import PqcoreError
from pqcore.memory_map import UART, UART_DATA
from pqcore.sim.console import Console
from pqcore.sim.diagnose import place
from pqcore.sim.model import ModelEngine
from pqcore.sim.model.hart import Hart
from pqcore.sim.record import INTERRUPT_BIT, Retired
from pqcore.sim.run import Engine, Run
from pqcore.toolchain.progress import log

_IDLE_CYCLES_BETWEEN_POLLS = 5_000
_KILLED = 128 + Signal.KILL  # as a shell reports it
_TAKEOVER = "The debugger has changed the program's state, so the model runs it from here on."


class DebuggedEngine:
    default_max_cycles = 10**15  # the debugger has Ctrl-C instead

    def __init__(self, engine: Engine, listener: socket.socket) -> None:
        self.config, self.memories = engine.config, engine.memories
        self._engine, self._listener = engine, listener
        self.was_taken_over = False

    def prepare(self, *, waveforms: bool = False) -> object:
        return self._engine.prepare(waveforms=waveforms)

    def run(self, run: Run) -> None:
        with self._listener.accept()[0] as peer:
            self._listener.close()
            debugging = _Debugging(run, Connection(peer))
            try:
                debugging.run_on(None if isinstance(self._engine, ModelEngine) else self._engine)
            except KilledError:
                run.cycles, run.exit_code = debugging.target.cycles, _KILLED
            self.was_taken_over = debugging.was_taken_over


class _ReadAhead(Console):
    """The RTL's console. It is silent, and keeps the input that the model has yet to read."""

    def __init__(self, real: Console) -> None:
        self._real, self.taken = real, deque[int]()

    @property
    def next_byte(self) -> int | None:
        return self._real.next_byte

    @property
    def ended(self) -> bool:
        return self._real.ended

    def send(self, byte: int) -> None:
        pass

    def take(self) -> None:
        if (byte := self._real.next_byte) is not None:
            self.taken.append(byte)
        self._real.take()

    def poll(self) -> None:
        self._real.poll()


class _Debugging:
    def __init__(self, run: Run, connection: Connection) -> None:
        self._run, self._console, self._ahead = run, run.console, _ReadAhead(run.console)
        self._view = Run(
            config=run.config, image=run.image, max_cycles=run.max_cycles, observer=run.observer
        )
        self._view.memory[:] = run.memory
        self._hart = Hart(self._view)
        self._view.registers = lambda: self._hart.registers
        self.target = Target(self._view, self._hart)
        self._session = Session(connection, self.target)
        self._last: Retired | None = None
        self._may_go_on = False
        self.was_taken_over = False

    def run_on(self, rtl: Engine | None) -> None:
        try:
            if rtl is None:
                self._run_model()
            else:
                self._follow(rtl)
        except PqcoreError as error:
            signal = Signal.ABORT
            if self._last and self._last.trap:
                self._hart.pc, signal = self._last.pc, SIGNAL_OF_CAUSE.get(self._last.cause, signal)
            with suppress(KilledError, PqcoreError):
                self._session.crashed(str(error), signal)
            raise
        self._session.exited(self._run.exit_code or 0)

    def _follow(self, rtl: Engine) -> None:
        run = self._run
        self._view.console = Console(echo=lambda byte: self._console.send(byte[0]))
        run.console, run.observer = self._ahead, self._on_retired
        run.patience, run.on_idle = _IDLE_CYCLES_BETWEEN_POLLS, self._on_idle
        rtl.run(run)
        if self.target.is_altered:
            self.was_taken_over = True
            self._session.say(_TAKEOVER)
            log.info(_TAKEOVER)
            self._console.put_back(self._ahead.taken)
            self._run_model()

    def _ask_debugger(self) -> None:
        """Once for each instruction."""
        if not self._may_go_on:
            self._session.before_instruction()
            self._may_go_on = True

    def _note(self, record: Retired) -> None:
        self._last, self.target.cycles, self._may_go_on = record, record.cycle + 1, False

    def _on_idle(self) -> bool:
        self._ask_debugger()
        self._session.poll()
        return self.target.is_altered

    def _on_retired(self, record: Retired) -> bool:
        hart, is_interrupt = self._hart, record.cause & INTERRUPT_BIT
        if not is_interrupt:
            self._ask_debugger()
        if self.target.is_altered:
            return True
        if is_interrupt:
            hart.interrupt(record.cause & ~INTERRUPT_BIT)
        else:
            hart.execute(record.cycle)
        if record.address == UART.base + UART_DATA and record.destination0 and self._ahead.taken:
            self._ahead.taken.popleft()
        hart.pc = record.next_pc
        hart.registers[record.destination0] = record.result0
        hart.registers[record.destination1] = record.result1
        self._note(record)
        return bool(self._view.observer and self._view.observer(record))

    def _run_model(self) -> None:
        view, hart, is_over = self._view, self._hart, False
        view.console = self._console
        while not is_over:
            if not self._may_go_on and (line := hart.due_interrupt()):
                record = hart.interrupt(line)
            else:
                self._ask_debugger()
                record = hart.execute()
            if record.cycle >= DebuggedEngine.default_max_cycles:
                raise PqcoreError(f"nothing can wake the wfi {place(record.pc, view.image)}.")
            if record.cycle >= view.max_cycles:
                raise view.out_of_cycles(hart.pc)
            previous_pc = self._last.pc if self._last else 0
            self._note(record)
            is_over = view.retired(record, previous_pc)
        self._run.memory[:] = view.memory
        self._run.cycles, self._run.exit_code = view.cycles, view.exit_code
