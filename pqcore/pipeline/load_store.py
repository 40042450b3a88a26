"""Bytes, halves and words on a 32-bit bus. `funct3` is that of the load or store."""

from amaranth.hdl import Cat, Mux, Value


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
    is_half, is_word, is_unsigned = funct3[0], funct3[1], funct3[2]
    half = Mux(address[1], word[16:], word[:16])
    byte = Mux(address[0], half[8:], half[:8])
    sign = ~is_unsigned & Mux(is_half, half[-1], byte[-1])
    return Cat(
        byte,
        Mux(is_half | is_word, half[8:], sign.replicate(8)),
        Mux(is_word, word[16:], sign.replicate(16)),
    )
