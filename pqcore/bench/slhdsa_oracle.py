"""SLH-DSA from the slh-dsa package, on keys as bytes; and how many hashes each operation takes."""

import slhdsa
from slhdsa.lowlevel.addresses import Address
from slhdsa.lowlevel.xmss import XMSS

_DIGIT_VALUES = 16


class SlhDsa:
    """`name` is such as 128f, which has SHAKE, or sha2_128f."""

    def __init__(self, name: str) -> None:
        self.full_name = name if "_" in name else f"shake_{name}"
        self._set = getattr(slhdsa, self.full_name)
        self.n: int = self._set.n

    def keygen(self, seed: bytes) -> tuple[bytes, bytes]:
        """pk and sk. The package's own function takes no seed."""
        secret, _, public = self._values(seed)
        root = XMSS(self._set).node(secret, 0, self._set.h_m, public, Address(self._set.d - 1, 0))
        return public + root, seed + root

    def sign(self, sk: bytes, message: bytes, context: bytes = b"") -> bytes:
        return bytes(slhdsa.SecretKey.from_digest(sk, self._set).sign_pure(message, ctx=context))

    def verify(self, pk: bytes, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        return slhdsa.PublicKey.from_digest(pk, self._set).verify_pure(message, signature, context)

    def hashes(self) -> dict[str, int]:
        """Roughly."""
        p, chains = self._set, 2 * self.n + 3
        tree = chains * _DIGIT_VALUES << p.h_m
        verify = p.d * chains * _DIGIT_VALUES // 2 + p.k * (p.a + 1)
        return {"keygen": tree, "sign": p.d * tree + (3 * p.k << p.a), "verify": verify}

    def _values(self, content: bytes) -> list[bytes]:
        return [content[at : at + self.n] for at in range(0, len(content), self.n)]
