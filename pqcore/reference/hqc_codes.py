"""HQC's two codes, from their definitions."""

from collections.abc import Sequence

from pqcore.reference.carryless import field_product


def reed_solomon_generator(correctable: int) -> list[int]:
    """The product of Z + 3^i, for i from 1 to 2 `correctable`. The constant term is first."""
    generator, root = [1], 1
    for _ in range(2 * correctable):
        root = field_product(root, 3)
        pairs = zip([*generator, 0], [0, *generator], strict=True)
        generator = [field_product(a, root) ^ b for a, b in pairs]
    return generator


def reed_solomon(message: bytes, generator: Sequence[int]) -> bytes:
    """The remainder by `generator`, and then the message."""
    parity = len(generator) - 1
    rest = [0] * parity + list(message)
    for start in reversed(range(len(message))):
        quotient = rest[start + parity]
        for at, coefficient in enumerate(generator, start):
            rest[at] ^= field_product(quotient, coefficient)
    return bytes(rest[:parity]) + message


def reed_muller(byte: int) -> bytes:
    symbols = (byte >> 7 ^ (byte & t).bit_count() % 2 for t in range(128))
    return int("".join(map(str, symbols)), 2).to_bytes(16, "big")


def nearest_reed_muller(received: bytes) -> int:
    """The byte whose repeated codeword is nearest. A tie goes to the smaller low seven bits."""

    def distance(byte: int) -> int:
        sent = reed_muller(byte) * (len(received) // 16)
        return (int.from_bytes(sent) ^ int.from_bytes(received)).bit_count()

    return min((low | top for low in range(128) for top in (0x80, 0)), key=distance)
