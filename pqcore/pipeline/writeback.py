"""Write-back: a row of slots, along which results travel from execute to the register file.

An instruction enters slot 0, which is the commit stage, as it leaves execute. It then moves one
slot a cycle. Its result joins it on the way, when the ALU, memory or a unit has made that result:

    latency 1 (the ALU)      is ready in slot 0
    latency 2 (a load)       is ready in slot 1
    latency 3 (a multiply)   is ready in slot 2, and so on

Every instruction writes its registers as it enters the last slot. So results are written in order,
and never compete for a port.
"""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth.hdl import Assert, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import REGISTER, InFlight, in_flight_signature
from pqcore.units.logic import at_most_one, named, one_hot_mux


class Maker(NamedTuple):
    """Something other than the ALU that makes results."""

    is_used: Value  # by the instruction in execute
    latency: int
    results: Sequence[Value]  # by lane. They show `latency` - 1 cycles after that instruction's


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
        self._move_values(m)
        return m

    def _move_registers(self, m: Module) -> None:
        """`next` does not show that an instruction stalls or is cancelled, which is known late.
        That does no harm, since whatever would read its result is then held or cancelled too."""
        now, following = self.in_flight.now, self.in_flight.next
        for lane, destination in enumerate(self.destinations):
            entering = following[0][lane].register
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

    def _move_values(self, m: Module) -> None:
        # These two describe the instruction that is about to enter the slot.
        uses: Value = Cat(maker.is_used for maker in self._makers)
        values: dict[int, Value] = {0: self.alu_result}  # by lane, once it can have a value
        m.d.sync += Assert(~self.issuing | at_most_one(uses), "a result has two makers")

        for slot, (now, following) in enumerate(
            zip(self.in_flight.now, self.in_flight.next, strict=True)
        ):
            makers = list(zip(uses, self._makers, strict=True))
            joining = [(used, each) for used, each in makers if each.latency == slot + 1]
            for lane in range(len(now)):
                choices = [(used, x.results[lane]) for used, x in joining if lane < len(x.results)]
                if (
                    choices and slot == 0
                ):  # the ALU gives zero for a unit that is as quick as itself
                    values[lane] = one_hot_mux(choices) | values.get(lane, 0)
                elif choices:
                    values[lane] = _joined(choices, values.get(lane))

            for lane, value in values.items():
                m.d.comb += following[lane].value.eq(value)
                name = f"value{slot}_{lane}"
                values[lane] = named(m, name, following[lane].value, registered=True)
                m.d.comb += now[lane].value.eq(values[lane])

            if later := [used for used, each in makers if each.latency > slot + 1]:
                pending = named(m, f"pending{slot}", Cat(later).any(), registered=True)
                m.d.comb += [result.pending.eq(Cat(later).any()) for result in following]
                m.d.comb += [result.pending.eq(pending) for result in now]
            uses = named(m, f"uses{slot}", uses, registered=True)


def _joined(choices: list[tuple[Value, Value]], earlier: Value | None) -> Value:
    """The result that arrives, or else the value that the lane had."""
    if earlier is None:
        *choices, (_, earlier) = choices
    if len(choices) == 1:
        return Mux(*choices[0], earlier)
    none_arrives = ~Cat(used for used, _ in choices).any()
    return one_hot_mux([*choices, (none_arrives, earlier)])
