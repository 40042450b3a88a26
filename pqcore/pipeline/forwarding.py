"""Forwarding: where one operand of the instruction in execute comes from.

If an older instruction that writes the operand's register is still in flight, the operand is that
instruction's result. If several are, it is the youngest one's. If none is, the operand is in the
register file.

Comparing register numbers takes too long for execute. So it is done while the instruction is in
decode, and the answer is kept as the operand's `place`: one bit for each place that it can be. For
x0, no bit is set, and the operand is zero.
"""

from amaranth.hdl import Assert, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.regfile import ReadPort, read_port_signature
from pqcore.pipeline.stages import REGISTER, InFlight, in_flight_signature
from pqcore.units.logic import at_most_one, one_hot_mux
from pqcore.units.mapper import first_set


class Forwarding(wiring.Component):
    in_decode: data.View  # the register that the instruction in decode reads
    in_execute: data.View  # and the one that the instruction in execute reads
    stall: Signal
    in_flight: InFlight
    file: ReadPort

    operand: Signal  # zero for x0, and if the instruction has no such operand
    missing: Signal  # the result that it needs is still pending, so `operand` means nothing

    reads_file_at_once = False  # the register file answers in the next cycle

    def __init__(self, slots: int, lanes: int, banks: int) -> None:
        self.place_layout = data.StructLayout(
            {
                "in_flight": data.ArrayLayout(lanes, slots),  # [slot][lane]
                "in_file": banks,  # the register file has a bank for each lane, or one for them all
            }
        )
        super().__init__(
            {
                "in_decode": In(REGISTER),
                "in_execute": In(REGISTER),
                "stall": In(1),
                "in_flight": In(in_flight_signature(slots, lanes)),
                "file": Out(read_port_signature(banks)),
                "operand": Out(32),
                "missing": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        place = Signal(self.place_layout, reset_less=True)
        m.d.sync += place.eq(Mux(self.stall, self.moved_on(m, place), self.found_in_decode(m)))

        results = in_flight_at(place, self.in_flight.now)
        from_flight = [(is_here, result.value) for is_here, result in results]
        from_file = list(zip(place.in_file, self.file.words, strict=True))
        m.d.comb += [
            # During a stall the file is read again, since the operand may have reached it by now.
            self.file.number.eq(Mux(self.stall, self.in_execute.number, self.in_decode.number)),
            self.operand.eq(one_hot_mux(from_flight + from_file)),
            self.missing.eq(is_pending(results)),
        ]

        m.d.sync += Assert(at_most_one(place.as_value()), "an operand is in two places")
        return m

    def found_in_decode(self, m: Module) -> data.View:
        """The operand's place in the next cycle, for the instruction that is now in decode."""
        source, slots = self.in_decode, self.in_flight.next
        found = Signal(self.place_layout)

        # Youngest first. If an instruction writes one register twice, its later lane wins.
        candidates = [
            (found.in_flight[slot][lane], results[lane].register)
            for slot, results in enumerate(slots)
            for lane in reversed(range(len(results)))
        ]
        writes_it = Cat(each.used & (each.number == source.number) for _, each in candidates)
        youngest, no_writer = first_set(m, writes_it)

        m.d.comb += self.file.bank_query.eq(source.number)
        with m.If(source.used):
            m.d.comb += Cat(bit for bit, _ in candidates).eq(youngest)
            m.d.comb += found.in_file.eq(Mux(no_writer, self.file.bank, 0))
        return found

    def moved_on(self, m: Module, place: data.View) -> data.View:
        """The same during a stall. The older instruction goes on, so the place follows its result:
        one slot a cycle, and then into the register file."""
        moved = Signal(self.place_layout)
        for slot in range(1, len(place.in_flight)):
            m.d.comb += moved.in_flight[slot].eq(place.in_flight[slot - 1])
        written = place.in_flight[-1]
        to_bank = written if len(written) == len(place.in_file) else written.any()
        m.d.comb += moved.in_file.eq(to_bank | place.in_file)
        return moved


def in_flight_at(place: data.View, slots: list[list[data.View]]) -> list[tuple[Value, data.View]]:
    """Each result in flight, beside the bit of `place` that picks it."""
    return [
        (place.in_flight[slot][lane], result)
        for slot, results in enumerate(slots)
        for lane, result in enumerate(results)
    ]


def is_pending(results: list[tuple[Value, data.View]]) -> Value:
    return Cat(is_here & result.pending for is_here, result in results).any()
