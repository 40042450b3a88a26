"""Decode: control signals, derived from the config's instruction records."""

from collections.abc import Callable

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.isa import fields
from pqcore.isa.fields import REGISTER_FIELDS, Field
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.isa.rv32i import BaseInstruction, Kind
from pqcore.pipeline.patterns import Pattern, look_up, matches_any
from pqcore.units import alu
from pqcore.units.logic import one_hot_mux

REGISTER = data.StructLayout({"used": 1, "number": 5})  # x0 is never `used`
KINDS = data.StructLayout({kind.name.lower(): 1 for kind in Kind})

# What each ALU control bit is for the instructions that care, by mnemonic without its "i".
_SUMS = ("add", "sub", "lu", "csrrw", "csrrs", "csrrc")  # lui is 0 + imm; a CSR takes rs1 + 0
_LOGIC = {"xor": alu.LOGIC_XOR, "or": alu.LOGIC_OR, "and": alu.LOGIC_AND}


def decoded_layout(config: Config) -> data.StructLayout:
    extensions = config.all_extensions
    return data.StructLayout(
        {
            "word": 32,
            "kind": KINDS,
            "sources": data.ArrayLayout(REGISTER, config.read_ports),
            "destinations": data.ArrayLayout(REGISTER, config.write_ports),
            "immediate": 32,
            "b_is_immediate": 1,
            "alu": alu.ALU_CONTROL,
            "unit": len(extensions),  # one-hot; zero for a base instruction
            "op": range(max(len(extension.instructions) for extension in extensions)),
        }
    )


def field_value(word: Value, field: Field) -> Value:
    value = Cat(Const(0, field.shift), *(word[at : at + length] for at, length in field.runs))
    return value.as_signed() if field.is_signed else value


def _kind(record: Instruction) -> Kind | None:
    return record.kind if isinstance(record, BaseInstruction) else None


class Decoder(wiring.Component):
    """Combinational. For a word that is not `legal`, `decoded` means nothing."""

    word: Signal
    legal: Signal
    decoded: data.View

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({"word": In(32), "legal": Out(1), "decoded": Out(decoded_layout(config))})

    def _signal(self, value_of: Callable[[Instruction], int | None], width: int = 1) -> Value:
        """A control signal, from its value for each record; None where it does not matter."""
        table = {
            Pattern(record.mask, record.match): value
            for record in self._config.instructions
            if (value := value_of(record)) is not None
        }
        return look_up(self.word, table, width)

    def _field(self, field_of: Callable[[Instruction], Field | None]) -> Value:
        """The value of whichever field each record names."""
        choices = [f for f in dict.fromkeys(map(field_of, self._config.instructions)) if f]
        return one_hot_mux(
            (
                self._signal(lambda r, f=field: field_of(r) and field_of(r) == f),
                field_value(self.word, field),
            )
            for field in choices
        )

    def _register(self, name_of: Callable[[Instruction], str | None]) -> Value:
        number = self._field(lambda record: REGISTER_FIELDS.get(name_of(record) or ""))
        return Cat(self._signal(lambda record: name_of(record) is not None) & number.any(), number)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, out, signal = self._config, self.decoded, self._signal

        patterns = [Pattern(record.mask, record.match) for record in config.instructions]
        m.d.comb += [self.legal.eq(matches_any(self.word, patterns)), out.word.eq(self.word)]
        for kind in Kind:
            m.d.comb += out.kind[kind.name.lower()].eq(signal(lambda r, k=kind: _kind(r) is k))

        for port in range(config.read_ports):
            m.d.comb += out.sources[port].eq(
                self._register(
                    lambda r, p=port: next((f for f in r.reads if READ_PORT[f] == p), None)
                )
            )
        for port in range(config.write_ports):
            m.d.comb += out.destinations[port].eq(
                self._register(lambda r, p=port: r.writes[p] if p < len(r.writes) else None)
            )

        m.d.comb += [
            out.immediate.eq(self._field(_immediate)),
            out.b_is_immediate.eq(signal(_b_is_immediate)),
        ]

        for name, field in alu.ALU_CONTROL:
            m.d.comb += out.alu[name].eq(signal(lambda r, n=name: _alu_control(r)[n], field.width))

        unit, op = {}, {}
        for index, extension in enumerate(config.all_extensions):
            for position, record in enumerate(extension.instructions):
                unit[record.mnemonic], op[record.mnemonic] = 1 << index, position
        m.d.comb += [
            out.unit.eq(signal(lambda record: unit.get(record.mnemonic, 0), len(out.unit))),
            out.op.eq(signal(lambda record: op.get(record.mnemonic), len(out.op))),
        ]
        return m


def _immediate(record: Instruction) -> Field | None:
    field = record.immediate if isinstance(record, BaseInstruction) else None
    # Only the low bits of these two are used, and IMM_I holds them.
    return fields.IMM_I if field in (fields.SHIFT_AMOUNT, fields.CSR_NUMBER) else field


def _b_is_immediate(record: Instruction) -> bool:
    return _kind(record) in (Kind.COMPUTE, Kind.LUI) and "rs2" not in record.reads


def _alu_control(record: Instruction) -> dict[str, int | None]:
    if _kind(record) not in (
        Kind.COMPUTE,
        Kind.LUI,
        Kind.AUIPC,
        Kind.JAL,
        Kind.JALR,
        Kind.CSR,
    ):
        return dict.fromkeys(alu.ALU_CONTROL.members)
    name = record.mnemonic.replace("i", "")
    compares, shifts_right = name in ("slt", "sltu"), name in ("srl", "sra")
    return {
        "gives_sum": name in _SUMS,
        "gives_less": compares,
        "gives_left_shift": name == "sll",
        "gives_right_shift": shifts_right,
        "logic": _LOGIC.get(name, 0),
        "subtract": (compares or name == "sub") if compares or name in _SUMS else None,
        "signed": name in ("slt", "sra") if compares or shifts_right else None,
    }
