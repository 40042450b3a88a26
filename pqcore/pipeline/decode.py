"""Decode: from an instruction's word to its control signals.

No opcode is written here. Each signal is given as a function of an instruction's record, and the
logic that recognises those instructions is derived from their encodings.
"""

from collections.abc import Callable
from functools import partial

from amaranth.hdl import Cat, Module, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa import fields
from pqcore.isa.fields import REGISTER_FIELDS, Field
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.isa.rv32i import AluOperation, BaseInstruction, Kind, kind_of
from pqcore.pipeline.patterns import field_value, is_one_of, look_up
from pqcore.pipeline.stages import FETCHED, Repertoire, decoded_layout
from pqcore.timing import ALU_LATENCY
from pqcore.units import alu
from pqcore.units.logic import one_hot_mux


class Decode(wiring.Component):
    """It has no registers: `decoded` follows `fetched` in the same cycle."""

    fetched: data.View
    decoded: data.View

    def __init__(self, repertoire: Repertoire) -> None:
        self._repertoire = repertoire
        super().__init__({"fetched": In(FETCHED), "decoded": Out(decoded_layout(repertoire))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        out, repertoire = self.decoded, self._repertoire
        m.d.comb += [out[name].eq(self.fetched[name]) for name in FETCHED.members]
        m.d.comb += [
            out.legal.eq(is_one_of(self.fetched.word, repertoire.instructions)),
            out.immediate.eq(self._field(_immediate)),
            out.b_is_immediate.eq(self._signal(_b_is_immediate)),
        ]
        for kind in Kind:
            m.d.comb += out.kind[kind.name.lower()].eq(self._signal(partial(_is_of_kind, kind)))
        for port, source in enumerate(out.sources):
            m.d.comb += source.eq(self._register(partial(_source, port)))
        for lane, destination in enumerate(out.destinations):
            m.d.comb += destination.eq(self._register(partial(_destination, lane)))
        for name, field in alu.ALU_CONTROL:
            m.d.comb += out.alu[name].eq(
                self._signal(partial(self._alu_control, name), field.width)
            )

        unit, op = {}, {}
        for index, extension in enumerate(repertoire.extensions):
            for position, record in enumerate(extension.instructions):
                unit[record.mnemonic], op[record.mnemonic] = 1 << index, position
        m.d.comb += [
            out.unit.eq(self._signal(lambda record: unit.get(record.mnemonic, 0), len(out.unit))),
            out.op.eq(self._signal(lambda record: op.get(record.mnemonic), len(out.op))),
        ]
        return m

    def _alu_control(self, name: str, record: Instruction) -> int | None:
        operation = record.alu if isinstance(record, BaseInstruction) else None
        for extension in self._repertoire.extensions:
            if extension.latency == ALU_LATENCY and record in extension.instructions:
                operation = AluOperation.PASS  # zero, since write-back ORs in the unit's result
        return alu.CONTROLS[operation].get(name) if operation else None

    def _signal(self, value_of: Callable[[Instruction], int | None], width: int = 1) -> Value:
        """A control signal, from its value for each record. None means that it does not matter."""
        table = {
            record.pattern: value
            for record in self._repertoire.instructions
            if (value := value_of(record)) is not None
        }
        return look_up(self.fetched.word, table, width)

    def _field(self, field_of: Callable[[Instruction], Field | None]) -> Value:
        """The value of whichever field of the word each record names."""

        def is_named(field: Field, record: Instruction) -> bool | None:
            return None if field_of(record) is None else field_of(record) == field

        return one_hot_mux(
            (self._signal(partial(is_named, field)), field_value(self.fetched.word, field))
            for field in dict.fromkeys(map(field_of, self._repertoire.instructions))
            if field is not None
        )

    def _register(self, field_of: Callable[[Instruction], Field | None]) -> Value:
        """The same for a register's number, as a REGISTER."""
        number = self._field(field_of)
        used = self._signal(lambda record: field_of(record) is not None) & number.any()
        return Cat(used, number)


def _is_of_kind(kind: Kind, record: Instruction) -> bool:
    return kind_of(record) is kind


def _source(port: int, record: Instruction) -> Field | None:
    return next((REGISTER_FIELDS[name] for name in record.reads if READ_PORT[name] == port), None)


def _destination(lane: int, record: Instruction) -> Field | None:
    return REGISTER_FIELDS[record.writes[lane]] if lane < len(record.writes) else None


def _immediate(record: Instruction) -> Field | None:
    # A unit takes its own immediate from the word.
    field = record.immediate_field if isinstance(record, BaseInstruction) else None
    # Only the low bits of these two are used, and IMM_I holds them.
    return fields.IMM_I if field in (fields.SHIFT_AMOUNT, fields.CSR_NUMBER) else field


def _b_is_immediate(record: Instruction) -> bool:
    return kind_of(record) in (Kind.COMPUTE, Kind.LUI) and "rs2" not in record.reads
