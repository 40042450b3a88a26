"""Operands for execute: the register file, forwarding and the interlock.

The comparisons are made a cycle ahead, for the instruction that will be in execute next, so
that execute starts from a one-hot multiplexer and a registered `waiting`.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.pipeline.decode import REGISTER, decoded_layout
from pqcore.pipeline.regfile import RegisterFile
from pqcore.pipeline.writeback import InFlight, in_flight_signature
from pqcore.units.logic import named, one_hot_mux


class Issue(wiring.Component):
    decoded: data.View  # the instruction in decode
    instruction: data.View  # the one in execute
    stalled: Signal  # it stays there
    in_flight: InFlight
    operands: list[Signal]  # zero for x0 and for a port that it does not read
    waiting: Signal  # one of them is not ready

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__(
            {
                "decoded": In(decoded_layout(config)),
                "instruction": In(decoded_layout(config)),
                "stalled": In(1),
                "in_flight": In(in_flight_signature(config)),
                "operands": Out(32).array(config.read_ports),
                "waiting": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        flight, lanes = self.in_flight, range(self._config.write_ports)
        m.submodules.regfile = regfile = RegisterFile(
            read_ports=self._config.read_ports, write_ports=len(lanes)
        )
        for lane in lanes:
            m.d.comb += [
                regfile.destinations[lane].eq(flight.entering[-1][lane]),
                regfile.results[lane].eq(flight.written[lane]),
            ]

        waits = []
        for port, operand in enumerate(self.operands):
            source = Signal(REGISTER, name=f"source{port}")
            m.d.comb += [
                source.eq(
                    Mux(self.stalled, self.instruction.sources[port], self.decoded.sources[port])
                ),
                regfile.numbers[port].eq(source.number),
            ]

            # The youngest writer wins, and of one instruction's two results, the second.
            choices: list[tuple[Value, Value]] = []
            unmatched: Value = source.used
            for slot, destinations in enumerate(flight.entering):
                for lane in reversed(lanes):
                    same = destinations[lane].used & (destinations[lane].number == source.number)
                    same = named(m, f"source{port}_in_{slot}_{lane}", same)
                    choices.append((unmatched & same, flight.values[slot][lane]))
                    waits.append(unmatched & same & flight.unfinished[slot])
                    unmatched = unmatched & ~same
            for bank in lanes:
                choices.append((unmatched & regfile.live[port][bank], regfile.words[port][bank]))

            select = named(m, f"select{port}", Cat(c for c, _ in choices), registered=True)
            chosen = one_hot_mux((select[n], value) for n, (_, value) in enumerate(choices))
            immediate = Mux(self.instruction.b_is_immediate, self.instruction.immediate, 0)
            m.d.comb += operand.eq(chosen | (immediate if port == 1 else Const(0)))

        m.d.sync += self.waiting.eq(Cat(waits).any())
        return m
