"""The Keccak unit alone, against its records' reference functions."""

import ctypes
import hashlib
import random

import pytest
from amaranth.hdl import Module, ResetInserter, Signal
from amaranth.sim import Simulator
from support import host_library, slow_unless

from pqcore import BackgroundInstruction
from pqcore.extensions.keccak.instructions import keccak
from pqcore.reference import MLDSA, MLKEM
from pqcore.reference.keccak import permuted
from pqcore.sim.translate import c_text

EXTENSION = keccak()
NAMES = [record.mnemonic.removeprefix("keccak.") for record in EXTENSION.instructions]
each_width = pytest.mark.parametrize("slices", slow_unless([64, 8], [64, 16, 8, 4]))
RESET = ("reset", 0)
FILL = [("absorb", 0x1234_5678), ("permute", 0)]
READ_ALL = [("tell", 0), *[("squeeze", 0)] * 64]


def check(program, slices=64):
    """Offers each instruction in the cycle after the last was taken."""
    extension = keccak(slices)
    unit, reset, new_state = extension.make_unit(), Signal(), extension.state
    m = Module()
    m.submodules.unit = ResetInserter(reset)(unit)

    async def testbench(ctx):
        state, wait = new_state(), extension.start_up
        for name, operand in program:
            ctx.set(reset, name == "reset")
            ctx.set(unit.valid, name != "reset")
            if name == "reset":
                state, wait = new_state(), extension.start_up
                await ctx.tick()
                continue
            record = extension.instructions[NAMES.index(name)]
            ctx.set(unit.op, NAMES.index(name))
            ctx.set(unit.sources[0], operand)
            for _ in range(wait):
                assert ctx.get(unit.busy) and not ctx.get(unit.ready)
                await ctx.tick()
            assert ctx.get(unit.ready) and not ctx.get(unit.busy)
            await ctx.tick()
            assert ctx.get(unit.done)
            results = record.evaluate(state, *[operand] * len(record.reads))
            for port, result in zip(unit.results, results, strict=False):
                assert ctx.get(port) == result, name
            wait = len(record.steps(operand)) if isinstance(record, BackgroundInstruction) else 0

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()


def test_the_reference_permutation_agrees_with_hashlib():
    padded = b"\x1f" + bytes(166) + b"\x80" + bytes(32)
    first = permuted(padded)
    assert first[:168] + permuted(first)[:168] == hashlib.shake_128().digest(336)


@each_width
def test_random_instructions_back_to_back(slices):
    draw = random.Random(0)
    count = len(keccak(slices).instructions)
    weights = [1, 6, 3, 14, 8, 8, 1, 2, 1, 0.5, 0.5, 0.5, 8, 3, 2][:count]
    names = draw.choices(NAMES[:count], weights=weights, k=600 if slices == 64 else 200)
    check([(name, draw.getrandbits(32)) for name in names] + READ_ALL, slices)


@each_width
def test_every_position_is_written_and_read_at_once(slices):
    steps = [("seek", "absorb", "seek", "squeeze")] * 256
    operands = [(at, 0x0101_0101 * at ^ 0x8040_2010, at, 0) for at in range(256)]
    check(
        FILL
        + [step for each in zip(steps, operands, strict=True) for step in zip(*each, strict=True)],
        slices,
    )


def test_the_samplers_at_the_edges_of_their_moduli():
    near = {q: (0, q - 257, q - 2, q - 1, q, q + 1, q + 255) for q in (MLKEM.q, MLDSA.q)}
    candidates = [("uniform12", a | b << 12) for a in near[MLKEM.q] for b in near[MLKEM.q]]
    candidates += [("uniform23", a | top << 23) for a in near[MLDSA.q] for top in (0, 1)]
    for tally in (0, 0xABC_001 << 8):  # an even count and an odd one
        steps = (
            [
                ("clear", 0),
                ("tally", tally),
                ("absorb", bits),
                ("seek", 0),
                (name, 64),
                ("tally", 0),
            ]
            for name, bits in candidates
        )
        check([step for each in steps for step in each])


def test_a_chain_step_is_shake256():
    for n in (16, 24, 32):
        state, prefix, value = EXTENSION.state(), bytes(range(64)), bytes(range(100, 100 + n))
        state.bytes[:64] = prefix
        state.keep()
        state.bytes[:n] = value
        EXTENSION.instructions[NAMES.index(f"chain{n}")].evaluate(state, 0x380)
        message = prefix[: n + 31] + bytes([n + 31 ^ 0x80]) + value
        assert state.bytes[:136] == hashlib.shake_256(message).digest(136)


@each_width
def test_reset_wipes_the_state_even_in_a_permutation(slices):
    check([*FILL, ("squeeze3", 0), RESET, *READ_ALL, *FILL, RESET, *READ_ALL], slices)


def test_reset_wipes_the_prefix():
    check([*FILL, ("keep", 0), ("chain16", 1), RESET, ("recall", 0), *READ_ALL])


@pytest.mark.slow
@pytest.mark.parametrize("slices", [4, 8, 16])
def test_clear_leaves_no_trace_in_any_register_or_ram(slices):
    inputs = ("valid", "op", "sources__0")
    library = host_library(f"""{c_text(keccak(slices).make_unit(), inputs, ("ready",))}
        static struct circuit c;
        static void run(int op, unsigned operand) {{
            c.i_valid = 0, c.i_op = 0, c.i_sources__0 = 0;
            for (int cycle = 0; cycle < 600; cycle++) tick(&c);
            c.i_valid = 1, c.i_op = op, c.i_sources__0 = operand;
            tick(&c);
        }}
        int size(void) {{ return sizeof c; }}
        void *after(unsigned secret, int last) {{
            c = RESET;
            run({NAMES.index("absorb")}, secret), run({NAMES.index("permute")}, 0);
            run({NAMES.index("squeeze")}, 0), run(last, 0), run({NAMES.index("tell")}, 0);
            return &c;
        }}""")
    library.after.restype = ctypes.c_void_p

    def circuit(secret, last):
        return ctypes.string_at(library.after(secret, NAMES.index(last)), library.size())

    assert circuit(0x1234_5678, "tell") != circuit(0x7654_3210, "tell")
    assert circuit(0x1234_5678, "clear") == circuit(0x7654_3210, "clear")
