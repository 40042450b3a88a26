"""Which instruction's data a hardware register takes in a given cycle."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from pqcore.config import Config
from pqcore.isa.disassemble import identify
from pqcore.leak.power.registers import HardwareRegister
from pqcore.sim.record import Probed, Retired


class Timeline:
    """`see` is a run's tracer. A step is a cycle in which the pipeline is not frozen."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._steps: list[int] = []  # the cycle of each
        self._executed: dict[int, list[Retired]] = defaultdict(list)  # by step: one, or a pair
        self._order: list[int] = []  # those steps
        self._of_unit: dict[str, list[int]] = defaultdict(list)  # the same, for each stateful unit
        self._units: dict[int, str | None] = {}

    def see(self, cycle: int, probed: Probed, records: list[Retired]) -> bool:
        if not probed.frozen:
            self._steps.append(cycle)
        for record in records:
            step = bisect_left(self._steps, record.cycle) - 1  # the one before its commit
            if step not in self._executed:
                self._order.append(step)
            self._executed[step].append(record)
            if unit := self._stateful_unit(record.word):
                self._of_unit[unit].append(step)
        return False

    def behind(self, register: HardwareRegister, cycle: int) -> tuple[list[Retired], list[Retired]]:
        """The instruction or pair whose data goes in, and the one whose data that replaces."""
        step = bisect_left(self._steps, cycle)
        is_frozen = self._steps[step : step + 1] != [cycle]
        step -= 1 if is_frozen else register.age  # only the instruction in commit works on then

        # A stateful unit may still be at work on an instruction that has long retired.
        unit = register.name.partition(".")[0]
        if register.age > 0 and (count := bisect_right(self._of_unit[unit], step)):
            steps = self._of_unit[unit]
            return self._own(steps[count - 1 : count]), self._own(
                steps[max(count - 2, 0) : count - 1]
            )
        index = bisect_left(self._order, step)  # a stalled instruction is in execute already
        return self._at(self._order[index : index + 1]), self._at(
            self._order[max(index - 1, 0) : index]
        )

    def _at(self, steps: list[int]) -> list[Retired]:
        return [each for step in steps for each in self._executed[step]]

    def _own(self, steps: list[int]) -> list[Retired]:
        return [each for each in self._at(steps) if self._stateful_unit(each.word)]

    def _stateful_unit(self, word: int) -> str | None:
        if word not in self._units:
            record = identify(word, self._config.instructions)
            owner = self._config.owners.get(record.mnemonic) if record else None
            is_added = owner in self._config.added  # the divider holds the pipeline while it works
            self._units[word] = owner.name if owner and is_added and not owner.pipelined else None
        return self._units[word]
