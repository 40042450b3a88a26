"""Write-back: a row of slots, along which results travel from execute to the register file.

An instruction enters slot 0, which is the commit stage, as it leaves execute. It then moves one
slot a cycle. Its result joins it on the way, when the ALU, memory or a unit has made that result:

    latency 1 (the ALU)      is ready in slot 0
    latency 2 (a load)       is ready in slot 1
    latency 3 (a multiply)   is ready in slot 2, and so on

Every instruction writes its registers as it enters the last slot. So results are written in order,
and never compete for a port. There is a slot for each latency, so plain RV32IM has three. No core
has fewer, and so a trap in commit cancels a result a cycle before it would be written.
"""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth.hdl import Assert, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import REGISTER, InFlight, in_flight_signature
from pqcore.units.logic import at_most_one, one_hot_mux, registered


class Maker(NamedTuple):
    """Something other than the ALU that makes results."""

    is_used: Value  # by the instruction in execute
    latency: int
    results: Sequence[Value]  # by lane, `latency` - 1 cycles after the instruction is in execute


class Writeback(wiring.Component):
    # About the instruction in execute.
    present: Signal
    issuing: Signal  # it moves on
    destinations: data.View
    alu_result: Signal
    # About the instruction in commit.
    cancelled: Signal  # it writes nothing

    in_flight: InFlight

    def __init__(self, makers: Sequence[Maker], *, slots: int, lanes: int) -> None:
        self._makers = makers
        super().__init__(
            {
                "present": In(1),
                "issuing": In(1),
                "destinations": In(data.ArrayLayout(REGISTER, lanes)),
                "alu_result": In(32),
                "cancelled": In(1),
                "in_flight": Out(in_flight_signature(slots, lanes)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self._move_registers(m)
        uses = self._move_uses(m)
        self._mark_pending(m, uses)
        self._move_values(m, uses)
        return m

    def _move_registers(self, m: Module) -> None:
        """`next` does not show that an instruction stalls or is cancelled, which is known late.
        That does no harm, since whatever would read its result is then held or cancelled too, and
        the register file is written from a later slot."""
        now, following = self.in_flight.now, self.in_flight.next
        for lane in range(len(self.destinations)):
            destination, entering = self.destinations[lane], following[0][lane].register
            m.d.comb += entering.eq(Cat(destination.used & self.present, destination.number))
            for slot in range(1, len(now)):
                m.d.comb += following[slot][lane].register.eq(now[slot - 1][lane].register)

            held = [Signal(REGISTER, name=f"register{slot}_{lane}") for slot in range(len(now))]
            for slot, register in enumerate(held):
                m.d.sync += register.eq(following[slot][lane].register)
                m.d.comb += now[slot][lane].register.eq(register)
            with m.If(~self.issuing):
                m.d.sync += held[0].used.eq(0)
            with m.If(self.cancelled):
                m.d.sync += held[1].used.eq(0)

    def _move_uses(self, m: Module) -> list[Value]:
        """For each slot, a bit for each maker: the instruction that is about to enter uses it."""
        uses: list[Value] = [Cat(maker.is_used for maker in self._makers)]
        m.d.sync += Assert(~self.issuing | at_most_one(uses[0]), "a result has two makers")
        for slot in range(len(self.in_flight.now) - 1):
            uses.append(registered(m, f"uses{slot}", uses[-1]))
        return uses

    def _mark_pending(self, m: Module, uses: list[Value]) -> None:
        """A result is pending in every slot before the one in which it is ready."""
        for slot, bits in enumerate(uses):
            makers = zip(bits, self._makers, strict=True)
            if slower := [used for used, maker in makers if maker.latency > slot + 1]:
                will_be_pending = Cat(slower).any()
                pending = registered(m, f"pending{slot}", will_be_pending)
                m.d.comb += [each.pending.eq(will_be_pending) for each in self.in_flight.next[slot]]
                m.d.comb += [each.pending.eq(pending) for each in self.in_flight.now[slot]]

    def _move_values(self, m: Module, uses: list[Value]) -> None:
        for lane in range(len(self.destinations)):
            value = self.alu_result if lane == 0 else None  # None until the lane can have one
            for slot, bits in enumerate(uses):
                arriving = [
                    (used, maker.results[lane])
                    for used, maker in zip(bits, self._makers, strict=True)
                    if maker.latency == slot + 1 and lane < len(maker.results)
                ]
                if arriving and slot == 0:
                    # The ALU gives zero for a unit that is as quick as itself.
                    value = one_hot_mux(arriving) | (0 if value is None else value)
                elif arriving:
                    value = _joined(arriving, value)
                if value is not None:
                    entering = self.in_flight.next[slot][lane].value
                    m.d.comb += entering.eq(value)
                    value = registered(m, f"value{slot}_{lane}", entering)
                    m.d.comb += self.in_flight.now[slot][lane].value.eq(value)


def _joined(choices: list[tuple[Value, Value]], earlier: Value | None) -> Value:
    """The result that arrives, or else the value that the lane had."""
    if earlier is None:
        *choices, (_, earlier) = choices
    if len(choices) == 1:
        return Mux(*choices[0], earlier)
    none_arrives = ~Cat(used for used, _ in choices).any()
    return one_hot_mux([*choices, (none_arrives, earlier)])
