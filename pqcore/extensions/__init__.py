"""One module per extension, and the list of those that a config can name."""

from collections.abc import Callable
from dataclasses import dataclass

from pqcore.extensions.btf import btf
from pqcore.extensions.modular import pqvalue
from pqcore.extensions.nttcop import nttcop
from pqcore.isa.extension import Extension


@dataclass(frozen=True)
class BuiltIn:
    # Its bits in the pqextensions CSR. Programs test them, so a bit never changes its meaning.
    # One that has all the bits of another has all of its instructions too.
    id_bits: int
    make: Callable[[int], Extension]  # from the butterfly latency


BUILT_IN = {
    "pqvalue1": BuiltIn(
        0b01, lambda latency: pqvalue("pqvalue1", butterflies=False, latency=latency)
    ),
    "pqvalue": BuiltIn(0b11, lambda latency: pqvalue("pqvalue", butterflies=True, latency=latency)),
    "btf": BuiltIn(0b100, btf),
    "nttcop": BuiltIn(0b1000, nttcop),
}
