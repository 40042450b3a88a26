"""Machine mode's control and status registers."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.isa import privileged
from pqcore.isa.fields import CSR_IMMEDIATE, CSR_NUMBER, SELECTORS, Pattern
from pqcore.isa.privileged import COUNTER_VIEWS, CSR_NAMES, MEANING_CSRS, Csr, Interrupt
from pqcore.isa.rv32i import RV32I
from pqcore.isa.stack_guard import LIMIT_ALIGNMENT
from pqcore.pipeline.patterns import field_value, look_up, matches_any
from pqcore.pipeline.stack_guard import STACK_LIMIT
from pqcore.units.logic import count, from_table, named, one_hot_mux

_STORED = [csr for csr in Csr if csr not in COUNTER_VIEWS]

_SHARING = COUNTER_VIEWS | dict.fromkeys(MEANING_CSRS, Csr.PQMEANING0)  # these use another's bit

CSR_ACCESS = data.StructLayout(
    {
        "writes": 1,
        "select": len(_STORED),  # one-hot, with no bit for a CSR that reads zero
        "meaning": range(len(MEANING_CSRS)),  # which of those
    }
)
TRAP_CAUSE = data.StructLayout({"code": privileged.CAUSE_CODE_WIDTH, "interrupt": 1})
INTERRUPT_LINES = data.StructLayout({line.name.lower(): 1 for line in Interrupt})

_WRITE, _SET = (RV32I[mnemonic].funct3 for mnemonic in ("csrrw", "csrrs"))


def decode_csr(m: Module, word: Value) -> tuple[data.View, Value]:
    """What a CSR instruction accesses, and whether it may."""
    number = field_value(word, CSR_NUMBER)
    table = {}
    for each in CSR_NAMES:
        stored = _SHARING.get(each, each)
        select = sum(1 << bit for bit, csr in enumerate(_STORED) if csr == stored)
        table[Pattern((1 << len(number)) - 1, each)] = select

    access = Signal(CSR_ACCESS)
    replaces = field_value(word, SELECTORS["funct3"])[:2] == _WRITE
    m.d.comb += [
        access.writes.eq(replaces | field_value(word, CSR_IMMEDIATE).any()),
        access.select.eq(look_up(number, table, len(_STORED))),
        access.meaning.eq(number[: len(access.meaning)]),
    ]
    read_only = (number & privileged.READ_ONLY_CSRS) == privileged.READ_ONLY_CSRS
    return access, matches_any(number, table) & ~(access.writes & read_only)


class CsrFile(wiring.Component):
    lines: data.View
    access: data.View
    writing: Signal
    update: Signal  # the low bits of funct3: write, set or clear
    operand: Signal
    retiring: Signal  # how many instructions
    returning: Signal
    trapping: Signal
    trap_cause: data.View
    trap_pc: Signal
    trap_value: Signal

    value: Signal
    vector: Signal
    return_address: Signal
    stack_limit: data.View
    pending: Signal  # an enabled interrupt is pending, whatever mstatus says
    interrupt: data.View

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__(
            {
                "lines": In(INTERRUPT_LINES),
                "access": In(CSR_ACCESS),
                "update": In(2),
                **dict.fromkeys(("writing", "returning", "trapping"), In(1)),
                "retiring": In(range(config.issue_width + 1)),
                "trap_cause": In(TRAP_CAUSE),
                **dict.fromkeys(("operand", "trap_pc", "trap_value"), In(32)),
                **dict.fromkeys(("value", "vector", "return_address"), Out(32)),
                "stack_limit": Out(STACK_LIMIT),
                "pending": Out(1),
                "interrupt": Out(TRAP_CAUSE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        enabled, was_enabled = Signal(), Signal()  # mstatus.MIE and MPIE
        mie, mcause = Signal(INTERRUPT_LINES), Signal(TRAP_CAUSE)
        mtvec, mepc = Signal(30), Signal(30, reset_less=True)  # word addresses
        mscratch, mtval = Signal(32, reset_less=True), Signal(32, reset_less=True)
        mcycle, minstret = Signal(64), Signal(64)

        def spread(lines: data.View) -> Value:
            positions = {int(line): lines[line.name.lower()] for line in Interrupt}
            return Cat(positions.get(bit, Const(0)) for bit in range(max(Interrupt) + 1))

        contents: dict[Csr, Value] = {
            Csr.MSTATUS: privileged.MSTATUS_MPP
            | enabled.shift_left(privileged.MSTATUS_MIE_BIT)
            | was_enabled.shift_left(privileged.MSTATUS_MPIE_BIT),
            Csr.MISA: Const(self._config.misa),
            Csr.MIE: spread(mie),
            Csr.MTVEC: self.vector,
            Csr.MSCRATCH: mscratch,
            Csr.MEPC: self.return_address,
            Csr.MCAUSE: mcause.code | mcause.interrupt.shift_left(31),
            Csr.MTVAL: mtval,
            Csr.MIP: spread(self.lines),
            Csr.PQSTACKLIMIT: self.stack_limit.address,
            Csr.MCYCLE: mcycle[:32],
            Csr.MCYCLEH: mcycle[32:],
            Csr.MINSTRET: minstret[:32],
            Csr.MINSTRETH: minstret[32:],
            Csr.MIMPID: Const(privileged.REVISION),
            Csr.PQEXTENSIONS: Const(self._config.extension_id),
            Csr.PQMEANING0: from_table((*self._config.meanings, 0), self.access.meaning),
        }
        zero, read_only = privileged.trimmed_csrs(self._config.trim)
        contents |= dict.fromkeys(zero, Const(0))  # and synthesis drops what nothing reads
        selected = {csr: self.access.select[index] for index, csr in enumerate(_STORED)}
        m.d.comb += [
            self.value.eq(one_hot_mux((selected[csr], contents[csr]) for csr in _STORED)),
            self.vector.eq(mtvec.shift_left(2)),
            self.return_address.eq(mepc.shift_left(2)),
        ]

        changed = Mux(self.update == _SET, self.value | self.operand, self.value & ~self.operand)
        new = named(m, "new", Mux(self.update == _WRITE, self.operand, changed))
        writes = {
            csr: self.writing & select & (csr not in read_only) for csr, select in selected.items()
        }

        count(m, mcycle, step=Const(1), loads=(writes[Csr.MCYCLE], writes[Csr.MCYCLEH]), word=new)
        loads = (writes[Csr.MINSTRET], writes[Csr.MINSTRETH])
        count(m, minstret, step=self.retiring, loads=loads, word=new)

        status = Cat(new[privileged.MSTATUS_MIE_BIT], new[privileged.MSTATUS_MPIE_BIT])
        limit = new & -LIMIT_ALIGNMENT
        for csr, assignment in {
            Csr.MSTATUS: Cat(enabled, was_enabled).eq(status),
            Csr.MIE: mie.eq(Cat(new[line] for line in Interrupt)),
            Csr.MTVEC: mtvec.eq(new[2:]),
            Csr.MSCRATCH: mscratch.eq(new),
            Csr.MEPC: mepc.eq(new[2:]),
            Csr.MCAUSE: mcause.eq(Cat(new[: len(mcause.code)], new[31])),
            Csr.MTVAL: mtval.eq(new),
            Csr.PQSTACKLIMIT: self.stack_limit.address.eq(limit),
        }.items():
            with m.If(writes[csr]):
                m.d.sync += assignment

        # A write of the limit fetches again, so this follows before the next instruction runs.
        m.d.sync += self.stack_limit.on.eq(self.stack_limit.address.any())

        with m.If(self.returning):
            m.d.sync += [enabled.eq(was_enabled), was_enabled.eq(1)]
        with m.If(self.trapping):
            m.d.sync += [
                enabled.eq(0),
                was_enabled.eq(enabled),
                mepc.eq(self.trap_pc[2:]),
                mcause.eq(self.trap_cause),
                mtval.eq(self.trap_value),
            ]

        pending = named(m, "pending_lines", mie.as_value() & self.lines.as_value())
        m.d.comb += [
            self.pending.eq(pending.any()),
            self.interrupt.interrupt.eq(enabled & pending.any()),
        ]
        for index, line in reversed(list(enumerate(Interrupt))):
            with m.If(pending[index]):
                m.d.comb += self.interrupt.code.eq(line)
        return m
