"""Hazards: why the pipeline waits, and when it drops instructions.

A *stall* keeps the instruction in execute, and those behind it, while older ones move on. Take a
load and a use of its result:

    cycle            1        2        3        4
    lw   a0, 0(a1)   execute  commit   ...
    addi a2, a0, 1   decode   execute  execute  commit
                              (stall)

Memory answers during cycle 2, too late for the ALU. So in that cycle the load's result is
`pending` (writeback.py), the operand is `missing` (forwarding.py), and the addi stalls. In cycle 3
the loaded word is in a register of the pipeline, and forwarding hands it to the addi. Decode has no
register to hold during the stall: fetch just reads the same word again.

A *freeze* stops every stage, while the instruction in commit waits for an answer. A slow fetch
needs neither: it sends a bubble down the pipeline.

When the flow of the program changes, the instructions behind are on the wrong path. A taken branch
in execute *discards* those before execute. A redirect from commit *flushes* execute's as well.
"""

from amaranth.hdl import Assert, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import EXECUTED, FLOW, KINDS
from pqcore.units.logic import named


class Hazards(wiring.Component):
    # About the instruction in execute.
    running: Signal  # there is one
    kind: data.View
    operand_missing: Signal  # an older instruction has yet to make one of its operands
    unit_blocked: Signal  # its stateful unit is not ready for it
    any_unit_busy: Signal  # some unit is working in the background
    interrupt_pending: Signal
    jumping: Signal
    # About the instruction in commit.
    committing: data.View
    bus_done: Signal
    unit_done: Signal
    redirecting: Signal

    flow: data.View

    def __init__(self) -> None:
        super().__init__(
            {
                "running": In(1),
                "kind": In(KINDS),
                "operand_missing": In(1),
                "unit_blocked": In(1),
                "any_unit_busy": In(1),
                "interrupt_pending": In(1),
                "jumping": In(1),
                "committing": In(EXECUTED),
                "bus_done": In(1),
                "unit_done": In(1),
                "redirecting": In(1),
                "flow": Out(FLOW),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        running, kind, committing = self.running, self.kind, self.committing

        is_fence = kind.fence | kind.fence_i
        stall_for_operand = self.operand_missing
        stall_for_unit = named(m, "stall_for_unit", running & self.unit_blocked)
        stall_for_fence = named(m, "stall_for_fence", running & is_fence & self.any_unit_busy)
        stall_for_wfi = named(m, "stall_for_wfi", running & kind.wfi & ~self.interrupt_pending)

        freeze_for_bus = named(m, "freeze_for_bus", committing.awaits_bus & ~self.bus_done)
        freeze_for_unit = named(m, "freeze_for_unit", committing.awaits_unit & ~self.unit_done)

        flow = self.flow
        m.d.comb += [
            flow.stall.eq(stall_for_operand | stall_for_unit | stall_for_fence | stall_for_wfi),
            flow.advance.eq(~freeze_for_bus & ~freeze_for_unit),
            flow.flush.eq(self.redirecting),
            flow.discard.eq(self.jumping | self.redirecting),
        ]

        m.d.sync += Assert(flow.advance | ~flow.flush, "commit redirects before it has its answer")
        return m
