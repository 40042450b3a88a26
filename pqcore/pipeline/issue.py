"""Operands for execute: the register file, forwarding and the interlock.

The comparisons are made in decode, so that execute starts from a one-hot multiplexer. With
paired issue that has 18 inputs, so all of it but the load's is in decode too.
"""

from functools import reduce
from operator import or_

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.pipeline.decode import decoded_layout, lanes_by_pipe
from pqcore.pipeline.regfile import RegisterFile
from pqcore.pipeline.writeback import InFlight, in_flight_signature
from pqcore.timing import COMMIT_LATENCY
from pqcore.units.logic import named, one_hot_mux
from pqcore.units.slow_wire import finished, slow

_COMMIT = COMMIT_LATENCY - 1  # the slot that a load's value joins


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
            read_ports=self._config.read_ports, write_ports=len(lanes), at_once=self._config.paired
        )
        for lane in lanes:
            m.d.comb += [
                regfile.destinations[lane].eq(flight.entering[-1][lane]),
                regfile.results[lane].eq(flight.written[lane]),
            ]

        waits, still_waits, will_wait = [], [], []
        for port, operand in enumerate(self.operands):
            source, held = self.decoded.sources[port], self.instruction.sources[port]
            m.d.comb += [
                regfile.numbers[port].eq(Mux(self.stalled, held.number, source.number)),
                regfile.queries[port].eq(source.number),
            ]

            # Where the operand is: a row for each slot and one for the banks, a bit for each lane.
            rows = [*flight.values, regfile.words[port]]
            select = Signal(len(rows) * len(lanes), name=f"select{port}", reset_less=True)
            if not self._config.paired:
                words = (value for row in rows for value in row)
                m.d.comb += operand.eq(one_hot_mux(zip(select, words, strict=True)))
            waits += self._missing(select, flight.unfinished)

            # The youngest writer wins, and of one instruction's two results, the second.
            writers = [each for row in flight.entering for each in reversed(row)]
            matches = Cat(each.used & (each.number == source.number) for each in writers)
            *first, none = _first_set(m, platform, matches)
            found: list[Value] = [
                Cat(reversed(first[n : n + len(lanes)])) for n in range(0, len(first), len(lanes))
            ]
            found.append(Mux(none, regfile.live[port], 0))

            # While the instruction waits, its operands move a row on, and stay in the banks.
            moved, banks = select.shift_left(len(lanes)), select[-len(lanes) :]
            moved = moved[: len(select)] | banks.shift_left(len(select) - len(lanes))
            chosen = Mux(source.used, Cat(found), 0)
            if self._config.paired:  # which reads it many times
                chosen = named(m, f"chosen{port}", chosen)
            coming = Mux(self.stalled, moved, chosen)
            if self._config.paired:
                coming = slow(m, platform, coming, nanoseconds=6)  # each bit fans out widely
                ahead = self._ahead(m, platform, port, coming, regfile.words[port])
                m.d.comb += operand.eq(
                    ahead | Mux(select[self._load], flight.values[_COMMIT][-1], 0)
                )
            m.d.sync += select.eq(coming)
            still_waits += self._missing(moved, flight.entering_unfinished)
            will_wait += self._missing(chosen, flight.entering_unfinished)

        if self._config.paired:  # five ports take too long in execute, and decode has time to spare
            m.d.sync += self.waiting.eq(
                Mux(self.stalled, Cat(still_waits).any(), Cat(will_wait).any())
            )
        else:
            m.d.comb += self.waiting.eq(Cat(waits).any())
        return m

    @property
    def _load(self) -> int:
        """The bit of a selection that picks a value just loaded."""
        return (_COMMIT + 1) * self._config.write_ports - 1

    def _ahead(
        self, m: Module, platform: object, port: int, select: Value, banks: list[Signal]
    ) -> Signal:
        """The operand, chosen a cycle early. It is zero if a load brings it, which is later."""
        words = (word for row in (*self.in_flight.entering_values, banks) for word in row)
        from_alu, *others = (
            choice
            for bit, choice in enumerate(zip(select, words, strict=True))
            if bit != self._load
        )
        # Three LUTs deep, where the mapper would make a chain.
        twos = [
            finished(m, platform, one_hot_mux(others[n : n + 2])) for n in range(0, len(others), 2)
        ]
        eights = (
            finished(m, platform, reduce(or_, twos[n : n + 4])) for n in range(0, len(twos), 4)
        )
        value = reduce(or_, eights, Mux(*from_alu, 0))
        return named(m, f"ahead{port}", value, registered=True)

    def _missing(self, select: Value, unfinished: list[Signal]) -> list[Value]:
        """High where `select` picks a result that is not there yet."""
        return [
            flag & select.word_select(slot, self._config.write_ports)[pipe].any()
            for slot, flags in enumerate(unfinished)
            for flag, pipe in zip(flags, lanes_by_pipe(self._config), strict=True)
        ]


def _first_set(m: Module, platform: object, bits: Value) -> list[Value]:
    """One-hot: the lowest bit that is set, and then one more for none."""
    groups: list[Value] = []
    if len(bits) > 4:  # too many for one LUT, and the mapper would make a chain of them
        bits = finished(m, platform, bits)
        groups = [finished(m, platform, bits[n : n + 4].any()) for n in range(0, len(bits) - 3, 4)]

    def none_below(n: int) -> Value:
        whole = groups[: n // 4]
        return ~Cat(*whole, bits[4 * len(whole) : n]).any()

    return [*(bit & none_below(n) for n, bit in enumerate(bits)), none_below(len(bits))]
