"""Bytes, halves and words on a 32-bit bus. `funct3` is that of the load or store."""

from amaranth.hdl import Cat, Mux, Value

from pqcore.units.logic import one_hot_mux


def is_misaligned(funct3: Value, address: Value) -> Value:
    is_half, is_word = funct3[0], funct3[1]
    return (is_half | is_word) & address[0] | is_word & address[1]


def byte_lanes(funct3: Value, address: Value) -> Value:
    is_half, is_word = funct3[0], funct3[1]
    return Mux(is_word, 0b1111, Mux(is_half, Mux(address[1], 0b1100, 0b0011), 1 << address[:2]))


def store_data(funct3: Value, value: Value) -> Value:
    """The value in every place where it could be wanted; the lanes pick one."""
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
