"""Results in flight, from execute to the register file.

Slot k holds the instruction that left execute k cycles ago, so slot 1 is the commit stage. A
result joins its instruction in the slot that its latency names. Every instruction writes its
registers as it enters the last slot: in order, and never in contention for a port.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore import timing
from pqcore.config import Config
from pqcore.pipeline.decode import REGISTER, decoded_layout, lanes_by_pipe
from pqcore.units.logic import named


def in_flight_signature(config: Config) -> wiring.Signature:
    depth, lanes = timing.writeback_depth(config.all_extensions), config.write_ports
    return wiring.Signature(
        {
            "entering": Out(REGISTER).array(depth, lanes),
            "unfinished": Out(len(lanes_by_pipe(config))).array(depth),
            "entering_unfinished": Out(len(lanes_by_pipe(config))).array(depth),
            "values": Out(32).array(depth, lanes),
            **({"entering_values": Out(32).array(depth, lanes)} if config.paired else {}),
            "written": Out(32).array(lanes),
        }
    )


class InFlight(wiring.PureInterface):
    """Indexed by slot, from 0, and by write port."""

    entering: list[list[data.View]]  # the destinations that each slot will hold in the next cycle
    values: list[list[Signal]]  # the results that each slot holds now
    unfinished: list[Signal]  # whether those are still missing, for each of a pair
    entering_values: list[list[Signal]]  # the same two for the next cycle, with paired issue
    entering_unfinished: list[Signal]
    written: list[Signal]  # the results that enter the last slot


class Writeback(wiring.Component):
    instruction: data.View  # the one in execute
    running: Signal  # it is not a bubble
    issuing: Signal  # it moves on
    trapping: Signal  # the one in commit writes nothing
    spares_partner: Signal  # but the older half of its pair does
    alu_result: Signal
    commit_result: Signal  # of a CSR instruction, or of a load
    loaded: Signal  # with paired issue, loads come here
    unit_results: list[list[Signal]]
    in_flight: InFlight

    def __init__(self, config: Config) -> None:
        self._extensions, self._paired = config.all_extensions, config.paired
        super().__init__(
            {
                "running": In(1),
                "issuing": In(1),
                "instruction": In(decoded_layout(config)),
                "trapping": In(1),
                "spares_partner": In(1),
                "alu_result": In(32),
                "commit_result": In(32),
                "loaded": In(32),
                "unit_results": In(32).array(len(self._extensions), config.write_ports),
                "in_flight": Out(in_flight_signature(config)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        instruction, out = self.instruction, self.in_flight

        # Where a result can come from, other than the ALU: the slot it joins, and its words.
        origins = [(timing.COMMIT_LATENCY, [self.commit_result])]
        for extension, results in zip(self._extensions, self.unit_results, strict=True):
            slot = extension.latency if extension.pipelined else timing.COMMIT_LATENCY
            origins.append((slot, results[: extension.result_count]))

        kind, load_lane = instruction.kind, len(out.written) - 1
        origin: Value = Cat(kind.csr if self._paired else kind.load | kind.csr, instruction.unit)
        destinations: list[data.View] = list(instruction.destinations)
        values: dict[int, Value] = {0: self.alu_result}
        for index, entering in enumerate(out.entering):
            slot = index + 1
            # Forwarding need not hear of a late cancellation, which cancels its readers too.
            present, survives = {1: (self.running, self.issuing), 2: (1, ~self.trapping)}.get(
                slot, (1, 1)
            )
            for port, destination in zip(entering, destinations, strict=True):
                m.d.comb += port.eq(Cat(destination.used & present, destination.number))

            later = sum(1 << bit for bit, (joins, _) in enumerate(origins) if joins > slot)
            loading = [Const(slot < timing.COMMIT_LATENCY)] * self._paired
            unfinished = Cat((origin & later).any(), *loading)
            m.d.sync += out.unfinished[index].eq(unfinished)
            if self._paired:
                m.d.comb += out.entering_unfinished[index].eq(unfinished)
            for bit, (joins, results) in reversed(list(enumerate(origins))):  # a load is latest
                for lane, result in enumerate(results if joins == slot else []):
                    values[lane] = (
                        Mux(origin[bit], result, values[lane]) if lane in values else result
                    )

            surviving = [survives] * len(entering)
            if self._paired and slot == timing.COMMIT_LATENCY:
                values[load_lane] = self.loaded
                surviving[:load_lane] = [survives | self.spares_partner] * load_lane

            if slot == len(out.entering):
                m.d.comb += [out.written[lane].eq(value) for lane, value in values.items()]
            origin = named(m, f"origin{slot}", origin, registered=True)
            for lane, value in values.items():
                if self._paired:
                    m.d.comb += out.entering_values[index][lane].eq(value)
                    value = out.entering_values[index][lane]
                values[lane] = named(m, f"value{slot}_{lane}", value, registered=True)
                m.d.comb += out.values[index][lane].eq(values[lane])
            for lane, port in enumerate(entering):
                destinations[lane] = Signal(REGISTER, name=f"destination{slot}_{lane}")
                m.d.sync += destinations[lane].eq(Cat(port.used & surviving[lane], port.number))
        return m
