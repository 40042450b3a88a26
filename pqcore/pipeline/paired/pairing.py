"""The pair stage: it decides whether the two oldest words issue together, and gives each a pipe.

This is `pqcore.timing`'s rule, in logic.
"""

from collections.abc import Callable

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
from pqcore.units.mapper import all_at_once, any_of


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
        groups = {group for pair in self._timing.pairs for group in pair}
        self._pairable = [x for x in self._records if groups & {*self._timing.groups[x.mnemonic]}]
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
        is_alone = [each.error | matches_any(each.word, ISSUES_ALONE) for each in self.oldest]
        conditions = Cat(
            second.valid & ~is_alone[0] & ~is_alone[1],
            self._kinds_suit(first.word, second.word),
            ~any_of(m, self._clashes(first.word, second.word)),
            *(is_one_of(each.word, self._pairable) for each in self.oldest),
        )
        paired = named(m, "paired", all_at_once(m, conditions))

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

    def _among_pairable(self, word: Value, holds: Callable[[Instruction], bool]) -> Value:
        """Other words give either answer, which keeps the logic shallow."""
        return look_up(word, {each.pattern: int(holds(each)) for each in self._pairable})

    def _kinds_suit(self, first: Value, second: Value) -> Value:
        def is_in(word: Value, group: str) -> Value:
            return self._among_pairable(word, lambda x: group in self._timing.groups[x.mnemonic])

        return Cat(is_in(first, a) & is_in(second, b) for a, b in self._timing.pairs).any()

    def _clashes(self, first: Value, second: Value) -> Value:
        """A bit for each way in which `second` could name a register that `first` writes."""

        def writes(word: Value, name: str) -> Value:
            is_x0 = field_value(word, REGISTER_FIELDS[name]) == 0
            return self._among_pairable(word, lambda record: name in record.writes) & ~is_x0

        def names(word: Value, name: str) -> Value:
            return self._among_pairable(word, lambda record: name in record.operands)

        return Cat(
            writes(first, written)
            & names(second, named_too)
            & (field_value(first, a) == field_value(second, b))
            for written, a in REGISTER_FIELDS.items()
            for named_too, b in REGISTER_FIELDS.items()
            if written == "rd" or named_too != "rs3"  # the side pipe has no rs3, and writes only rd
        )
