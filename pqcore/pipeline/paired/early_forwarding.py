"""Forwarding for a core with many ports, where choosing an operand would take most of execute.

The same choice is made a cycle early, in decode, among the results that will be in flight by then.
So each operand starts execute in a register. Only a load's result arrives too late for that.
"""

from amaranth.hdl import Assert, Module, Mux, Signal

from pqcore.pipeline.forwarding import Forwarding, in_flight_at, is_pending
from pqcore.timing import COMMIT_LATENCY
from pqcore.units.logic import at_most_one, named
from pqcore.units.mapper import wide_mux, widely_used

_LOAD_SLOT, _LOAD_LANE = COMMIT_LATENCY - 1, -1  # where a load's result is first ready


class EarlyForwarding(Forwarding):
    reads_file_at_once = True

    def elaborate(self, platform: object) -> Module:
        m = Module()
        place = Signal(self.place_layout, reset_less=True)
        moved, found = self.moved_on(m, place), self.found_in_decode(m)
        coming = Signal(self.place_layout)
        m.d.comb += coming.eq(widely_used(m, Mux(self.stall, moved, found)))
        m.d.sync += place.eq(coming)

        slots, lanes = self.in_flight.next, len(self.file.words)
        load = slots[_LOAD_SLOT][_LOAD_LANE]
        results = in_flight_at(coming, slots)
        choices = [(is_here, each.value) for is_here, each in results if each is not load]
        from_alus, others = choices[:lanes], choices[lanes:]

        # The file is busy with the next instruction. A stalled one keeps the operand that it has.
        m.d.comb += self.file.number.eq(self.in_decode.number)
        from_file = widely_used(m, Mux(self.stall, 0, found.in_file))
        others += zip(from_file, self.file.words, strict=True)
        others.append((widely_used(m, self.stall & moved.in_file.any()), self.operand))
        chosen = named(m, "chosen", wide_mux(m, from_alus, others), registered=True)

        loaded = self.in_flight.now[_LOAD_SLOT][_LOAD_LANE].value
        is_loaded = place.in_flight[_LOAD_SLOT][_LOAD_LANE]
        m.d.comb += self.operand.eq(chosen | Mux(is_loaded, loaded, 0))

        still_missing = is_pending(in_flight_at(moved, slots))
        will_be_missing = is_pending(in_flight_at(found, slots))
        m.d.sync += self.missing.eq(Mux(self.stall, still_missing, will_be_missing))

        m.d.sync += Assert(at_most_one(place.as_value()), "an operand is in two places")
        return m
