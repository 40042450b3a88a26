"""Two pipes share one commit stage. That is enough, since at most one of a pair can trap.

The instruction that could trap *leads*, and `Commit` holds it. The other is its *partner*. If the
leader traps, an older partner still retires, and a younger partner is cancelled.
"""

from amaranth.hdl import Assert, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import EXECUTED
from pqcore.units.logic import named


class Merge(wiring.Component):
    # About the instructions in execute.
    main: data.View
    side: data.View
    side_is_older: Signal
    side_is_present: Signal
    side_is_running: Signal
    side_is_access: Signal
    leader: data.View

    # About those in commit.
    trapping: Signal
    side_leads: Signal
    side_was_older: Signal
    partner_survives: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "main": In(EXECUTED),
                "side": In(EXECUTED),
                "side_is_older": In(1),
                "side_is_present": In(1),
                "side_is_running": In(1),
                "side_is_access": In(1),
                "leader": Out(EXECUTED),
                "trapping": In(1),
                "side_leads": Out(1),
                "side_was_older": Out(1),
                "partner_survives": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # An interrupt stops both from running, and is taken in place of the older.
        traps_first = self.side_is_present & self.side_is_older
        side_leads = named(m, "leads", Mux(self.side_is_running, self.side_is_access, traps_first))
        partner = data.View(EXECUTED, Mux(side_leads, self.main, self.side))
        m.d.comb += self.leader.eq(Mux(side_leads, self.side, self.main))
        m.d.comb += self.leader.csr.eq(self.main.csr)  # the side pipe has no CSR instructions

        has_partner = Signal()
        m.d.sync += [
            has_partner.eq(partner.valid),
            self.side_leads.eq(side_leads),
            self.side_was_older.eq(self.side_is_older),
        ]
        partner_is_older = self.side_leads != self.side_was_older
        m.d.comb += self.partner_survives.eq(has_partner & (partner_is_older | ~self.trapping))

        needs_commit = partner.traps | partner.redirects | partner.awaits_bus | partner.awaits_unit
        m.d.sync += Assert(~(partner.valid & needs_commit), "both of a pair need the commit stage")
        return m
