"""One run of one program: what an engine is given, and the rules that end it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from pqcore.config import Config
from pqcore.errors import CallerError, PqcoreError
from pqcore.isa.fields import SELECTORS, WORD_MASK
from pqcore.isa.privileged import Cause
from pqcore.isa.rv32i import RV32I
from pqcore.memory_map import FINISHER
from pqcore.sim import diagnose
from pqcore.sim.backtrace import Backtrace
from pqcore.sim.buffers import BufferCheck
from pqcore.sim.console import Console
from pqcore.sim.record import Probed, Retired, as_batch
from pqcore.sim.residues import ResidueCheck
from pqcore.soc.memories import Memories
from pqcore.toolchain.elf import Image

OPCODE_MASK = SELECTORS["opcode"].mask


class HungError(PqcoreError):
    """No instruction retired for `Run.patience` cycles."""


@dataclass(frozen=True, kw_only=True)
class Disturbance:
    """What a busier system would do to the core. Only the RTL engines act on it."""

    seed: int = 1
    wait_states: int = 0  # on every load and store to RAM
    random_waits: bool = False  # up to 3 more of them, and fetches that have to be repeated
    random_interrupts: bool = False  # the external line comes and goes
    error_bytes: int = 0  # behind Wishbone, an access to so many at the start of RAM may get `err`


@dataclass(kw_only=True)
class Run:
    """An engine must pass to `retired` every trap, and every access to `tohost` or the finisher;
    with an `observer`, every instruction. Whatever else `check` needs goes there or to `retired`.
    """

    config: Config
    image: Image
    max_cycles: int
    console: Console = field(default_factory=Console)
    observer: Callable[[Retired], bool | None] | None = None  # returns True to end the run
    # The observer needs only jumps, traps, mret, rdcycle, writes of sp, and outside instructions.
    sparse: bool = False
    # On the RTL, it gets each cycle from `trace_from` and what retires in it. True ends the run.
    tracer: Callable[[int, Probed, list[Retired]], bool] | None = None
    trace_from: int = 0
    on_batch: Callable[[bytes], None] | None = None  # it gets every record, in brief, a while later
    # On the RTL, it gets each mark for `leak --power`, with its cycle. True ends the run.
    on_mark: Callable[[int, Probed], bool] | None = None
    # It gets at least every store that lies outside `free_to_store`, and may get any other record.
    on_store: Callable[[Retired], None] | None = None
    free_to_store: Sequence[range] = (range(WORD_MASK),)
    handles_traps: bool = False  # no trap or misuse ends the run: the observer deals with them
    disturbance: Disturbance = field(default_factory=Disturbance)
    patience: int = 0  # if not 0, the cycles that the RTL may go without retiring anything
    on_idle: Callable[[], bool] | None = None  # if so, it is asked instead whether the run is over
    vcd: Path | None = None

    exit_code: int | None = field(default=None, init=False)
    cycles: int = field(default=0, init=False)
    # The cycles in which the external interrupt line rose, fell, rose again and so on.
    external_edges: list[int] = field(default_factory=list, init=False)
    bus_errors: set[int] = field(default_factory=set, init=False)  # the cycles of random ones

    def __post_init__(self) -> None:
        self.image.check_fits(self.config.ram)
        diagnose.check_extensions(self.image, self.config)
        self.memory = self.image.load(self.config.ram)
        # An engine sets this, for another thread to ask how far it has come.
        self.cycle_now: Callable[[], int] = lambda: 0
        # And this, which has an answer only at a trap and at the cycle limit.
        self.registers: Callable[[], Sequence[int]] = lambda: [0] * 32
        self.tohost = self.image.symbols.get("tohost", 0)
        self._overflow_pc: int | None = None
        self._fatal_vector = self.image.symbols.get("pq_unhandled_trap")
        self.residues = ResidueCheck(self.config, self.image)
        self.buffers = BufferCheck(self.config, self.image, self.read)

    def observe(self, observer: Callable[[Retired], bool | None]) -> None:
        """Adds one to any that is there."""
        earlier = self.observer
        self.observer = (lambda each: earlier(each) or observer(each)) if earlier else observer

    def batch_singly(self) -> None:
        """For an engine that makes no batches: `on_batch` gets each record as a batch of one."""
        if consume := self.on_batch:
            self.on_batch = None
            self.observe(lambda record: consume(as_batch(record)))

    def read(self, address: int, size: int) -> bytes:
        offset = address - self.config.ram.base
        return bytes(self.memory[offset : offset + size]) if offset >= 0 else b""

    def write(self, address: int, content: bytes) -> None:
        offset = address - self.config.ram.base
        self.memory[offset : offset + len(content)] = content

    def word_at(self, address: int) -> int:
        return int.from_bytes(self.read(address, 4), "little")

    def finish(self, exit_code: int) -> None:
        """The finisher was written. The run ends when that store retires."""
        if self.exit_code is None:
            self.exit_code = exit_code

    def check(self, record: Retired) -> None:
        """Raises at a misuse of a unit, which on a board would silently give a wrong result."""
        if self.handles_traps or record.trap:
            return
        opcode = record.word & OPCODE_MASK
        if opcode in self.residues.opcodes:
            self.residues(record)
        if opcode in self.buffers.opcodes or self.buffers.owned:
            self.buffers(record)

    def retired(self, record: Retired, previous_pc: int) -> bool:
        """Whether the run is over. `previous_pc` is that of the instruction before."""
        self.cycles = record.cycle + 1
        if self.on_store and record.address:
            self.on_store(record)
        is_over = self.observer and self.observer(record)  # first, so that a log has the culprit
        self.check(record)
        if is_over:
            return True
        if record.trap:
            # With no handler to run, or one that traps at once, the core would spin for ever.
            stuck = record.next_pc not in self.config.code or record.next_pc == record.pc
            stuck = stuck or self._repeats_overflow(record, previous_pc)
            if (stuck or record.next_pc == self._fatal_vector) and not self.handles_traps:
                raise self._crash(record, previous_pc)
            return False
        if self.tohost and record.address == self.tohost and (value := self.word_at(self.tohost)):
            if not value & 1:
                raise PqcoreError(
                    f"the program asked for a system call through tohost ({value:#x}), and only "
                    "exit is served. Print through the UART instead."
                )
            self.finish(value >> 1)
            return True
        return record.address == FINISHER.base and self.exit_code is not None

    def _repeats_overflow(self, record: Retired, previous_pc: int) -> bool:
        """A handler that is meant for interrupts returns to the overflow, again and again."""
        if record.cause != Cause.STACK_OVERFLOW:
            return False
        earlier, self._overflow_pc = self._overflow_pc, record.pc
        return earlier == record.pc and self.word_at(previous_pc) == RV32I["mret"].encode()

    def _crash(self, record: Retired, previous_pc: int) -> PqcoreError:
        problem = diagnose.explain_trap(record, previous_pc, self.image, self.config, self.word_at)
        pc = record.pc
        if record.cause == Cause.FETCH_FAULT:
            pc = previous_pc
        elif diagnose.ran_off_its_end(record, previous_pc, self.word_at):
            pc -= 4
        return PqcoreError(f"{problem}\n{self._backtrace().text(pc)}")

    def _backtrace(self) -> Backtrace:
        return Backtrace(self.image, self.config, self.registers(), self.word_at)

    def out_of_cycles(self, pc: int) -> PqcoreError:
        """`pc` is that of the next instruction."""
        return CallerError(
            f"the cycle limit of {self.max_cycles:,} was reached {diagnose.place(pc, self.image)}",
            "If the program is not stuck, raise the limit with --max-cycles.\n"
            + self._backtrace().text(pc, around=2),
        )


class Engine(Protocol):
    config: Config
    memories: Memories | None  # if it runs the core that `generate` makes, behind Wishbone
    default_max_cycles: int

    def prepare(self, *, waveforms: bool = False) -> object:
        """Does any slow building now, and not in the first run."""
        ...

    def run(self, run: Run) -> None:
        """From reset until `run.retired` ends it. Raises PqcoreError at the cycle limit."""
        ...
