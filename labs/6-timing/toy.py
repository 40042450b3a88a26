"""The toy scheme in Python, and a victim that runs its C on the simulated core."""

import struct
from collections.abc import Sequence
from pathlib import Path
from random import Random

from pqcore import Config, Machine

N, Q = 16, 3329
CORE = Config.preset("rv32im")
MOST_QUERIES = 200
SECRET_BYTES = range(4 * 2 * N, 4 * (3 * N + 1))  # of a packed key: s and z, which follow a and b

Ciphertext = tuple[Sequence[int], Sequence[int]]  # u and v


def multiply(f: Sequence[int], g: Sequence[int]) -> list[int]:
    """The product of two polynomials, mod x^N + 1 and mod Q."""
    return [sum(f[j] * g[i - j] * (-1) ** (j > i) for j in range(N)) % Q for i in range(N)]


def packed(ciphertext: Ciphertext) -> bytes:
    try:
        u, v = ciphertext
        return b"".join(struct.pack(f"<{N}I", *(x % Q for x in each)) for each in (u, v))
    except (TypeError, ValueError, struct.error):
        raise AssertionError(
            f"A ciphertext is a pair (u, v) of lists of {N} integers, not {ciphertext}. Give "
            "measure a list of such pairs, as in measure([(u, v)]), and divide with //."
        ) from None


class Key:
    def __init__(self, random: Random) -> None:
        self.s, noise = (random.choices((-1, 0, 1), k=N) for _ in range(2))
        self.a, self.z = random.choices(range(Q), k=N), random.getrandbits(32)
        self.b = [(x + e) % Q for x, e in zip(multiply(self.a, self.s), noise, strict=True)]

    def packed(self) -> bytes:
        return struct.pack(f"<{3 * N + 1}I", *self.a, *self.b, *(x % Q for x in self.s), self.z)

    def encrypt(self, message: int) -> Ciphertext:
        m = [message >> i & 1 for i in range(N)]
        v = [(x + bit * (Q // 2)) % Q for x, bit in zip(multiply(self.b, m), m, strict=True)]
        return multiply(self.a, m), v

    def decrypt(self, ciphertext: Ciphertext) -> int:
        u, v = ciphertext
        w = [(x - y) % Q for x, y in zip(v, multiply(u, self.s), strict=True)]
        return sum((Q // 4 < x <= 3 * Q // 4) << i for i, x in enumerate(w))

    def decapsulate(self, ciphertext: Ciphertext) -> int:
        (u, v), message = ciphertext, self.decrypt(ciphertext)
        secret = message if packed(self.encrypt(message)) == packed(ciphertext) else self.z
        for x, y in zip(u, v, strict=True):
            secret = (secret ^ x ^ y << 16) * 0x01000193 % 2**32
        return secret


class Victim:
    def __init__(self, key: Key, source: str | Path) -> None:
        self._key, self._files = key, [Path(__file__).with_name("victim.c"), source]
        self._machine, self._queries = Machine(CORE, engine="compiled", cc="zig"), 0

    def measure(self, ciphertexts: Sequence[Ciphertext]) -> list[int]:
        """The cycles of each. A call takes a second or so, however many it has."""
        self._queries += len(ciphertexts)
        assert self._queries <= MOST_QUERIES, f"The victim answers {MOST_QUERIES} queries at most."
        given = self._key.packed() + b"".join(map(packed, ciphertexts))
        return [int(line) for line in self._machine.run(self._files, input=given).output.split()]
