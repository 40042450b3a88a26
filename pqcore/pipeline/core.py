"""The core: its stages, and the wires between them.

      +-------------- redirect: jalr, trap, CSR write ---------+
      |  +----------- jump: taken branch, jal --+              |
      v  v                                      |              |
    fetch.py ------> decode.py ----------> execute.py ---> commit.py
                        |                    ^  |              |
                        v                    |  v              v
                     forwarding.py ----------+  writeback.py: slot 0, slot 1, ...
                        ^     ^                      |            |
                        |     +-- results in flight -+            v
                        +------------------------------------ regfile.py

Commit is the textbook's memory stage, and also where traps are taken. commit.py holds the control
of the instruction there, and slot 0 holds its result.

hazards.py decides when the stages wait, and stages.py lists what passes between them. Read those
two next. Any function from `units.mapper` is plain logic, in a shape that synthesises well.

Decode, execute and write-back together are a *pipe*. This core has one. The folder `paired` adds a
second, to issue two instructions a cycle.
"""

from typing import Any, NamedTuple

from amaranth.hdl import Assert, Cat, Const, EnableInserter, Module, Value
from amaranth.lib import wiring
from amaranth.lib.data import View
from amaranth.lib.wiring import In, Out

from pqcore import timing
from pqcore.config import FLIP_FLOPS, Config
from pqcore.errors import PqcoreError
from pqcore.isa.privileged import Cause
from pqcore.memory_map import RAM_BASE, Region
from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.pipeline.commit import Commit
from pqcore.pipeline.csr import INTERRUPT_LINES
from pqcore.pipeline.decode import Decode
from pqcore.pipeline.execute import Execute
from pqcore.pipeline.fetch import Fetch
from pqcore.pipeline.flip_flop_file import FlipFlopFile
from pqcore.pipeline.forwarding import Forwarding
from pqcore.pipeline.hazards import Hazards
from pqcore.pipeline.regfile import RegisterFile
from pqcore.pipeline.shared_bus import SharedBus
from pqcore.pipeline.stack_guard import StackGuard
from pqcore.pipeline.stages import InFlight, Repertoire, in_flight_signature
from pqcore.pipeline.units import Units
from pqcore.pipeline.watch.probe import PROBE, show_mark
from pqcore.pipeline.watch.retire import RETIRED, Standing, retired
from pqcore.pipeline.writeback import Maker, Writeback
from pqcore.units.logic import named

WATCHER = "watcher"  # the submodule with the logic that only simulators have


def watching_ports(config: Config) -> dict[str, wiring.Member]:
    return {"retired": Out(RETIRED).array(config.issue_width), "probe": Out(PROBE)}


class Pipe(NamedTuple):
    decode: Decode
    execute: Execute
    writeback: Writeback


