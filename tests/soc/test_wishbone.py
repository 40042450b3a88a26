"""The Wishbone masters: alone against any use of the core's ports, and then with the core."""

import random
from collections import namedtuple
from functools import cache

import pytest
from amaranth.hdl import EnableInserter, Module
from amaranth.lib import wiring

from pqcore import Config
from pqcore.isa.privileged import Cause, Csr
from pqcore.isa.rv32i import RV32I, load_constant
from pqcore.memory_map import Region
from pqcore.sim.translate import translate
from pqcore.soc.memories import Memories
from pqcore.soc.wishbone import DataMaster, FetchMaster
from pqcore.soc.wishbone_core import WishboneCore

Transfer = namedtuple("Transfer", "cyc stb we adr sel dat_w")
FETCH_INPUTS = ["is_needed", "core__address", "core__invalidate"]
ANSWER = ("ack", "err", "dat_r")


def ports(interface, names):
    return [f"{interface}__{name}" for name in names]


class Slave:
    """Checks the master's side of the protocol. It reads early and writes late, the worst case."""

    def __init__(self, memory, waits, seed=0):
        self.memory, self.waits = memory, waits
        self.rng = random.Random(seed)
        self.current = None
        self.finished = []

    def answer(self, transfer, granted=True):
        assert transfer.cyc == transfer.stb
        assert self.current in (None, transfer)
        noise = self.rng.getrandbits(32)
        if not transfer.cyc:
            return 0, 0, noise
        if self.current is None:
            assert transfer.adr % 4 == 0
            self.current, self.left = transfer, self.rng.choice(self.waits)
            self.word = self.memory.get(transfer.adr)
        self.left -= granted
        if self.left >= 0:
            return 0, 0, noise
        self.current = None
        self.finished.append(transfer)
        if self.word is None:
            return 0, 1, noise
        if transfer.we:
            mask = sum(0xFF << 8 * lane for lane in range(4) if transfer.sel >> lane & 1)
            self.memory[transfer.adr] = self.word & ~mask | transfer.dat_w & mask
        return 1, 0, self.word


class Stepped(wiring.Component):
    """Moves on only with `tick`, so that a slave can look at a cycle before it answers in it."""

    def __init__(self, inner):
        self.inner = inner
        super().__init__({"port": wiring.Out(inner.signature), "tick": wiring.In(1)})

    def elaborate(self, platform):
        m = Module()
        m.submodules.inner = EnableInserter(self.tick)(self.inner)
        wiring.connect(m, wiring.flipped(self.port), self.inner)
        return m


def simulator(component, buses, inputs=(), outputs=()):
    """Makes functions that run one cycle, from the slaves' function and the other inputs."""
    answers = [name for bus in buses for name in ports(bus, ANSWER)]
    shown = [name for bus in buses for name in ports(bus, Transfer._fields)]
    translated = translate(
        Stepped(component),
        ["tick", *ports("port", [*answers, *inputs])],
        ports("port", [*shown, *outputs]),
    )

    def start():
        cycles = translated()
        next(cycles)

        def cycle(slaves, *values):
            early = cycles.send([0] * (1 + len(answers) + len(inputs)))[: len(shown)]
            transfers = (Transfer(*early[at : at + 6]) for at in range(0, len(shown), 6))
            late = cycles.send([1, *slaves(*transfers), *values])
            assert late[: len(shown)] == early  # no path from an input to a bus output
            return late[len(shown) :]

        return cycle

    return start


WAITS = pytest.mark.parametrize("waits", [[0], [1], [0, 0, 1, 2, 7]], ids=str)


@WAITS
def test_fetch_answers_the_address_of_the_cycle_before(waits):
    rng = random.Random(1)
    memory = {address: rng.getrandbits(32) for address in (0, 4, 0xFFFF_FFFC)}
    slave = Slave(memory, waits)
    outputs = ports("core", ["valid", "word", "error"])
    cycle = simulator(FetchMaster(), ["bus"], FETCH_INPUTS, outputs)()
    before, address, unanswered = None, 0, 0
    for _ in range(3000):
        valid, word, error = cycle(slave.answer, 1, address, 0)
        if valid:
            assert before is not None
            assert (None if error else word) == memory.get(before)
        unanswered = 0 if valid or address != before else unanswered + 1
        assert unanswered <= 2 * max(waits)
        before, address = address, rng.choice([*memory, 8, *[address] * 6])
    assert all((each.we, each.sel) == (0, 0b1111) for each in slave.finished)


