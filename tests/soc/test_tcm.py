"""Local memory, with the core and a Wishbone master both at its data port."""

import random

import pytest
from amaranth.hdl import Const, Module, ResetInserter
from amaranth.lib import wiring

from pqcore.pipeline.bus import DATA_BUS
from pqcore.sim.translate import translate
from pqcore.soc.tcm import Tcm, TcmPort
from pqcore.soc.wishbone import WISHBONE

INPUTS = [f"core__{x}" for x in ("request", "write", "address", "byte_enables", "write_data")]
INPUTS += [f"bus__{x}" for x in ("cyc", "stb", "we", "adr", "sel", "dat_w")]
OUTPUTS = ["core__done", "core__read_data", "bus__ack", "bus__dat_r"]


class InReset(wiring.Component):
    """The port must work while the core is held in reset."""

    core: wiring.In(DATA_BUS)
    bus: wiring.In(WISHBONE)

    def elaborate(self, platform):
        m = Module()
        port, tcm = TcmPort(), Tcm(size=1024, width=1)
        m.submodules += [ResetInserter(Const(1))(each) for each in (port, tcm)]
        wiring.connect(m, wiring.flipped(self.core), port.core)
        wiring.connect(m, wiring.flipped(self.bus), port.bus)
        wiring.connect(m, port.memory, tcm.data)
        return m


class User:
    """It has words of its own, so the order of the two users' accesses does not matter."""

    def __init__(self, rng, addresses):
        self.rng, self.memory = rng, dict.fromkeys(addresses, 0)
        self.access, self.age, self.count = None, 0, 0

    def begin(self):
        draw = self.rng.getrandbits
        self.access, self.age = (draw(1), self.rng.choice([*self.memory]), draw(4), draw(32)), 0

    def end(self, read):
        write, address, lanes, word = self.access
        assert write or read == self.memory[address]
        mask = sum(0xFF << 8 * n for n in range(4) if write and lanes >> n & 1)
        self.memory[address] = self.memory[address] & ~mask | word & mask
        self.access, self.count = None, self.count + 1


@pytest.mark.parametrize("eagerness", [0.3, 1])
def test_neither_user_starves_or_sees_the_others_data(eagerness):
    rng = random.Random(1)
    cycles = translate(InReset(), INPUTS, OUTPUTS)()
    next(cycles)
    core, master = User(rng, [0, 8, 1020]), User(rng, [4, 12, 512])
    for _ in range(5000):
        if not master.access and rng.random() < eagerness:
            master.begin()
        # The core's next request may come in the very cycle of `done`, which is predictable.
        earlier = core.access, core.age
        is_delayed = core.age == 1 and core.was_beside_master
        ends = core.access and not is_delayed
        requests = (ends or not core.access) and rng.random() < eagerness
        if requests:
            core.begin()
            core.was_beside_master = master.access and master.age == 1
        following = core.access

        from_core = [1, *following] if requests else [0, 0, *map(rng.getrandbits, (10, 4, 32))]
        from_master = [1, 1, *master.access] if master.access else [0, 0, 1, 4, 15, 0xBAD]
        done, read, ack, shown = cycles.send([*from_core, *from_master])

        assert done == bool(ends)
        if done:
            core.access = earlier[0]
            core.end(read)
        core.access = following if requests or not done else None
        core.age = core.age + 1 if core.access else 0
        assert ack == bool(master.access and master.age == 2)
        master.age += 1
        if ack:
            master.end(shown)
        assert ack or shown == 0
    assert min(core.count, master.count) > 500
