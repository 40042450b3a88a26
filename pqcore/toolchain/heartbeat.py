"""Shows that long work goes on. A thread of its own does it, so the work is not slowed."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta

FIRST_SECONDS = 3.0
_LEAST_GAP, _MOST_GAP = 5.0, 60.0  # between lines, which come less often as time passes
_POLL_SECONDS = 0.2


class Heartbeat:
    """The work keeps these attributes up to date."""

    def __init__(self, step: str) -> None:
        self.step = step
        self.detail: Callable[[], str] | None = None  # how far that step has come
        self.waits_for_user = False
        self.line_is_open = False  # the terminal's cursor is after someone else's text
        self._began = self._heard = time.monotonic()
        self._gap = FIRST_SECONDS

    def postpone(self) -> None:
        """The user has just seen another sign of life."""
        self._heard = time.monotonic()

    def beat(self, stopped: threading.Event, show: Callable[["Heartbeat"], None]) -> None:
        while not stopped.wait(_POLL_SECONDS):
            if self.waits_for_user:
                self.postpone()
            elif (now := time.monotonic()) - self._heard >= self._gap:
                self._heard = now
                self._gap = min(max((now - self._began) / 10, _LEAST_GAP), _MOST_GAP)
                show(self)

    def print_line(self) -> None:
        """A plain line, since a display that redraws itself would erase a program's output."""
        elapsed = timedelta(seconds=round(time.monotonic() - self._began))
        detail = f": {measure()}" if (measure := self.detail) else ""
        opening = "\n" if self.line_is_open else ""
        self.line_is_open = False
        with suppress(OSError):  # the work matters more
            if sys.stderr:
                sys.stderr.write(f"{opening}[{elapsed}] {self.step}{detail}\n")
                sys.stderr.flush()


_current: ContextVar[Heartbeat | None] = ContextVar("heartbeat", default=None)


@contextmanager
def heartbeat(
    step: str, show: Callable[[Heartbeat], None] = Heartbeat.print_line
) -> Iterator[Heartbeat]:
    """Calls `show` after each few seconds of silence. Inside another, it leaves that to it."""
    if outer := _current.get():
        yield outer
        return
    own, stopped = Heartbeat(step), threading.Event()
    thread = threading.Thread(target=own.beat, args=(stopped, show), daemon=True)
    token = _current.set(own)
    thread.start()
    try:
        yield own
    finally:
        _current.reset(token)
        stopped.set()
        thread.join()


@contextmanager
def measured_by(detail: Callable[[], str]) -> Iterator[None]:
    """Adds to the lines of the heartbeat that is running, if one is."""
    running = _current.get() or Heartbeat("")
    running.detail = detail
    try:
        yield
    finally:
        running.detail = None
