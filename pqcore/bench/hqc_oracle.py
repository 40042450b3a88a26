"""HQC 5.1's key generation and encapsulation in plain Python, to check the firmware against.

A polynomial is an integer. Nothing here is constant-time.
"""

import hashlib
from dataclasses import dataclass
from functools import reduce
from io import BytesIO
from operator import xor

from pqcore.reference.hqc_codes import reed_muller, reed_solomon, reed_solomon_generator

_STREAM_BYTES = 10_000  # more than any sampler reads


def _stream(seed: bytes) -> BytesIO:
    return BytesIO(hashlib.shake_256(seed).digest(_STREAM_BYTES))


def _number(content: bytes) -> int:
    return int.from_bytes(content, "little")


@dataclass(frozen=True)
class Hqc:
    n: int
    message_bytes: int
    correctable: int
    copies: int
    secret_weight: int
    noise_weight: int

    def keygen(self, seed: bytes) -> bytes:
        """ek. The seed itself is dk."""
        _, y, x, ek_seed = self._expand(seed)
        return ek_seed + self._bytes(self._add(x, self._times(self._uniform(ek_seed), y)))

    def encaps(self, ek: bytes, message: bytes, salt: bytes) -> tuple[bytes, bytes]:
        """The ciphertext and the key."""
        hashed = hashlib.sha3_512(self._hash(ek) + message + salt + b"\0").digest()
        stream = _stream(hashed[32:])
        r2, e, r1 = (self._noise(stream) for _ in range(3))
        code = b"".join(reed_muller(byte) * self.copies for byte in self.reed_solomon(message))
        u = self._add(r1, self._times(self._uniform(ek[:32]), r2))
        v = self._add(e, self._times(_number(ek[32:]), r2)) ^ _number(code)
        return self._bytes(u) + self._bytes(v)[: len(code)] + salt, hashed[:32]

    def rejection_key(self, dk: bytes, ciphertext: bytes) -> bytes:
        sigma = self._expand(dk)[0]
        return hashlib.sha3_256(self._hash(self.keygen(dk)) + sigma + ciphertext + b"\3").digest()

    def reed_solomon(self, message: bytes) -> bytes:
        return reed_solomon(message, reed_solomon_generator(self.correctable))

    def _expand(self, seed: bytes) -> tuple[bytes, list[int], list[int], bytes]:
        """sigma, y, x and the seed of ek."""
        first = _stream(seed + bytes([self.message_bytes]))
        seeds = hashlib.sha3_512(first.read(32) + b"\2").digest()
        stream = _stream(seeds[:32])
        return (
            first.read(self.message_bytes),
            self._secret(stream),
            self._secret(stream),
            seeds[32:],
        )

    def _uniform(self, seed: bytes) -> int:
        return _number(_stream(seed).read()) % (1 << self.n)

    def _secret(self, stream: BytesIO) -> list[int]:
        positions = set[int]()
        while len(positions) < self.secret_weight:
            if (candidate := _number(stream.read(3))) < 2**24 // self.n * self.n:
                positions.add(candidate % self.n)
        return list(positions)

    def _noise(self, stream: BytesIO) -> list[int]:
        count = self.noise_weight
        positions = [i + (_number(stream.read(4)) * (self.n - i) >> 32) for i in range(count)]
        for i in reversed(range(count)):
            if positions[i] in positions[i + 1 :]:
                positions[i] = i
        return positions

    def _times(self, dense: int, positions: list[int]) -> int:
        return xor(*divmod(reduce(xor, (dense << each for each in positions)), 1 << self.n))

    def _add(self, positions: list[int], dense: int) -> int:
        return dense ^ sum(1 << each for each in positions)

    def _bytes(self, polynomial: int) -> bytes:
        return polynomial.to_bytes(-(-self.n // 8), "little")

    def _hash(self, ek: bytes) -> bytes:
        return hashlib.sha3_256(ek + b"\1").digest()


HQC = {
    "1": Hqc(17669, 16, 15, 3, 67, 76),
    "3": Hqc(35851, 24, 16, 5, 101, 114),
    "5": Hqc(57637, 32, 29, 5, 132, 150),
}
