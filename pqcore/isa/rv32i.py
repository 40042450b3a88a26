"""RV32I, Zicsr, Zifencei and machine mode: the instructions that the pipeline runs itself."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial

from pqcore.isa import fields
from pqcore.isa.fields import WORD_MASK, Field, signed
from pqcore.isa.instruction import Instruction, Results


class Kind(Enum):
    """What a base instruction does with the value of its reference function."""

    COMPUTE = auto()  # rd = reference(rs1, rs2 or the immediate)
    LUI = auto()
    AUIPC = auto()
    JAL = auto()
    JALR = auto()
    BRANCH = auto()  # taken if reference(rs1, rs2)
    LOAD = auto()  # rd = reference(the bytes loaded)
    STORE = auto()
    CSR = auto()  # csr = reference(csr, rs1 or its 5-bit immediate)
    FENCE = auto()
    FENCE_I = auto()
    ECALL = auto()
    EBREAK = auto()
    MRET = auto()
    WFI = auto()


class AluOperation(Enum):
    """What a base instruction asks of the ALU."""

    ADD = auto()
    SUB = auto()
    SLL = auto()
    SLT = auto()
    SLTU = auto()
    XOR = auto()
    SRL = auto()
    SRA = auto()
    OR = auto()
    AND = auto()
    PASS = auto()  # the result is made beside the ALU


@dataclass(frozen=True, kw_only=True)
class BaseInstruction(Instruction):
    kind: Kind
    alu: AluOperation | None = None
    reference: Callable[..., Results] = lambda: None
    immediate_field: Field | None = None  # the standard places it, so there is no `immediate`
    funct12: int | None = None  # given by the instructions whose whole word is fixed

    @cached_property
    def mask(self) -> int:
        return super().mask if self.funct12 is None else WORD_MASK

    @cached_property
    def match(self) -> int:
        return super().match | fields.CSR_NUMBER.insert(self.funct12 or 0)

    @property
    def access_size(self) -> int:
        """The bytes that a load or store moves."""
        return 1 << ((self.funct3 or 0) & 0b11)


def kind_of(record: Instruction) -> Kind | None:
    return record.kind if isinstance(record, BaseInstruction) else None


def is_access(record: Instruction) -> bool:
    return kind_of(record) in (Kind.LOAD, Kind.STORE)


def _less(a: int, b: int) -> bool:
    return signed(a) < signed(b)


# Mnemonic: its immediate form, funct3, funct7, meaning.
_ARITHMETIC: dict[str, tuple[str | None, int, int, Callable[[int, int], int]]] = {
    "add": ("addi", 0, 0x00, operator.add),
    "sub": (None, 0, 0x20, operator.sub),
    "sll": ("slli", 1, 0x00, lambda a, b: a << (b & 31)),
    "slt": ("slti", 2, 0x00, _less),
    "sltu": ("sltiu", 3, 0x00, operator.lt),
    "xor": ("xori", 4, 0x00, operator.xor),
    "srl": ("srli", 5, 0x00, lambda a, b: a >> (b & 31)),
    "sra": ("srai", 5, 0x20, lambda a, b: signed(a) >> (b & 31)),
    "or": ("ori", 6, 0x00, operator.or_),
    "and": ("andi", 7, 0x00, operator.and_),
}
_BRANCHES: dict[str, tuple[int, Callable[[int, int], bool]]] = {
    "beq": (0, operator.eq),
    "bne": (1, operator.ne),
    "blt": (4, _less),
    "bge": (5, lambda a, b: not _less(a, b)),
    "bltu": (6, operator.lt),
    "bgeu": (7, operator.ge),
}
_LOADS: dict[str, tuple[int, Callable[[int], int]]] = {
    "lb": (0, lambda value: signed(value, 8)),
    "lh": (1, lambda value: signed(value, 16)),
    "lw": (2, int),
    "lbu": (4, int),
    "lhu": (5, int),
}
_STORES = {"sb": 0, "sh": 1, "sw": 2}
_CSR_UPDATES: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "csrrw": (1, lambda _, value: value),
    "csrrs": (2, operator.or_),
    "csrrc": (3, lambda old, value: old & ~value),
}
_SYSTEM = {Kind.ECALL: 0x000, Kind.EBREAK: 0x001, Kind.MRET: 0x302, Kind.WFI: 0x105}


def _records() -> list[BaseInstruction]:
    make, rs1 = BaseInstruction, ("rs1",)
    # The ALU adds zero to the immediate of a lui, and to the source of a CSR instruction.
    adds, passes = AluOperation.ADD, AluOperation.PASS
    # fmt: off
    records = [
        make("lui", kind=Kind.LUI, alu=adds, opcode=0x37, reads=(), immediate_field=fields.IMM_U),
        make("auipc", kind=Kind.AUIPC, alu=passes, opcode=0x17, reads=(),
             immediate_field=fields.IMM_U),
        make("jal", kind=Kind.JAL, alu=passes, opcode=0x6F, reads=(), immediate_field=fields.IMM_J),
        make("jalr", kind=Kind.JALR, alu=passes, opcode=0x67, funct3=0, reads=rs1,
             immediate_field=fields.IMM_I),
        make("fence", kind=Kind.FENCE, opcode=0x0F, funct3=0, reads=(), writes=()),
        make("fence.i", kind=Kind.FENCE_I, opcode=0x0F, funct3=1, reads=(), writes=()),
    ]
    for name, (immediate_name, funct3, funct7, meaning) in _ARITHMETIC.items():
        compute = partial(make, kind=Kind.COMPUTE, alu=AluOperation[name.upper()], funct3=funct3,
                          reference=meaning)
        records.append(compute(name, opcode=0x33, funct7=funct7))
        if immediate_name:
            shifts = name in ("sll", "srl", "sra")
            records.append(compute(immediate_name, opcode=0x13, reads=rs1,
                                   funct7=funct7 if shifts else None,
                                   immediate_field=fields.SHIFT_AMOUNT if shifts else fields.IMM_I))
    for name, (funct3, condition) in _BRANCHES.items():
        records.append(make(name, kind=Kind.BRANCH, opcode=0x63, funct3=funct3, writes=(),
                            immediate_field=fields.IMM_B, reference=condition))
    for name, (funct3, extend) in _LOADS.items():
        records.append(make(name, kind=Kind.LOAD, opcode=0x03, funct3=funct3, reads=rs1,
                            immediate_field=fields.IMM_I, reference=extend))
    for name, funct3 in _STORES.items():
        records.append(make(name, kind=Kind.STORE, opcode=0x23, funct3=funct3, writes=(),
                            immediate_field=fields.IMM_S))
    for name, (funct3, update) in _CSR_UPDATES.items():
        for suffix, form, reads in (("", 0, rs1), ("i", 4, ())):
            records.append(make(name + suffix, kind=Kind.CSR, alu=adds, opcode=0x73,
                                funct3=funct3 | form, reads=reads,
                                immediate_field=fields.CSR_NUMBER, reference=update))
    for kind, funct12 in _SYSTEM.items():
        records.append(make(kind.name.lower(), kind=kind, opcode=0x73, funct3=0, funct12=funct12,
                            reads=(), writes=()))
    # fmt: on
    return records


RV32I = {record.mnemonic: record for record in _records()}


def load_constant(rd: int, value: int) -> list[int]:
    """The two instruction words that put `value` in register `rd`."""
    low = signed(value, 12)
    return [RV32I["lui"].encode(value - low, rd=rd), RV32I["addi"].encode(low, rd=rd, rs1=rd)]


def writes_csr(record: BaseInstruction, word: int) -> bool:
    """Setting or clearing with x0, or with an immediate of 0, only reads."""
    return record.mnemonic.startswith("csrrw") or fields.CSR_IMMEDIATE.extract(word) != 0
