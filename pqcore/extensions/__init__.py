"""The registry of the built-in extensions. Nothing else in pqcore knows one of these folders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pqcore.extensions import btf, clmul, horcrux, hqc, keccak, lattice, nttcop, pqvalue
from pqcore.extensions.clmul.standard import zbkc
from pqcore.extensions.horcrux.groups import GROUPS
from pqcore.extensions.pqvalue.without_butterflies import pqvalue1
from pqcore.isa.extension import Extension
from pqcore.isa.recipe import Recipe, Setting


@dataclass(frozen=True)
class Variant:
    """Another set of instructions that a built-in extension has with some of its options."""

    label: str
    id_bits: int
    values: Mapping[str, Setting]  # one choice of options that gives this set


@dataclass(frozen=True)
class BuiltIn:
    recipe: Recipe
    # Its bits in the pqextensions CSR. Programs and boards keep these, so they never change.
    # One that has all the bits of another has all of its instructions too.
    id_bits: int
    is_standard: bool = False  # RISC-V International has ratified it
    variants: Sequence[Variant] = ()

    def id_bits_of(self, records: Sequence[Extension]) -> int:
        for each in self.variants:
            if _mnemonics(records) == _mnemonics(self.recipe.records(**each.values)):
                return each.id_bits
        return self.id_bits


def _mnemonics(records: Sequence[Extension]) -> list[str]:
    return [each.mnemonic for extension in records for each in extension.instructions]


BUILT_IN = {
    each.recipe.name: each
    for each in (
        BuiltIn(pqvalue1, 0b01),
        BuiltIn(pqvalue.extension, 0b11),
        BuiltIn(btf.extension, 0b100),
        BuiltIn(nttcop.extension, 0b1000),
        BuiltIn(
            keccak.extension,
            1 << 4 | 1 << 14,
            variants=[Variant("narrow keccak", 1 << 13, {"slices": 8})],
        ),
        BuiltIn(lattice.extension, 0b10_0000),
        BuiltIn(zbkc, 0b0100_0000, is_standard=True),
        BuiltIn(clmul.extension, 0b1100_0000),
        *(BuiltIn(group, 1 << bit) for bit, group in enumerate(GROUPS, 8)),
        BuiltIn(horcrux.extension, 0b1_1111 << 8),
        BuiltIn(hqc.extension, 1 << 15),
    )
}
