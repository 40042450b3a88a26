"""Arithmetic back ends: how a butterfly or a product is spelt in the instructions at hand."""

from pqcore.codegen.ntt.backends.base import Backend
from pqcore.codegen.ntt.backends.fraction import FractionBackend
from pqcore.codegen.ntt.backends.modular import ModularBackend
from pqcore.codegen.ntt.backends.shoup import ShoupBackend
from pqcore.config import Config
from pqcore.isa.modular import ModularInstruction

__all__ = ["Backend", "choose_backend"]


def choose_backend(config: Config, q: int) -> Backend:
    """The fastest arithmetic mod q that this core's instructions allow."""
    mnemonics = {
        instruction.operation: instruction.mnemonic
        for instruction in config.instructions
        if isinstance(instruction, ModularInstruction) and instruction.q == q
    }
    if mnemonics.keys() >= ModularBackend.REQUIRED:
        return ModularBackend(q, mnemonics)
    return FractionBackend(q) if q < FractionBackend.MODULUS_LIMIT else ShoupBackend(q)