class Core(wiring.Component):
    fetch: FetchBus
    data: DataBus
    interrupts: View
    retired: list[View]  # for each pipe. These two are there only with `retire_port`
    probe: View

    forwarding_class: type[Forwarding] = Forwarding

    def __init__(
        self,
        config: Config,
        *,
        reset_address: int | Value = RAM_BASE,
        reach: Region | None = None,
        retire_port: bool = False,
    ) -> None:
        """`reach` is where a coprocessor may read and write; by default, the config's RAM."""
        config.require_rtl()
        self._config, self._retire_port = config, retire_port
        self._slots = timing.writeback_depth(config.all_extensions)
        repertoires = self._repertoires()
        if len(repertoires) != config.issue_width:
            raise PqcoreError(
                f"{type(self).__name__} does not suit the pairing of {config.name}. "
                "pqcore.pipeline.choice.core_class(config) gives the class that does."
            )

        self._fetch = Fetch(width=config.issue_width, reset_address=reset_address)
        self._units = Units(repertoires[0], reach or config.ram)
        self._stack_guard = StackGuard()
        self._commit = Commit(config)
        self._hazards = Hazards()
        self._flow = self._hazards.flow
        self._pipes = [self._make_pipe(each) for each in repertoires]
        self._main, self._load_store = self._pipes[0], self._pipes[-1]  # here, the same pipe
        super().__init__(
            {
                "fetch": Out(FETCH_BUS),
                "data": Out(DATA_BUS),
                "interrupts": In(INTERRUPT_LINES),
                **(watching_ports(config) if retire_port else {}),
            }
        )

    def _repertoires(self) -> list[Repertoire]:
        return [Repertoire(self._config.instructions, self._config.all_extensions)]

    def _make_pipe(self, repertoire: Repertoire) -> Pipe:
        execute, commit = Execute(repertoire), self._commit
        kind, uses_unit = execute.instruction.kind, execute.instruction.unit
        makers = [  # what is made in commit can be used two cycles after its instruction issued
            Maker(kind.load, timing.COMMIT_LATENCY, [commit.loaded]),
            Maker(kind.csr, timing.COMMIT_LATENCY, [commit.csr_value]),
        ]
        for index, extension in enumerate(repertoire.extensions):
            # Commit waits for a stateful unit, however long that takes.
            latency = extension.latency if extension.pipelined else timing.COMMIT_LATENCY
            results = self._units.results[index][: extension.result_count]
            makers.append(Maker(uses_unit[index], latency, results))
        writeback = Writeback(makers, slots=self._slots, lanes=repertoire.result_count)
        return Pipe(Decode(repertoire), execute, writeback)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.fetch = self._fetch
        for number, pipe in enumerate(self._pipes):
            m.submodules[f"decode{number}"] = pipe.decode
            m.submodules[f"execute{number}"] = pipe.execute
            m.submodules[f"writeback{number}"] = self._unless_frozen(pipe.writeback)
        m.submodules.units = self._units
        m.submodules.stack_guard = self._stack_guard
        m.submodules.commit = self._commit
        m.submodules.hazards = self._hazards

        self._connect_fetch(m)
        self._connect_fetch_to_decode(m)
        for pipe in self._pipes:
            self._connect_pipe(m, pipe)
        self._connect_hazards(m, self._connect_operands(m))
        self._connect_units(m)
        self._connect_stack_guard(m)
        self._connect_data_bus(m)
        self._connect_execute_to_commit(m)
        self._connect_commit(m)
        if self._retire_port:
            self._connect_watchers(m)
        return m

    def _unless_frozen(self, part: Any) -> Any:
        return EnableInserter(self._flow.advance)(part)

    def _connect_fetch(self, m: Module) -> None:
        wiring.connect(m, wiring.flipped(self.fetch), self._fetch.bus)
        m.d.comb += [
            self._fetch.jump.eq(self._main.execute.jump),
            self._fetch.redirect.eq(self._commit.redirect),
            self._fetch.invalidate.eq(self._commit.invalidate),
        ]

    def _connect_fetch_to_decode(self, m: Module) -> None:
        """Memory's own output register is the register between the two stages."""
        (fetched,), execute = self._fetch.fetched, self._main.execute
        m.d.comb += [
            self._main.decode.fetched.eq(fetched),
            self._fetch.hold.eq(self._flow.stall | ~self._flow.advance),
            # Nothing is predicted, so decode has the next pc in sequence, which saves an adder.
            execute.following_pc.eq(fetched.pc),
        ]
        in_sequence = fetched.pc == (execute.instruction.pc + 4)[:32]
        m.d.sync += Assert(~execute.present | in_sequence, "decode is not a word ahead of execute")

    def _connect_pipe(self, m: Module, pipe: Pipe) -> None:
        decode, execute, writeback = pipe
        m.d.comb += [
            execute.decoded.eq(decode.decoded),
            execute.interrupt.eq(self._commit.interrupt),
            execute.flow.eq(self._flow),
            writeback.present.eq(execute.present),
            writeback.issuing.eq(execute.issuing),
            writeback.destinations.eq(execute.instruction.destinations),
            writeback.alu_result.eq(execute.result),
        ]

    def _connect_operands(self, m: Module) -> Value:
        """A `Forwarding` for each operand. Gives whether one is missing."""
        ports, lanes = self._config.read_ports, self._config.write_ports
        at_once = self.forwarding_class.reads_file_at_once
        file_class = FlipFlopFile if self._config.register_file == FLIP_FLOPS else RegisterFile
        regfile = file_class(read_ports=ports, write_ports=lanes, at_once=at_once)
        m.submodules.regfile = self._unless_frozen(regfile)

        # The lanes of all pipes, side by side.
        in_flight = InFlight(in_flight_signature(self._slots, lanes), path=("in_flight",))
        for slot in range(self._slots):
            rows = [pipe.writeback.in_flight for pipe in self._pipes]
            in_flight.now[slot] = [result for row in rows for result in row.now[slot]]
            in_flight.next[slot] = [result for row in rows for result in row.next[slot]]
        for result, port in zip(in_flight.next[-1], regfile.writes, strict=True):
            m.d.comb += port.eq(result)

        operands = [(pipe, n) for pipe in self._pipes for n in range(len(pipe.execute.operands))]
        missing: dict[Execute, list[Value]] = {pipe.execute: [] for pipe in self._pipes}
        for port, ((decode, execute, _), index) in enumerate(operands):
            forwarding = self.forwarding_class(self._slots, lanes, regfile.banks)
            m.submodules[f"forwarding{port}"] = self._unless_frozen(forwarding)
            wiring.connect(m, in_flight, forwarding.in_flight)
            wiring.connect(m, forwarding.file, regfile.reads[port])
            m.d.comb += [
                forwarding.in_decode.eq(decode.decoded.sources[index]),
                forwarding.in_execute.eq(execute.instruction.sources[index]),
                forwarding.stall.eq(self._flow.stall),
                execute.operands[index].eq(forwarding.operand),
            ]
            missing[execute].append(forwarding.missing)
        return named(m, "operand_missing", self._lacks_an_operand(m, missing))

    def _lacks_an_operand(self, m: Module, missing: dict[Execute, list[Value]]) -> Value:
        execute = self._main.execute
        return Cat(execute.running & each for each in missing[execute]).any()

    def _connect_hazards(self, m: Module, operand_missing: Value) -> None:
        hazards, execute = self._hazards, self._main.execute
        m.d.comb += [
            hazards.running.eq(execute.running),
            hazards.kind.eq(execute.instruction.kind),
            hazards.operand_missing.eq(operand_missing),
            hazards.unit_blocked.eq(self._units.blocked),
            hazards.any_unit_busy.eq(self._units.any_busy),
            hazards.interrupt_pending.eq(self._commit.interrupt_pending),
            hazards.jumping.eq(execute.jump.taken),
            hazards.committing.eq(self._commit.instruction),
            hazards.bus_done.eq(self._commit.bus_done),
            hazards.unit_done.eq(self._units.done),
            hazards.redirecting.eq(self._commit.redirect.taken),
            execute.may_start.eq(~operand_missing),
        ]

    def _connect_units(self, m: Module) -> None:
        units, execute = self._units, self._main.execute
        for port, operand in zip(units.operands, execute.operands, strict=True):
            m.d.comb += port.eq(operand)
        m.d.comb += [
            units.instruction.eq(execute.instruction),
            units.starting.eq(execute.starting),
            units.advance.eq(self._flow.advance),
            execute.refused_by_unit.eq(units.refuses),
        ]

    def _connect_stack_guard(self, m: Module) -> None:
        guard, execute = self._stack_guard, self._main.execute
        m.d.comb += [
            guard.limit.eq(self._commit.stack_limit),
            guard.word.eq(execute.instruction.word),
            guard.a.eq(execute.operands[0]),
            guard.b.eq(execute.alu_b),
            guard.subtract.eq(execute.instruction.alu.subtract),
            guard.leaving.eq(execute.issuing & self._flow.advance),
            guard.trapping.eq(self._commit.trapping),
            execute.stack_overflow.eq(guard.overflow),
        ]

    def _connect_data_bus(self, m: Module) -> None:
        bus = self._share_data_bus(m) if self._config.has_coprocessor else self.data
        request = self._load_store.execute.request
        m.d.comb += [
            bus.request.eq(request.request),
            bus.write.eq(request.write),
            bus.address.eq(request.address),
            bus.byte_enables.eq(request.byte_enables),
            bus.write_data.eq(request.write_data),
            self._commit.bus_done.eq(bus.done),
            self._commit.bus_error.eq(bus.error),
            self._commit.bus_data.eq(bus.read_data),
        ]

    def _share_data_bus(self, m: Module) -> DataBus:
        """With a coprocessor. Gives the pipeline's side of the bus."""
        m.submodules.shared_bus = shared = SharedBus()
        wiring.connect(m, wiring.flipped(self.data), shared.bus)
        wiring.connect(m, self._units.memory, shared.coprocessor)
        execute, commit = self._load_store.execute, self._commit
        is_access = execute.instruction.kind.load | execute.instruction.kind.store
        is_its_trap = commit.instruction.cause.as_value() == Cause.COPROCESSOR_FAULT
        m.d.comb += [
            shared.claimed.eq(execute.starting & is_access),
            shared.reported.eq(commit.trapping & is_its_trap),
            self._units.coprocessor_runs.eq(shared.coprocessor_runs),
            self._units.coprocessor_failed.eq(shared.failed),
            self._main.execute.coprocessor_failed.eq(shared.failed),
        ]
        return shared.pipeline

    def _connect_execute_to_commit(self, m: Module) -> None:
        m.d.comb += [
            self._commit.executed.eq(self._main.execute.executed),
            self._main.writeback.cancelled.eq(self._commit.trapping),
        ]

    def _connect_commit(self, m: Module) -> None:
        m.d.comb += [
            self._commit.advance.eq(self._flow.advance),
            self._commit.interrupt_lines.eq(self.interrupts),
            self._commit.csr_operand.eq(self._main.writeback.in_flight.now[0][0].value),
        ]

    # The rest is for simulators. Board builds leave it out.

    def _standings(self) -> list[Standing]:
        return [Standing(leads=Const(1), accompanies=Const(0), is_younger=Const(0))]

    def _connect_watchers(self, m: Module) -> None:
        m.submodules[WATCHER] = watcher = Module()
        for port, pipe, standing in zip(self.retired, self._pipes, self._standings(), strict=True):
            record = retired(watcher, pipe.execute, self._commit, pipe.writeback, standing)
            m.d.comb += port.eq(record)
            show_mark(m, self.probe, pipe.execute, self._flow.advance)
        fetched = self._fetch.fetched[0]
        m.d.comb += [
            self.probe.fetched_pc.eq(fetched.pc),
            self.probe.answered.eq(self.fetch.valid),
            self.probe.stalled.eq(self._flow.stall),
            self.probe.jumps.eq(self._main.execute.jump.taken),
            self.probe.redirects.eq(self._flow.flush),
            self.probe.frozen.eq(~self._flow.advance),
        ]
