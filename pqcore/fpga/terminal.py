"""Joins a board's running program to the host's input and output, until it ends."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from pqcore.errors import PqcoreError
from pqcore.fpga import protocol
from pqcore.fpga.port import Port
from pqcore.fpga.protocol import MARKER, Cause, Description, Greeting

_INPUT_CHUNK = 16
_UNFINISHED_FIELDS = re.compile(rb"[ 0-9a-f]{0,1000}\r?")


class OutputFilter:
    """Tells a program's output from the greeting that follows it."""

    def __init__(self, board: Description) -> None:
        self._board = board
        self.held = b""  # it may be the start of a greeting
        self.greeting: Greeting | None = None

    def feed(self, received: bytes) -> bytes:
        """The bytes that are now known to be the program's."""
        text, self.held = self.held + received, b""
        for line in protocol.GREETING.finditer(text):
            with suppress(protocol.OtherVersionError):
                found = protocol.find_greeting(line[0], list(Cause))
                if found and found.board == self._board:
                    self.greeting = found
                    return text[: line.start()]
        before, first, rest = text.rpartition(MARKER[:1])
        start, fields = (first + rest)[: len(MARKER)], (first + rest)[len(MARKER) :]
        if first and MARKER.startswith(start) and _UNFINISHED_FIELDS.fullmatch(fields):
            self.held = first + rest
            return before
        return text


def attach(
    port: Port, board: Description, read: Callable[[], bytes], write: Callable[[bytes], object]
) -> int:
    """The program's exit status. `read` waits for input, and gives b"" at its end."""
    # A thread, because Windows cannot wait for a pipe and a port together.
    threading.Thread(target=_forward_input, args=(port, read), daemon=True).start()
    output, last_heard = OutputFilter(board), time.monotonic()
    while output.greeting is None:
        if received := port.read():
            write(output.feed(received))
            last_heard = time.monotonic()
        elif output.held and time.monotonic() > last_heard + port.timeout:
            write(output.held)
            output.held = b""
    if output.greeting.cause != Cause.EXIT:
        raise PqcoreError(f"the board on {port.name} was reset. Load the program again.")
    return output.greeting.status


def _forward_input(port: Port, read: Callable[[], bytes]) -> None:
    # The main thread reports a port that has failed, and input that cannot be read has ended.
    with suppress(PqcoreError, OSError):
        while content := read():
            for start in range(0, len(content), _INPUT_CHUNK):
                port.write(chunk := content[start : start + _INPUT_CHUNK])
                # There is no flow control. At half the line's rate, a program that echoes keeps up.
                time.sleep(2 * port.seconds_for(len(chunk)))
