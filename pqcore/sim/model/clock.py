"""When each instruction passes the commit point, by the rules of `pqcore.timing`."""

from collections.abc import Sequence

from pqcore import timing

_FIRST_ISSUE = 2  # after one cycle of fetch and one of decode


class Clock:
    """Times here leave out the cycles in which the whole pipeline stands still."""

    def __init__(self) -> None:
        self._frozen = 0
        self._arrival = _FIRST_ISSUE  # when the next instruction reaches execute
        self._issue = 0
        self._ready = [0] * 32
        self._unfetched: tuple[int, ...] = ()  # times at which no instruction can arrive

    @property
    def decode_cycle(self) -> int:
        """When the next instruction leaves decode, which is where interrupts are taken."""
        return self._arrival + self._frozen - 1

    def issue(self, sources: Sequence[int]) -> int:
        """The cycle in which an instruction that reads these registers reaches commit."""
        while self._arrival in self._unfetched:
            self._arrival += 1
        time, ready = self._arrival, self._ready
        for register in sources:
            if ready[register] > time:
                time = ready[register]
        self._issue = time
        return time + self._frozen + 1

    def sleep(self, cycles: int) -> None:
        """It stays in execute for that much longer."""
        self._issue += cycles

    def freeze(self, cycles: int) -> None:
        """It stays in commit for that much longer."""
        self._frozen += cycles

    def take_fetch_port(self) -> None:
        """It accesses the RAM bank that fetch uses, so this cycle's fetch is lost."""
        self._unfetched = (*self._unfetched[-1:], self._issue + _FIRST_ISSUE)

    def produces(self, register: int, latency: int) -> None:
        self._ready[register] = self._issue + latency

    def proceed(self) -> None:
        self._arrival = self._issue + 1

    def jump(self) -> None:
        self._arrival = self._issue + 1 + timing.JUMP_PENALTY

    def redirect(self) -> None:
        self._arrival = self._issue + 1 + timing.REDIRECT_PENALTY
