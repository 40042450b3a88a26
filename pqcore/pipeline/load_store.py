"""Loads and stores. Execute makes the request, and commit gets the answer a cycle or more later.

The bus is a word wide, so a byte or a half has to be put in its place, or picked out. `funct3` is
that of the load or store.
"""

from amaranth.hdl import Assert, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.fields import SELECTORS
from pqcore.pipeline.patterns import field_value
from pqcore.units.logic import named, one_hot_mux

# The signals that the core drives on the data bus.
REQUEST = data.StructLayout(
    {"request": 1, "write": 1, "address": 32, "byte_enables": 4, "write_data": 32}
)


class LoadStore(wiring.Component):
    instruction: data.View
    starting: Signal  # it has its operands, and nothing older can cancel it any more
    wrong_path: Signal  # except a branch beside it, which a store never has
    base: Signal
    value: Signal  # to be stored

    request: data.View  # its `address` is also the target of a jalr
    misaligned: Signal

    def __init__(self, decoded: data.StructLayout) -> None:
        super().__init__(
            {
                "instruction": In(decoded),
                "starting": In(1),
                "wrong_path": In(1),
                "base": In(32),
                "value": In(32),
                "request": Out(REQUEST),
                "misaligned": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        kind, out = self.instruction.kind, self.request
        funct3 = field_value(self.instruction.word, SELECTORS["funct3"])
        goes_out = self.starting & (kind.load | kind.store) & ~self.misaligned
        address = named(m, "address", (self.base + self.instruction.immediate)[:32])
        m.d.comb += [
            self.misaligned.eq((kind.load | kind.store) & _is_misaligned(funct3, address)),
            out.request.eq(goes_out & ~self.wrong_path),
            out.write.eq(goes_out & kind.store),
            out.address.eq(address),
            out.byte_enables.eq(_byte_enables(funct3, address)),
            out.write_data.eq(_store_data(funct3, self.value)),
        ]

        m.d.sync += Assert(out.request | ~out.write, "a store is on the wrong path")
        return m


def _is_misaligned(funct3: Value, address: Value) -> Value:
    is_half, is_word = funct3[0], funct3[1]
    return (is_half | is_word) & address[0] | is_word & address[1]


def _byte_enables(funct3: Value, address: Value) -> Value:
    is_half, is_word = funct3[0], funct3[1]
    return Mux(is_word, 0b1111, Mux(is_half, Mux(address[1], 0b1100, 0b0011), 1 << address[:2]))


def _store_data(funct3: Value, value: Value) -> Value:
    """The value in every place where it could be wanted; the byte enables pick one."""
    is_half, is_word = funct3[0], funct3[1]
    return Mux(is_word, value, Mux(is_half, value[:16].replicate(2), value[:8].replicate(4)))


def loaded_value(funct3: Value, address: Value, word: Value) -> Value:
    """The word is the last to arrive, so it meets only one-hot choices made from the rest."""
    is_half, is_word, is_unsigned = funct3[0], funct3[1], funct3[2]
    parts = [word.word_select(n, 8) for n in range(4)]
    first = [address[:2] == n for n in range(4)]
    last = [~is_unsigned & ((address[:2] | is_half) == n) for n in range(4)]
    sign = one_hot_mux((chosen, part[-1]) for chosen, part in zip(last, parts, strict=True))
    is_byte, fill = ~is_half & ~is_word, sign.replicate(8)
    return Cat(
        one_hot_mux(zip(first, parts, strict=True)),
        one_hot_mux(
            [(is_byte, fill), (~is_byte & first[0], parts[1]), (is_half & first[2], parts[3])]
        ),
        Mux(is_word, word[16:], fill.replicate(2)),
    )
