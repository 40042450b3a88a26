"""RAM whose size is not a power of two."""

import random

import pytest
from amaranth.back import rtlil
from amaranth.hdl import Module, Value
from support import engine_for, trace

from pqcore import Config, PqcoreError
from pqcore.fpga import netlist, ram_contents
from pqcore.fpga.family import ECP5
from pqcore.fpga.flow import IGNORE_COLLISIONS
from pqcore.isa.privileged import Cause
from pqcore.isa.rv32i import RV32I
from pqcore.memory_map import KIB, RAM_BASE
from pqcore.sim.translate import translate
from pqcore.soc.ram import BlockRam
from pqcore.toolchain import yowasp
from pqcore.verify.campaign import Campaign

SINGLE = Config.preset("rv32im", ram_size="44K")  # 32K, 8K and 4K, with a gap of two parts
PAIRED = SINGLE.with_settings(pairing="loads+stores")
both_cores = pytest.mark.parametrize("config", [SINGLE, PAIRED], ids=["single", "paired"])
both_engines = pytest.mark.parametrize("engine", ["model", "python"])


@both_cores
@both_engines
def test_every_access_past_the_end_faults_and_changes_nothing(config, engine):
    inside = [RAM_BASE + kib * KIB - 4 for kib in (32, 36, 40, 44)]
    outside = [config.ram.end, *(RAM_BASE + kib * KIB - 4 for kib in range(48, 72, 4))]
    lines = ["la t0, 2f; csrw mtvec, t0; j 3f; 2: csrr a5, mcause; jr t2; 3:"]
    wanted = []
    for address in inside:
        lines.append(f"li t1, {address}; sw t1, 0(t1); lw a5, 0(t1)")
        wanted.append(address)
    for address in outside:
        for access in ("sw zero, 0(t1)", "lw a4, 0(t1)", "jr t1"):
            lines.append(f"li t1, {address}; la t2, 1f; {access}; 1:")
        wanted += [Cause.STORE_FAULT, Cause.LOAD_FAULT, Cause.FETCH_FAULT]
    records, run = trace("\n".join(lines), config, engine)
    assert [each.result0 for each in records if each.destination0 == 15] == wanted
    assert [int.from_bytes(run.read(address, 4), "little") for address in inside] == inside


@both_engines
@pytest.mark.parametrize("start", [-4, -8, -12])
def test_a_pair_does_not_reach_past_the_end(start, engine):
    """A load would pair with the `addi` at the start of RAM, where the simulator's array wraps."""
    count, load = RV32I["addi"].encode(1, rd=13, rs1=13), RV32I["lw"].encode(-4, rd=14, rs1=6)
    body = f"""la t0, 1f; csrw mtvec, t0; li t1, {PAIRED.ram.end}; li t2, {count}
        sw t2, -4(t1); sw t2, -8(t1); sw t2, -12(t1); li t2, {RAM_BASE}; li t3, {load}
        sw t3, 0(t2); fence.i; li a3, 0; jr {start}(t1)
        1: mv a3, a3; csrr a3, mepc; csrr a3, mcause"""
    records, _ = trace(body, PAIRED, engine)
    wanted = [-start // 4, PAIRED.ram.end, Cause.FETCH_FAULT]
    assert [each.result0 for each in records[-3:]] == wanted


@both_cores
def test_random_programs_agree_with_the_model(config):
    assert Campaign(engine_for(config, "python")).run(seed=1, instructions=3000) is None


@pytest.mark.parametrize("banks", [1, 2])
def test_block_ram_keeps_each_word_apart(banks):
    rng, size = random.Random(0), 28 * KIB
    words = ram_contents.placeholder(size)
    inputs = [
        f"data__{name}" for name in ("request", "write", "byte_enables", "address", "write_data")
    ]
    inputs += ["fetch__address", "fetch__next_address"]
    outputs = ["data__read_data", "fetch__word", "fetch__next_word"]
    ram = translate(BlockRam(size=size, words=words, banks=banks), inputs, outputs)()
    next(ram)
    # The same few places in every 2K, so that a word which lands in the wrong part is seen.
    places = [n + offset for n in range(0, len(words), 512) for offset in (0, 1, 510, 511)]
    wanted = {}
    for _ in range(3000):
        accessed, fetched = rng.choice(places), rng.choice(places[:-1])
        writes, value = rng.getrandbits(1), rng.getrandbits(32)
        addresses = [RAM_BASE + 4 * n for n in (accessed, fetched, fetched + 1)]
        seen = ram.send((1, writes, 15, addresses[0], value, *addresses[1:]))
        assert {port: seen[port] for port in wanted} == wanted
        read = [words[accessed], *words[fetched : fetched + banks]]
        wanted = {} if writes else dict(enumerate(read))
        if writes:
            words[accessed] = value


@pytest.mark.slow
@pytest.mark.parametrize(("kib", "banks", "blocks"), [(28, 1, 14), (24, 2, 12), (12, 2, 8)])
def test_only_the_block_rams_that_the_size_needs(kib, banks, blocks):
    ram = BlockRam(size=kib * KIB, words=ram_contents.placeholder(kib * KIB), banks=banks)
    m, ports = Module(), [Value.cast(each) for _, _, each in ram.signature.flatten(ram)]
    m.submodules.ram = ram
    text = rtlil.convert(m, ports=ports, emit_src=False)
    folder = netlist.synthesise(text, f"{IGNORE_COLLISIONS}; {ECP5.synthesis}")
    assert netlist.Netlist(folder).count("DP16KD") == blocks


def test_firmware_that_reaches_no_block_ram_is_a_failure(write, monkeypatch):
    monkeypatch.setattr(yowasp, "run", lambda *_: "")  # as ecpbram is when it finds nothing
    routed = write("routed.txt", ".device\n.bram_init 3\n001\n.bram_init 4\n002\n")
    with pytest.raises(PqcoreError, match="only 0 of the RAM's 2 block RAMs"):
        ram_contents.swap(routed, bytes(4 * KIB), ECP5)
