"""When the program stops for the debugger, and when it goes on."""

import re
from enum import IntEnum

from pqcore.debug.commands import Commands
from pqcore.debug.connection import Connection
from pqcore.debug.target import PC, Target
from pqcore.isa.privileged import Cause

_INSTRUCTIONS_BETWEEN_POLLS = 2048  # for Ctrl-C
_RESUME = re.compile(r"([cs])([0-9a-fA-F]{1,8})?|([CS])[0-9a-fA-F]{2}")


class Signal(IntEnum):
    """In GDB's own numbering, which is the same on every host."""

    INTERRUPT = 2
    ILLEGAL = 4
    TRAP = 5
    ABORT = 6
    KILL = 9
    BUS = 10
    SEGMENT = 11


SIGNAL_OF_CAUSE: dict[int, Signal] = {
    Cause.ILLEGAL_INSTRUCTION: Signal.ILLEGAL,
    **dict.fromkeys(
        (Cause.MISALIGNED_FETCH, Cause.MISALIGNED_LOAD, Cause.MISALIGNED_STORE), Signal.BUS
    ),
    **dict.fromkeys((Cause.FETCH_FAULT, Cause.LOAD_FAULT, Cause.STORE_FAULT), Signal.SEGMENT),
    **dict.fromkeys((Cause.STACK_OVERFLOW, Cause.COPROCESSOR_FAULT), Signal.SEGMENT),
}


class KilledError(Exception):
    """The debugger has ended the program."""


class Session:
    def __init__(self, connection: Connection, target: Target) -> None:
        self._connection, self._target, self._commands = connection, target, Commands(target)
        self._is_attached = self._is_stepping = True
        self._awaits_stop = False  # the debugger has let the program go
        self._count = 0

    def before_instruction(self) -> None:
        """Returns once the instruction at the target's pc may run."""
        if not self._is_attached:
            return
        target = self._target
        self._count += 1
        if self._is_stepping or target.hart.pc in target.breakpoints:
            self._stop(Signal.TRAP)
        elif self._count % _INSTRUCTIONS_BETWEEN_POLLS == 0:
            self.poll()
        if target.watchpoints and (hit := target.watchpoint_hit()):
            self._stop(Signal.TRAP, f"{hit.kind}:{hit.addresses.start:x};")

    def poll(self) -> None:
        if self._is_attached and self._connection.is_interrupted():
            self._stop(Signal.INTERRUPT)

    def say(self, text: str) -> None:
        """On the debugger's console."""
        for line in text.splitlines() if self._is_attached else ():
            self._connection.send("O" + f"{line}\n".encode(errors="replace").hex())

    def exited(self, status: int) -> None:
        if self._is_attached:
            self._connection.send(f"W{min(status, 255):02x}")

    def crashed(self, message: str, signal: Signal) -> None:
        """The debugger may look at the wreck, but the program cannot go on."""
        self.say(message)
        if self._is_attached:
            self._stop(signal)
        if self._is_attached:
            self._connection.send(f"X{signal:02x}")

    def _stop(self, signal: Signal, detail: str = "") -> None:
        connection, target, reason = self._connection, self._target, f"T{signal:02x}{detail}"
        if self._awaits_stop:
            connection.send(reason)
        while not (resume := _RESUME.fullmatch(packet := connection.receive())):
            if packet == "k":
                raise KilledError
            if packet == "D":
                connection.send("OK")
                self._is_attached = False
                target.watchpoints.clear()
                return
            connection.send(reason if packet == "?" else self._commands.answer(packet))
        if resume[2]:
            target.set_register(PC, int(resume[2], 16))
        self._awaits_stop, self._is_stepping = True, packet[0] in "sS"
        target.note_watched_memory()