@WAITS
@pytest.mark.parametrize("delay", range(10))
def test_a_word_that_is_kept_or_on_its_way_is_read_again_after_an_invalidation(waits, delay):
    slave = Slave({0: 1}, waits)
    outputs = ports("core", ["valid", "word"])
    cycle = simulator(FetchMaster(), ["bus"], FETCH_INPUTS, outputs)()
    for _ in range(delay):
        cycle(slave.answer, 1, 0, 0)
    cycle(slave.answer, 1, 0, 1)
    slave.memory[0] = 2  # the latest moment that tells a new read from one that had begun
    answers = [cycle(slave.answer, 1, 0, 0) for _ in range(20)]
    assert {word for valid, word in answers if valid} == {2}


@WAITS
def test_each_load_and_store_is_one_transfer(waits):
    rng = random.Random(2)
    slave = Slave({0: 0, 4: 0, 0xFFFF_FFFC: 0}, waits)
    inputs = ports("core", ["request", "address", "write", "byte_enables", "write_data"])
    outputs = ports("core", ["done", "read_data", "error"])
    cycle = simulator(DataMaster(), ["bus"], inputs, outputs)()
    asked = []
    for _ in range(3000):
        earlier = len(slave.finished)
        ending = slave.left == 0 if slave.current else waits == [0]
        request = (len(asked) == earlier or ending) and rng.random() < 0.7
        address = rng.choice([*slave.memory, 8]) + rng.randrange(4)
        write, lanes, value = (rng.getrandbits(width) for width in (1, 4, 32))
        done, word, error = cycle(slave.answer, int(request), address, write, lanes, value)
        assert done == len(slave.finished) - earlier
        if done:
            ended = slave.finished[-1]
            asked_for = sum(0xFF << 8 * n for n in range(4) if ended.sel >> n & 1 and not ended.we)
            assert (error, word) == (slave.word is None, (slave.word or 0) & asked_for)
        else:
            assert word == 0  # the slave's lines may be X now, and that must not spread
        if request:
            asked.append(Transfer(1, 1, write, address & ~3, lanes, value))
    assert len(slave.finished) > 300
    assert slave.finished in (asked, asked[:-1])


START, RESULT = 0x100, 0x400


def op(mnemonic, imm=0, **registers):
    return RV32I[mnemonic].encode(imm, **registers)


@cache
def core(preset, memories):
    made = WishboneCore(Config.preset(preset), memories, reset_address=START)
    return simulator(made, ["ibus", "dbus"])


BARE, CACHED = Memories(), Memories(icache=64)  # so small a cache is soon empty after reset
EITHER = pytest.mark.parametrize("memories", [BARE, CACHED], ids=["bare", "cached"])


def run(
    program, fetch_waits, data_waits, shared=False, seed=0, preset="rv32im", more=(), memories=BARE
):
    """Gives x1 at the end, and the cycles that it took."""
    words = [*program, op("sw", RESULT, rs2=1), op("jal")]
    memory = {START + 4 * index: word for index, word in enumerate(words)} | {RESULT: 0, 0: 5}
    memory.update(more)
    fetch, data = Slave(memory, fetch_waits, seed), Slave(memory, data_waits)
    owner = 0

    def slaves(*transfers):
        nonlocal owner
        if not transfers[owner].cyc:  # the usual arbiter: the owner keeps the bus until cyc falls
            owner = 1 - owner
        return [
            *fetch.answer(transfers[0], not shared or owner == 0),
            *data.answer(transfers[1], not shared or owner == 1),
        ]

    cycle = core(preset, memories)()
    for count in range(2000):
        cycle(slaves)
        if data.finished and data.finished[-1].adr == RESULT:
            addresses = [each.adr for each in (*fetch.finished, *data.finished)]
            assert not (memories.tcm and any(each in memories.tcm for each in addresses))
            return memory[RESULT], count
    pytest.fail("the program did not end")


