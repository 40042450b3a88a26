"""The hints that <pqcore/marks.h> puts in a program, for `pqcore leak` to read."""

from pqcore.isa.fields import REGISTER_FIELDS, WORD_MASK, Pattern
from pqcore.isa.rv32i import RV32I


def _on_bytes(mnemonic: str) -> Pattern:
    """It writes x0. Its rs1 is an address, and its rs2 a number of bytes."""
    return Pattern(RV32I[mnemonic].mask | REGISTER_FIELDS["rd"].mask, RV32I[mnemonic].match)


def _numbered(number: int) -> Pattern:
    return Pattern(WORD_MASK, RV32I["slti"].encode(imm=number))


SECRET, PUBLIC = _on_bytes("slt"), _on_bytes("sltu")
TRACE_START, TRACE_STOP = _numbered(1), _numbered(2)
IS_A_MASK = _numbered(3)  # it follows a SECRET

PUBLIC_RESULT = "pq_public_result_"  # how the label of such an instruction begins
