"""The far end of the simulated UART."""

from collections import deque
from collections.abc import Callable, Sequence

# A driver reads the status once before each byte that it sends. Many reads in a row mean that
# the program waits for input, and only then is it worth blocking on a terminal or a pipe.
_POLLS_BEFORE_READING = 16


class Console:
    """`source` is all the input, or a function that waits for more and gives b"" at its end."""

    def __init__(
        self,
        source: bytes | Callable[[], bytes] = b"",
        echo: Callable[[bytes], object] | None = None,
    ) -> None:
        self.output = bytearray()
        self._echo = echo
        self._read = source if callable(source) else None
        self._pending = deque(b"" if callable(source) else source)
        self._polls = 0

    @property
    def next_byte(self) -> int | None:
        return self._pending[0] if self._pending else None

    @property
    def ended(self) -> bool:
        return not self._pending and self._read is None

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")

    def send(self, byte: int) -> None:
        self._polls = 0
        if self._echo:
            self._echo(bytes([byte]))
        else:
            self.output.append(byte)

    def take(self) -> None:
        if self._pending:
            self._pending.popleft()

    def put_back(self, taken: Sequence[int]) -> None:
        self._pending.extendleft(reversed(taken))

    def poll(self) -> None:
        self._polls += 1
        if self._read and not self._pending and self._polls >= _POLLS_BEFORE_READING:
            self._pending.extend(self._read())
            if not self._pending:
                self._read = None