COUNTING = [op("lw", rd=2), op("sw", rs2=1), op("add", rd=1, rs1=1, rs2=2)]


@EITHER
def test_an_instruction_a_cycle_without_wait_states(memories):
    (_, short), (_, long) = (run(COUNTING * n, [0], [0], memories=memories) for n in (1, 11))
    assert long - short == 10 * len(COUNTING)


@pytest.mark.parametrize(("preset", "cycles_a_round"), [("rv32im", 9), ("btf", 5)])
def test_a_loop_in_the_cache_does_not_wait_for_memory(preset, cycles_a_round):
    """On btf, each addi pairs with a load, and so fetch must give two words a cycle."""

    def cycles(rounds):
        body = [op("lw", rd=2), op("addi", 1, rd=1, rs1=1)] * 2 + [op("lw", rd=4)]
        body += [op("addi", -1, rd=3, rs1=3), op("lw", rd=5)]
        program = [op("addi", rounds, rd=3), op("addi"), *body, op("bne", -4 * len(body), rs1=3)]
        total, count = run(program, [5], [0], preset=preset, memories=CACHED)
        assert total == 2 * rounds
        return count

    assert cycles(30) - cycles(20) == 10 * cycles_a_round


@pytest.mark.parametrize("icache", [0, 64])
def test_the_core_fills_local_memory_and_runs_it_without_a_bus(icache):
    memories = Memories(icache=icache, tcm=Region(0x4000, 0x400))
    program = [*load_constant(3, 0x43F8)]
    for offset, word in ((0, op("addi", 7, rd=1)), (4, op("jalr", rs1=5))):
        program += [*load_constant(2, word), op("sw", offset, rs1=3, rs2=2)]
    program += [op("fence.i"), op("jalr", rd=5, rs1=3), op("lbu", rd=2, rs1=3)]
    program += [op("add", rd=1, rs1=1, rs2=2)]
    assert run(program, [0, 2], [0, 2], memories=memories)[0] == 7 + op("addi", 7, rd=1) % 256


@EITHER
@WAITS
def test_both_ports_can_share_one_bus(waits, memories):
    program = [op("addi", 3, rd=1), *COUNTING * 4]
    assert (
        run(program, waits, waits, shared=True, memories=memories)[0] == 30
    )  # 3 + 5, then 11, 19 and 30


@EITHER
@pytest.mark.parametrize("data_waits", [0, 1, 3, 12])
def test_fence_i_shows_a_store_to_the_next_instruction(data_waits, memories):
    """The danger is a quick fetch of the fence.i, then one that outlasts the store."""
    program = [
        *load_constant(2, op("addi", 7, rd=1)),
        op("sw", START + 16, rs2=2),
        op("fence.i"),
        op("addi", 1, rd=1),
    ]
    for seed in range(30):
        assert run(program, [0, 8], [data_waits], seed=seed, memories=memories)[0] == 7, seed


@pytest.mark.parametrize("joins", ["fence", "ntt.addr"])
@pytest.mark.parametrize(("destination", "cause"), [(0x1000, 0), (0x1100, Cause.COPROCESSOR_FAULT)])
def test_a_bus_error_of_the_coprocessor_traps_once(destination, cause, joins):
    records = {each.mnemonic: each for each in Config.preset("nttcop").instructions}
    join = op("fence") if joins == "fence" else records[joins].encode(rs1=3, rs2=4)
    program = [op("addi", START + 4 * 10, rd=2), op("csrrw", Csr.MTVEC, rs1=2)]
    program += [*load_constant(3, 0x1000), *load_constant(4, destination), op("addi", 256, rd=5)]
    program += [records["ntt.addr"].encode(rs1=3, rs2=4), records["ntt.start"].encode(rs1=5), join]
    program += [join, op("csrrs", Csr.MCAUSE, rd=1)]  # the handler, whose own must not trap
    polynomial = dict.fromkeys(range(0x1000, 0x1200, 4), 0)
    assert run(program, [0], [0, 1], preset="nttcop", more=polynomial)[0] == cause
