"""The pair stage: it decides whether the two oldest words issue together, and gives each a pipe.

This is `pqcore.timing`'s rule, in logic.
"""

from collections.abc import Callable
from functools import cache

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.isa.fields import REGISTER_FIELDS
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import is_access
from pqcore.pipeline.patterns import field_value, is_one_of, look_up, matches_any
from pqcore.pipeline.stages import FETCHED, Repertoire
from pqcore.timing import ISSUES_ALONE
from pqcore.units.logic import named


class Pairing(wiring.Component):
    """Its outputs are the decode stage's registers."""

    oldest: list[data.View]  # in the queue
    stall: Signal
    discard: Signal

    popping: Signal  # a bit for each of `oldest`
    main: data.View
    side: data.View
    side_is_older: Signal

    def __init__(self, config: Config, side: Repertoire) -> None:
        self._timing, self._side = config.timing, side
        self._records = config.instructions
        super().__init__(
            {
                "oldest": In(FETCHED).array(2),
                "stall": In(1),
                "discard": In(1),
                "popping": Out(2),
                "main": Out(FETCHED),
                "side": Out(FETCHED),
                "side_is_older": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        first, second = self.oldest
        is_alone = [
            named(m, f"alone{n}", each.error | matches_any(each.word, ISSUES_ALONE))
            for n, each in enumerate(self.oldest)
        ]
        kinds_suit = named(m, "kinds_suit", self._kinds_suit(first.word, second.word))
        depends = named(m, "depends", self._depends(first.word, second.word))
        paired = named(m, "paired", second.valid & kinds_suit & ~depends & ~Cat(is_alone).any())

        # The first takes the side pipe if it must, or if it may and the second need not.
        must, second_must = (self._among_legal(each.word, is_access) for each in self.oldest)
        may = self._among_legal(first.word, self._side.instructions.__contains__) & ~is_alone[0]
        to_side = named(m, "first_to_side", must | may & ~second_must)

        main, side = Signal(FETCHED, reset_less=True), Signal(FETCHED, reset_less=True)
        has_main, has_side = Signal(), Signal()
        with m.If(~self.stall | ~(has_main | has_side)):
            m.d.comb += self.popping.eq(Cat(first.valid, paired))
            m.d.sync += [
                main.eq(Mux(to_side, second, first)),
                side.eq(Mux(to_side, first, second)),
                has_main.eq(Mux(to_side, paired, first.valid)),
                has_side.eq(Mux(to_side, first.valid, paired)),
                self.side_is_older.eq(to_side),
            ]
        with m.If(self.discard):
            m.d.sync += [has_main.eq(0), has_side.eq(0)]

        m.d.comb += [
            self.main.eq(main),
            self.main.valid.eq(has_main),
            self.side.eq(side),
            self.side.valid.eq(has_side),
            self.side.predicted.eq(0),  # it runs no branch
        ]
        return m

    def _among_legal(self, word: Value, holds: Callable[[Instruction], bool]) -> Value:
        """An illegal word gives either answer. It issues alone, and traps in either pipe."""
        return look_up(word, {each.pattern: int(holds(each)) for each in self._records})

    def _kinds_suit(self, first: Value, second: Value) -> Value:
        @cache
        def is_in(group: str, is_first: bool) -> Value:
            members = (x for x in self._records if group in self._timing.groups[x.mnemonic])
            return is_one_of(first if is_first else second, members)

        return Cat(is_in(a, True) & is_in(b, False) for a, b in self._timing.pairs).any()

    def _depends(self, first: Value, second: Value) -> Value:
        """Whether `second` reads or writes a register that `first` writes."""
        groups = {group for pair in self._timing.pairs for group in pair}
        records = [x for x in self._records if groups.intersection(self._timing.groups[x.mnemonic])]

        def has(word: Value, name: str, *, written: bool) -> Value:
            table = {x.pattern: int(name in (x.writes if written else x.operands)) for x in records}
            return look_up(word, table)

        clashes = []
        for name, field in REGISTER_FIELDS.items():
            number = field_value(first, field)
            is_written = has(first, name, written=True) & number.any()
            for other_name, other_field in REGISTER_FIELDS.items():
                if name == "rd" or other_name != "rs3":  # the side pipe has no rs3, and writes rd
                    is_same = number == field_value(second, other_field)
                    clashes.append(is_written & has(second, other_name, written=False) & is_same)
        return Cat(clashes).any()
