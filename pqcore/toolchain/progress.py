"""Tells the user what a long step is doing. Silent unless a command turns it on."""

import logging
import math
import time
from datetime import timedelta

log = logging.getLogger("pqcore")

_LONG = 5_000_000  # cycles
_STEPS = 200


class Countdown:
    """Logs how far a long simulation has come, as the `fraction` of a record."""

    def __init__(self, what: str, estimate: int) -> None:
        self._what, self._estimate = what, estimate
        self._next, self._started = 0 if estimate >= _LONG else math.inf, 0.0

    def reach(self, cycle: int) -> None:
        if cycle < self._next:
            return
        is_first, self._next = self._next == 0, cycle + self._estimate // _STEPS
        if is_first:
            self._started = time.monotonic()
            log.info("Running %s: about %d million cycles", self._what, self._estimate // 10**6)
            return
        fraction = min(cycle / self._estimate, 0.99)
        left = timedelta(seconds=round((time.monotonic() - self._started) * (1 / fraction - 1)))
        extra = {"fraction": fraction}
        log.info("Running %s: %d%%, about %s left", self._what, 100 * fraction, left, extra=extra)
