"""The translated netlist against Amaranth's own simulator."""

import ctypes
import random
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest
from amaranth.hdl import Array, Cat, Const, Module, Print, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator
from support import compiled, host_library, slow_unless

from pqcore import Config
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.python_engine import PythonEngine
from pqcore.sim.run import Disturbance, Run
from pqcore.sim.translate import C_OPTIONS, UntranslatableError, c_text, translate
from pqcore.toolchain.compiler import ZIG
from pqcore.verify.generate import generate
from pqcore.verify.lockstep import compare


class Mixture(wiring.Component):
    """One of each kind of cell."""

    a: In(8)
    b: In(8)
    out: Out(768)

    def __init__(self, prints=False):
        self.prints = prints
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        a, b, x, y = self.a, self.b, self.a.as_signed(), self.b.as_signed()
        m.submodules.memory = memory = Memory(shape=8, depth=3, init=[1, 2, 3])
        write, now, later = (
            memory.write_port(granularity=4),
            memory.read_port(domain="comb"),
            memory.read_port(),
        )
        m.d.comb += [write.addr.eq(a), write.data.eq(b), write.en.eq(a[4:]), now.addr.eq(b)]
        m.d.comb += [later.addr.eq(a[2:]), later.en.eq(b[7])]
        through = memory.read_port(transparent_for=[write])
        m.d.comb += [through.addr.eq(a[1:]), through.en.eq(b[6])]
        state = Signal(8, init=5)
        with m.Switch(a[:3]):
            with m.Case("1-0", 1):
                m.d.sync += state[2:6].eq(b)
            with m.Case(3), m.If(b[0]):
                m.d.sync += state.bit_select(b[1:4], 2).eq(a[5:])
            with m.Default():
                m.d.sync += state.eq(state + 1)
        if self.prints:
            m.d.sync += Print(state)
        values = [x + b, a - y, x * y, -x, ~a, a & y, a | b, x ^ b, a << b[:3], x >> b[:4], a >> b]
        values += [x < y, a >= b, x <= b, a > y, a == b, a != b, a.all(), a.xor(), a.bool(), abs(x)]
        values += [a.bit_select(b[:4], 3), a.word_select(b[:2], 3), Array([a, y, 3, x])[b[:2]]]
        values += [a << b, Cat(a, b, a, b, a) * Cat(b, a, b, a)]
        values += [a % b, a // b, (a * b) % 3329]
        values += [a[::-1], a[0].replicate(3), a[0] & b[0], state, now.data, later.data]
        values += [through.data]
        m.d.comb += self.out.eq(Cat(values))
        return m


def test_every_kind_of_cell():
    rng, design = random.Random(0), Mixture()
    cycles = translate(Mixture(), ["a", "b"], ["out"])()
    next(cycles)

    async def testbench(ctx):
        for _ in range(2000):
            a, b = (rng.choice([0, 127, 128, 255, *rng.randbytes(8)]) for _ in "ab")
            ctx.set(design.a, a)
            ctx.set(design.b, b)
            assert cycles.send((a, b)) == (ctx.get(design.out),)
            await ctx.tick()

    simulator = Simulator(design)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()


def test_large_tables():
    words = [random.Random(n).getrandbits(32) for n in range(512)]

    class Tables(wiring.Component):
        index: In(9)
        listed: Out(32)
        packed: Out(32)

        def elaborate(self, platform):
            m = Module()
            whole = Const(sum(word << 32 * n for n, word in enumerate(words)), 32 * len(words))
            m.d.comb += self.listed.eq(Array(words)[self.index])
            m.d.comb += self.packed.eq(whole.word_select(self.index, 32))
            return m

    cycles = translate(Tables(), ["index"], ["listed", "packed"])()
    next(cycles)
    assert [cycles.send((n,)) for n in range(512)] == list(zip(words, words, strict=True))


def test_a_design_that_prints_is_left_to_amaranth():
    with pytest.raises(UntranslatableError):
        translate(Mixture(prints=True), ["a", "b"], ["out"])


def test_every_kind_of_cell_in_c():
    text = c_text(Mixture(), ["a", "b"], ["out"])
    text += """static struct circuit c = RESET;
        void step(int a, int b, void *out) {
            c.i_a = a, c.i_b = b, tick(&c);
            __builtin_memcpy(out, &c.o_out, sizeof c.o_out);
        }"""
    step, out = host_library(text).step, ctypes.create_string_buffer(96)
    rng, cycles = random.Random(0), translate(Mixture(), ["a", "b"], ["out"])()
    next(cycles)
    for _ in range(5000):
        a, b = (rng.choice([0, 127, 128, 255, *rng.randbytes(8)]) for _ in "ab")
        step(a, b, out)
        assert cycles.send((a, b)) == (int.from_bytes(out.raw, "little"),)


@pytest.mark.parametrize(("counts", "toggles"), [(True, 30 + 8 + 4), (False, 0)])
def test_toggles(counts, toggles):
    """A 4-bit counter changes 16 + 8 + 4 + 2 bits in a turn. The word goes 0x00, 0xff, 0x0f."""

    class Counter(wiring.Component):
        data: In(8)
        out: Out(12)

        def elaborate(self, platform):
            m, count = Module(), Signal(4)
            m.submodules.memory = memory = Memory(shape=8, depth=2, init=[])
            write, read = memory.write_port(), memory.read_port(domain="comb")
            m.d.sync += count.eq(count + 1)
            m.d.comb += [write.data.eq(self.data), write.en.eq(1)]
            m.d.comb += self.out.eq(Cat(count, read.data))
            return m

    text = c_text(Counter(), ["data"], ["out"], lambda module: counts)
    text += """int turn(void) {
            static struct circuit c = RESET;
            for (int i = 0; i < 16; i++) c.i_data = i < 5 ? 0xff : 0x0f, tick(&c);
            return c.toggles;
        }"""
    assert host_library(text).turn() == toggles


@pytest.mark.parametrize("target", ["aarch64-macos", "aarch64-linux", "x86_64-windows"])
def test_the_c_compiles_for_other_hosts(target, write, tmp_path):
    source = write("top.c", c_text(Mixture(), ["a", "b"], ["out"]))
    command = [*ZIG, "cc", *C_OPTIONS, "-w", "-target", target, "-c", source, "-o", "top.o"]
    subprocess.run(command, cwd=tmp_path, check=True)


@pytest.mark.parametrize("preset", slow_unless(["pqvalue"], ["pqvalue", "max"]))
def test_the_whole_soc(preset):
    config = Config.preset(preset)
    text = '#include <pqcore.h>\nint main(void) { return printf("%u", (unsigned)pq_mod_mul_dil(77, 1234)); }'
    engine, traces = PythonEngine(config), ([], [], [])
    simulators = engine.run, engine.run_in_amaranth, CompiledEngine(config).run
    for simulate, records in zip(simulators, traces, strict=True):
        options = {"max_cycles": 9999, "disturbance": Disturbance(random_waits=True)}
        run = Run(
            config=config, image=compiled(text, config, ".c"), observer=records.append, **options
        )
        simulate(run)
        assert run.console.output == b"95018"
    assert traces[0] == traces[1] == traces[2]


@pytest.mark.slow
def test_every_unit_of_max_in_three_simulators():
    config, engine = Config.preset("max"), PythonEngine(Config.preset("max"))
    program = generate(config, seed=2)
    program = replace(program, pieces=[*program.pieces[:100], *program.pieces[-16:]])
    simulators = engine.run, engine.run_in_amaranth, CompiledEngine(config).run
    outcomes = [
        compare(SimpleNamespace(config=config, memories=None, run=run), program)
        for run in simulators
    ]
    assert [each.mismatch for each in outcomes] == [None] * 3
    assert len(outcomes[0].records) > 200
    assert outcomes[0].records == outcomes[1].records == outcomes[2].records


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["rv32im", pytest.param("max", marks=pytest.mark.thorough)])
def test_cxxrtl_agrees(preset, tmp_path):
    config, traces = Config.preset(preset), ([], [])
    text = '#include <pqcore.h>\nint main(void) { return printf("%d", -7 * (int)pq_cycles()); }'
    for vcd, records in zip((None, tmp_path / "w.vcd"), traces, strict=True):
        options = {"max_cycles": 9999, "disturbance": Disturbance(random_waits=True), "vcd": vcd}
        image = compiled(text, config, ".c")
        CompiledEngine(config).run(
            Run(config=config, image=image, observer=records.append, **options)
        )
    assert len(traces[0]) > 300 and traces[0] == traces[1]
