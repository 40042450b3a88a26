"""The coprocessor's own instructions. They do what our CSRs and our `fence` do on our own core."""

from typing import Any

from amaranth.hdl import Const, Module, Mux

from pqcore.config import Config
from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.isa.privileged import REVISION
from pqcore.units.interface import PureUnit
from pqcore.units.logic import one_hot_mux

IDENTITY_WORDS = range(64)

_ENCODING: dict[str, Any] = {"opcode": 0x2B, "funct3": 7}

WAIT = Instruction(
    "pq.wait",
    **_ENCODING,
    funct2=1,
    reads=[],
    writes=[],
    reference=lambda: None,
    summary="waits until no unit is working in the background",
)
THIRD = Instruction(
    "pq.third",
    **_ENCODING,
    funct2=2,
    reads=["rs1", "rs2", "rs3"],
    reference=lambda _, __, third: third,
    summary="rd = whichever register the host gives as the third operand",
)


def identity(config: Config) -> list[int]:
    """What our own core has in mimpid, pqextensions and the pqmeaning CSRs."""
    return [REVISION, config.extension_id, *config.meanings]


def identify(config: Config) -> Instruction:
    words = identity(config)
    return Instruction(
        "pq.identify",
        **_ENCODING,
        funct2=0,
        reads=["rs1"],
        reference=lambda index: dict(enumerate(words)).get(index % len(IDENTITY_WORDS), 0),
        summary=f"rd = word rs1 mod {len(IDENTITY_WORDS)} of these: the revision, the extensions' "
        "bits, a digest of each extension of your own, and then zeros",
    )


def service(config: Config, *, operands: int) -> Extension:
    words = identity(config)

    class Service(PureUnit):
        def elaborate(self, platform: object) -> Module:
            m = Module()
            index = self.sources[0][: IDENTITY_WORDS[-1].bit_length()]
            result = one_hot_mux((index == n, Const(word, 32)) for n, word in enumerate(words))
            if operands == 3:
                result = Mux(self.runs(THIRD.mnemonic), self.sources[2], result)
            m.d.comb += self.results[0].eq(result)
            return m

    records = [identify(config), WAIT, *([THIRD] if operands == 3 else [])]
    return Extension("coprocessor", records, unit=Service)
