"""Gives words registers. When none is free, the word that is needed last goes to memory."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from pqcore.codegen.kernel.loop import WORD_BYTES
from pqcore.codegen.straight.code import Address, Op, Step, Word


def allocate(
    steps: Sequence[Step],
    pool: Sequence[str],
    *,
    given: Mapping[Word, str],
    kept: Mapping[Word, str],
    stored: Collection[Word],
    spill_offset: int,
) -> list[Op]:
    """`given` words start in those registers, and others at home. `kept` words end in those
    registers, and `stored` ones at home. The stack is free from `spill_offset` up."""
    allocator = _Allocator(steps, pool, given, [*kept, *stored], spill_offset)
    for step in steps:
        allocator.run(step)
    allocator.finish(kept, stored)
    return allocator.ops


class _Allocator:
    def __init__(
        self,
        steps: Sequence[Step],
        pool: Sequence[str],
        given: Mapping[Word, str],
        results: Sequence[Word],
        spill_offset: int,
    ) -> None:
        self.ops: list[Op] = []
        self._held = dict(given)
        self._unsaved = set(given)
        self._newest: tuple[Word, ...] = ()  # one result must not take the register of the other
        self._free = [name for name in pool if name not in given.values()]  # longest free first
        self._slots: dict[Word, Address] = {}
        self._spill_offset = spill_offset
        self._uses: dict[Word, list[int]] = defaultdict(list)  # the next one is last
        for word in results:
            self._uses[word].append(len(steps))
        for time, step in reversed(list(enumerate(steps))):
            for word in step.sources:
                self._uses[word].append(time)

    def run(self, step: Step) -> None:
        sources = tuple(self._load(word) for word in step.sources)
        for word in step.sources:
            self._uses[word].pop()
            if not self._uses[word]:
                self._free.append(self._held.pop(word))
                self._slots.pop(word, None)
        if step.mnemonic:
            self._newest = step.results
            targets, last = tuple(map(self._claim, step.results)), step.immediate
            self._newest = ()
            self._unsaved.update(step.results)
            if step.mnemonic == "lw":
                sources, last = (), Address(sources[0], last or 0)
            if step.mnemonic == "addi":
                sources = sources or ("zero",)
            op = Op(step.mnemonic, targets, sources, last, step.comment, step.is_stateful)
            self.ops.append(op)

    def finish(self, kept: Mapping[Word, str], stored: Collection[Word]) -> None:
        for word in stored:
            self._save(word)
        for word, register in list(self._held.items()):
            if kept.get(word) != register:
                self._evict(word)
        for word, register in kept.items():
            word.register = register
            self._load(word)

    def _load(self, word: Word) -> str:
        if word not in self._held:
            self.ops.append(Op("lw", (self._claim(word),), (), word.home or self._slots[word]))
        return self._held[word]

    def _claim(self, word: Word) -> str:
        if not self._free:
            older = (each for each in self._held if each not in self._newest)
            self._evict(max(older, key=lambda each: self._uses[each][-1]))
        register = word.register if word.register in self._free else self._free[0]
        assert register
        self._free.remove(register)
        self._held[word] = register
        return register

    def _evict(self, word: Word) -> None:
        self._save(word)
        self._free.append(self._held.pop(word))

    def _save(self, word: Word) -> None:
        if word in self._unsaved:
            self._unsaved.remove(word)
            self.ops.append(Op("sw", (), (self._held[word],), word.home or self._new_slot(word)))

    def _new_slot(self, word: Word) -> Address:
        slots = (Address("sp", offset) for offset in count(self._spill_offset, WORD_BYTES))
        self._slots[word] = next(slot for slot in slots if slot not in self._slots.values())
        return self._slots[word]
