"""The registers and the open calls, followed from reset, since a trace may begin anywhere."""

from functools import cache

from pqcore.isa.disassemble import identify
from pqcore.isa.fields import REGISTER_FIELDS, WORD_MASK
from pqcore.sim.profile import JUMPS, MRET, Path, Profile
from pqcore.sim.record import BRIEF_FORMAT, Retired
from pqcore.sim.run import OPCODE_MASK, Run

_BLANK = Retired(*[0] * len(Retired._fields))


class History:
    """It takes what commits before cycle `until` in batches, which keeps the simulator quick.

    After the run, `replay` takes each later record in turn.
    """

    def __init__(self, run: Run, until: int) -> None:
        self.registers: list[int | None] = [0, *[None] * 31]  # None until it is first written
        self._calls, self._until, self._now = Profile(run.image), until, lambda: run.cycle_now()
        self._identify = cache(lambda word: identify(word, run.config.instructions))
        self._jump: Retired | None = None  # a brief record does not say where it went
        if until:
            run.on_batch = self._take

    def replay(self, record: Retired) -> Path:
        """Gives the functions that the instruction ran in, callers first."""
        self._land(record.pc)
        path = self._calls.path
        self._calls(record)
        for number, value in record.written:
            self.registers[number] = value
        return path

    def _take(self, batch: bytes) -> None:
        briefs = BRIEF_FORMAT.iter_unpack(batch)
        if self._now() >= self._until - 1:  # a brief record has only the low word of its cycle
            briefs = (each for each in briefs if (each[0] - self._until) & WORD_MASK >= 1 << 31)
        latest: dict[int, tuple[int, ...]] = {}  # by word, so that a loop is decoded only once
        for brief in briefs:
            _, pc, word, _, _, trap, valid = brief
            if not valid:
                continue
            if self._jump:
                self._land(pc)
            if not trap:
                latest.pop(word, None)  # which keeps them in order
                latest[word] = brief
            if trap or word & OPCODE_MASK in JUMPS or word == MRET:
                link = REGISTER_FIELDS["rd"].extract(word)
                self._jump = _BLANK._replace(pc=pc, word=word, destination0=link, trap=trap)
        for _, _, word, *results, _, _ in latest.values():
            fields = instruction.writes if (instruction := self._identify(word)) else ()
            for field, value in zip(fields, results, strict=False):
                if number := REGISTER_FIELDS[field].extract(word):
                    self.registers[number] = value

    def _land(self, pc: int) -> None:
        if self._jump:
            self._calls(self._jump._replace(next_pc=pc))
            self._jump = None
