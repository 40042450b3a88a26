"""The instructions for HQC's two codes."""

from functools import partial

from pqcore import Instruction
from pqcore.isa.fields import signed
from pqcore.reference.carryless import AES_POLYNOMIAL, field_product

_record = partial(Instruction, opcode=0x2B, funct3=3)


def _mul4(a: int, b: int) -> int:
    return sum(field_product(a >> at & 0xFF, b >> at & 0xFF) << at for at in range(0, 32, 8))


def _peak(best: int, f: int) -> int:
    index = best & 0xFF
    rank = abs(f) << 8 | (127 - index % 128) << 1 | (f < 0)
    return max(best >> 8, rank) << 8 | index


_PEAK = (
    "rd = rs1, with its top 24 bits raised to 256 x abs(f) + 2 x (127 - i) + (f < 0) if that is "
    "more, for i = the low 7 bits of rs1, and f = {}"
)

RECORDS = [
    _record(
        "hqc.mul4",
        funct7=0,
        reference=_mul4,
        summary=f"rd = rs1 * rs2 in each byte, in GF(256) mod {AES_POLYNOMIAL:#x}",
    ),
    _record(
        "hqc.peak_low",
        funct7=1,
        reference=lambda best, both: _peak(best, signed(both, 16)),
        summary=_PEAK.format("the signed low half of rs2"),
    ),
    _record(
        "hqc.peak_high",
        funct7=2,
        reference=lambda best, both: _peak(best, signed(both + 0x8000 >> 16, 16)),
        summary=_PEAK.format("(rs2 less that half) / 65536"),
    ),
]
