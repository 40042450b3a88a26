"""What tracker.c needs to know of an instruction."""

from ctypes import Structure, c_uint8, c_uint16, c_uint32
from enum import IntEnum

from pqcore.config import Config
from pqcore.isa import marks
from pqcore.isa.disassemble import identify
from pqcore.isa.fields import REGISTER_FIELDS, WORD_MASK
from pqcore.isa.instruction import MAX_RESULTS, MAX_SOURCES
from pqcore.isa.privileged import Csr
from pqcore.isa.rv32i import BaseInstruction, Kind
from pqcore.leak.findings import Dependence

# tracker.c and rules.h have the same lists.
Action = IntEnum(
    "Action",
    "COMPUTES BRANCHES JUMPS LOADS STORES SWAPS_CSR MERGES_CSR SETS_UP RETURNS USES_UNIT MARKS "
    "GIVES_PUBLIC",
)
Rule = IntEnum("Rule", "ADD SUB AND OR XOR SLL SRL SRA SLT SLTU EQUAL CONSTANT", start=0)
PLAIN_CSRS = (Csr.MEPC, Csr.MCAUSE, Csr.MTVAL, Csr.MSCRATCH)

_BRANCH_RULES = {
    **dict.fromkeys(("beq", "bne"), Rule.EQUAL),
    **dict.fromkeys(("blt", "bge"), Rule.SLT),
    **dict.fromkeys(("bltu", "bgeu"), Rule.SLTU),
}
_CANCELLING = (Rule.SUB, Rule.XOR, Rule.SLT, Rule.SLTU, Rule.EQUAL)  # of a register with itself


class Decoded(Structure):
    _fields_ = (
        ("word", c_uint32),
        ("immediate", c_uint32),
        ("op", c_uint16),
        ("action", c_uint8),
        ("detail", c_uint8),
        ("sources", c_uint8 * MAX_SOURCES),
        ("destinations", c_uint8 * MAX_RESULTS),
        ("is_signed", c_uint8),
        ("keeps_state", c_uint8),
        ("has_public_result", c_uint8),
    )


def decoded(word: int, config: Config) -> Decoded:
    result = Decoded(word=word, action=Action.GIVES_PUBLIC)
    if (record := identify(word, config.instructions)) is None:
        return result
    sources = [REGISTER_FIELDS[name].extract(word) for name in record.reads]
    result.sources = tuple(sources)
    result.destinations = tuple(REGISTER_FIELDS[name].extract(word) for name in record.writes)
    if record.immediate_field:
        result.immediate = record.immediate_field.extract(word) & WORD_MASK

    if marks.SECRET.fits(word) or marks.PUBLIC.fits(word):
        result.action = Action.MARKS
    elif isinstance(record, BaseInstruction):
        result.action, result.detail = _action(record, sources, result.immediate)
        result.is_signed = record.mnemonic in ("lb", "lh")
    else:
        extension = config.owners[record.mnemonic]
        result.action, result.detail = Action.USES_UNIT, config.all_extensions.index(extension)
        result.op, result.keeps_state = (
            extension.instructions.index(record),
            not extension.pipelined,
        )
    return result


def rule_of(record: BaseInstruction) -> int:
    return Rule[record.alu.name] if record.alu else _BRANCH_RULES[record.mnemonic]


def _action(record: BaseInstruction, sources: list[int], immediate: int) -> tuple[int, int]:
    """With its detail."""
    match record.kind:
        case Kind.COMPUTE | Kind.BRANCH:
            rule, has_one_register_twice = rule_of(record), sources[:1] == sources[1:]
            action = Action.COMPUTES if record.kind is Kind.COMPUTE else Action.BRANCHES
            return action, Rule.CONSTANT if has_one_register_twice and rule in _CANCELLING else rule
        case Kind.LOAD:
            return Action.LOADS, record.access_size
        case Kind.STORE:
            return Action.STORES, record.access_size
        case Kind.JAL | Kind.JALR:
            return Action.JUMPS, 0
        case Kind.MRET:
            return Action.RETURNS, 0
        case Kind.CSR if immediate in PLAIN_CSRS:
            action = Action.SWAPS_CSR if record.mnemonic.startswith("csrrw") else Action.MERGES_CSR
            return action, PLAIN_CSRS.index(immediate)
        case Kind.CSR:
            return Action.SETS_UP, (
                Dependence.JUMP if immediate == Csr.MTVEC else Dependence.WAIT
            ).bit
        case _:
            return Action.GIVES_PUBLIC, 0
