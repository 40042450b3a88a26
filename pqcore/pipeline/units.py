"""The extensions' units. Each takes operands in execute, and gives results to write-back."""

from amaranth.hdl import Assert, Cat, Const, EnableInserter, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.extension import Extension
from pqcore.isa.fields import Field
from pqcore.isa.instruction import READ_PORT
from pqcore.memory_map import Region
from pqcore.pipeline.patterns import field_value
from pqcore.pipeline.stages import Repertoire, decoded_layout
from pqcore.units.coprocessor import MEMORY_PORT, Coprocessor, MemoryPort
from pqcore.units.interface import StatefulUnit, Unit
from pqcore.units.logic import named, one_hot_mux, registered


class Units(wiring.Component):
    instruction: data.View  # the one in execute
    operands: list[Signal]
    starting: Signal
    advance: Signal
    bus_stalls_partner: Signal  # the pipeline is frozen for a load or store that a unit paired with
    coprocessor_runs: Signal
    coprocessor_failed: Signal

    results: list[list[Signal]]  # by extension and lane
    blocked: Signal  # the instruction's stateful unit is not ready for it
    refuses: Signal  # or finds it illegal
    done: Signal  # the unit that commit waits for answers
    any_busy: Signal
    memory: MemoryPort  # that of whichever coprocessor is busy

    def __init__(self, repertoire: Repertoire, reach: Region) -> None:
        self._extensions, self._reach = repertoire.extensions, reach
        super().__init__(
            {
                "instruction": In(decoded_layout(repertoire)),
                "operands": In(32).array(repertoire.source_count),
                "starting": In(1),
                "advance": In(1),
                "bus_stalls_partner": In(1),
                "coprocessor_runs": In(1),
                "coprocessor_failed": In(1),
                "results": Out(32).array(len(self._extensions), repertoire.result_count),
                "blocked": Out(1),
                "refuses": Out(1),
                "done": Out(1),
                "any_busy": Out(1),
                "memory": Out(MEMORY_PORT),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        units: list[Unit] = [each.make_unit(self._reach) for each in self._extensions]
        coprocessors = [each for each in units if isinstance(each, Coprocessor)]
        stateful = [each for each in units if isinstance(each, StatefulUnit)]
        waits: list[Value] = []
        refusals: list[Value] = []
        for index, (extension, unit) in enumerate(zip(self._extensions, units, strict=True)):
            self._connect_data(m, index, unit)
            name = f"{index}_{extension.name}"
            if not isinstance(unit, StatefulUnit):
                m.submodules[name] = EnableInserter(self.advance)(unit)
                continue

            refuses, others_busy = unit.illegal, Const(0)
            if isinstance(unit, Coprocessor):  # they take turns at the one port to memory
                m.submodules[name] = EnableInserter(self.coprocessor_runs)(unit)
                refuses = unit.illegal | self.coprocessor_failed
                others_busy = Cat(each.busy for each in coprocessors if each is not unit).any()
                with m.If(1 if unit is coprocessors[0] else unit.busy):
                    wiring.connect(m, wiring.flipped(self.memory), unit.memory)
            else:
                m.submodules[name] = unit
            chosen = self.instruction.unit[index]
            m.d.comb += unit.valid.eq(chosen & self.starting & ~others_busy & ~refuses)
            refusals.append(chosen & refuses)
            waits.append(chosen & (~unit.ready | others_busy))

        m.d.comb += [
            self.blocked.eq(Cat(waits).any()),
            self.refuses.eq(Cat(refusals).any()),
            self.done.eq(Cat(unit.done for unit in stateful if not unit.is_prompt).any()),
            self.any_busy.eq(Cat(unit.busy for unit in stateful).any()),
        ]
        return m

    def _connect_data(self, m: Module, index: int, unit: Unit) -> None:
        extension = self._extensions[index]
        m.d.comb += unit.op.eq(self.instruction.op)
        for position, source in enumerate(unit.sources):
            m.d.comb += source.eq(self._source(extension, unit, position))
        if any(record.has_immediate for record in extension.instructions):
            m.d.comb += unit.immediate.eq(self._immediate(extension, unit))

        results: list[Value] = list(unit.results)
        if isinstance(unit, StatefulUnit) and unit.is_prompt:
            results = self._kept_while_frozen(m, unit)
        for port, result in zip(self.results[index], results, strict=False):
            m.d.comb += port.eq(result)

    def _kept_while_frozen(self, m: Module, unit: StatefulUnit) -> list[Value]:
        """A unit shows its results for one cycle, but a load or store beside it may take longer."""
        name, frozen = unit.extension.name, self.bus_stalls_partner
        was_taken = registered(m, f"{name}_was_taken", unit.valid & unit.ready)
        m.d.sync += Assert(unit.done | ~was_taken, f"{name} is prompt, but did not answer at once")

        was_frozen = registered(m, f"{name}_was_frozen", frozen)
        results = []
        for result in unit.results:
            kept = Signal(32, name=f"{name}_kept", reset_less=True)
            results.append(named(m, f"{name}_result", Mux(was_frozen, kept, result)))
            m.d.sync += kept.eq(Mux(frozen, results[-1], 0))  # and no longer: it may be a secret
        return results

    def _source(self, extension: Extension, unit: Unit, position: int) -> Value:
        """The read port behind a unit's source: plain wires if its instructions all agree."""
        users: dict[int, list[str]] = {}
        for record in extension.instructions:
            if position < len(record.reads):
                users.setdefault(READ_PORT[record.reads[position]], []).append(record.mnemonic)
        if len(users) == 1:
            return self.operands[next(iter(users))]
        return one_hot_mux(
            (unit.runs(*names), self.operands[port]) for port, names in users.items()
        )

    def _immediate(self, extension: Extension, unit: Unit) -> Value:
        """The same for its immediate, which lies in the instruction's word."""
        users: dict[Field, list[str]] = {}
        for record in extension.instructions:
            if record.immediate_field:
                users.setdefault(record.immediate_field, []).append(record.mnemonic)
        word = self.instruction.word
        if len(users) == 1:
            return field_value(word, next(iter(users)))
        return one_hot_mux(
            (unit.runs(*names), field_value(word, field)) for field, names in users.items()
        )
