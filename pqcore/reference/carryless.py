"""Carry-less multiplication: that of polynomials over GF(2), with a coefficient in each bit."""

AES_POLYNOMIAL = 0x11B


def carryless_product(a: int, b: int) -> int:
    product = 0
    for position in range(a.bit_length()):
        product ^= (a >> position & 1) * b << position
    return product


def field_product(a: int, b: int) -> int:
    """Of two bytes, in the GF(256) that AES and HQC use."""
    product = carryless_product(a, b)
    for shift in reversed(range(7)):
        product ^= (product >> 8 + shift) * AES_POLYNOMIAL << shift
    return product
