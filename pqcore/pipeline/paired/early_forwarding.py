"""Forwarding for a core with many ports, where choosing an operand would take most of execute.

The same choice is made a cycle early, in decode, among the results that will be in flight by then.
So each operand starts execute in a register. Only a load's result arrives too late for that.
"""

from amaranth.hdl import Assert, Module, Mux, Signal

from pqcore.pipeline.forwarding import Forwarding, in_flight_at, is_pending
from pqcore.timing import COMMIT_LATENCY
from pqcore.units.logic import at_most_one, one_hot_mux, registered
from pqcore.units.mapper import wide_mux, widely_used

_MAIN_LANE, _SIDE_LANE = 0, -1  # where the two ALUs put their results. Loads use the side pipe's
_LOAD_SLOT = COMMIT_LATENCY - 1  # where a load's result is first ready


class EarlyForwarding(Forwarding):
    reads_file_at_once = True

    def elaborate(self, platform: object) -> Module:
        m = Module()
        place = Signal(self.place_layout, reset_less=True)
        moved, found = self.moved_on(m, place), self.found_in_decode(m)
        next_place = Signal(self.place_layout)
        m.d.comb += next_place.eq(widely_used(m, Mux(self.stall, moved, found)))
        m.d.sync += place.eq(next_place)

        slots = self.in_flight.next
        of_alus = slots[0][_MAIN_LANE], slots[0][_SIDE_LANE]
        from_alus, from_elsewhere = [], []
        for is_here, result in in_flight_at(next_place, slots):
            if any(result is each for each in of_alus):
                from_alus.append((is_here, result.value))
            elif result is not slots[_LOAD_SLOT][_SIDE_LANE]:
                from_elsewhere.append((is_here, result.value))

        # The file is busy with the next instruction. A stalled one keeps the operand that it has.
        m.d.comb += self.file.number.eq(self.in_decode.number)
        from_file = widely_used(m, Mux(self.stall, 0, found.in_file))
        from_elsewhere += zip(from_file, self.file.words, strict=True)
        from_elsewhere.append((widely_used(m, self.stall & moved.in_file.any()), self.operand))

        # The ALUs' results come last, so they have a register of their own.
        older = registered(m, "older_value", wide_mux(m, from_elsewhere))
        fresh = registered(m, "alu_value", one_hot_mux(from_alus))
        # What a load may have just written is taken straight from its slot, whatever made it.
        loaded = self.in_flight.now[_LOAD_SLOT][_SIDE_LANE].value
        is_loaded = place.in_flight[_LOAD_SLOT][_SIDE_LANE]
        m.d.comb += self.operand.eq(older | fresh | Mux(is_loaded, loaded, 0))

        still_missing = is_pending(in_flight_at(moved, slots))
        will_be_missing = is_pending(in_flight_at(found, slots))
        m.d.sync += self.missing.eq(Mux(self.stall, still_missing, will_be_missing))

        m.d.sync += Assert(at_most_one(place.as_value()), "an operand is in two places")
        return m
