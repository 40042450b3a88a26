"""One data bus for the pipeline and a coprocessor. The pipeline goes first."""

from amaranth.hdl import Assert, Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.bus import DATA_BUS, DataBus
from pqcore.units.coprocessor import MEMORY_PORT, MemoryPort
from pqcore.units.logic import named


class SharedBus(wiring.Component):
    """The coprocessor gets the cycles that the pipeline leaves, and is stopped while it waits.

    A request of the pipeline cannot be refused. If a slow memory is still answering the
    coprocessor, that request is parked, and the pipeline sees more wait states.
    """

    pipeline: DataBus
    claimed: Signal  # a load or store issues; this is known well before its request
    coprocessor: MemoryPort
    coprocessor_runs: Signal
    failed: Signal  # the bus refused the coprocessor, and no trap has said so yet
    reported: Signal
    bus: DataBus

    def __init__(self) -> None:
        super().__init__(
            {
                "pipeline": In(DATA_BUS),
                "claimed": In(1),
                "coprocessor": In(MEMORY_PORT),
                "coprocessor_runs": Out(1),
                "failed": Out(1),
                "reported": In(1),
                "bus": Out(DATA_BUS),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pipeline, guest, bus = self.pipeline, self.coprocessor, self.bus
        own, lent = Signal(), Signal()  # whose answer is awaited
        is_parked, parked_write = Signal(), Signal()

        free = named(m, "free", ~(own | lent) | bus.done)
        starts_own = (pipeline.request | is_parked) & free
        granted = named(m, "granted", guest.request & free & ~self.claimed & ~is_parked)
        m.d.sync += [
            own.eq(starts_own | own & ~bus.done),
            lent.eq(granted | lent & ~bus.done),
            is_parked.eq((pipeline.request | is_parked) & ~free),
            self.failed.eq(self.failed & ~self.reported | lent & bus.done & bus.error),
        ]

        m.d.sync += Assert(~(own & lent), "the bus owes two answers")
        m.d.sync += Assert(~(pipeline.request & is_parked), "a request overtakes a parked one")

        fresh = Cat(pipeline.address, pipeline.byte_enables, pipeline.write_data)
        guests = Cat(guest.address, Const(0b1111), guest.write_data)
        parked, answer = Signal(len(fresh), reset_less=True), Signal(32, reset_less=True)
        with m.If(~is_parked):
            m.d.sync += [parked.eq(fresh), parked_write.eq(pipeline.write)]
        # An answer is kept while the coprocessor waits, and no longer: it may be a secret.
        m.d.sync += answer.eq(Mux(lent | guest.request, guest.read_data, 0))

        m.d.comb += [
            bus.request.eq(starts_own | granted),
            bus.write.eq(
                free & (pipeline.write | is_parked & parked_write) | granted & guest.write
            ),
            Cat(bus.address, bus.byte_enables, bus.write_data).eq(
                Mux(self.claimed, fresh, Mux(is_parked, parked, guests))
            ),
            pipeline.done.eq(own & bus.done),
            pipeline.error.eq(bus.error),
            pipeline.read_data.eq(bus.read_data),
            guest.read_data.eq(Mux(lent, bus.read_data, answer)),
            self.coprocessor_runs.eq((~lent | bus.done) & (~guest.request | granted)),
        ]
        return m
