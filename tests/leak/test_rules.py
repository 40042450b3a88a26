"""A bit that a rule calls public has the same value for every secret."""

import ctypes
import random
import subprocess
from itertools import product

import pytest
from amaranth import Array, Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from support import host_library

from pqcore.isa.fields import WORD_MASK
from pqcore.isa.rv32i import RV32I, Kind
from pqcore.leak.decoding import rule_of
from pqcore.leak.shadow import with_shadow
from pqcore.leak.tracker import SOURCES, tracking_library
from pqcore.sim.translate.to_c import c_of, circuit_for_c
from pqcore.toolchain.compiler import ZIG

RECORDS = [x for x in RV32I.values() if x.kind in (Kind.COMPUTE, Kind.BRANCH) and len(x.reads) == 2]


def fillings(value, secret):
    """Every value that differs only in the secret bits."""
    places = [1 << n for n in range(32) if secret >> n & 1]
    return [value & ~secret | sum(x) for x in product(*((0, place) for place in places))]


def few_bits(rng, width):
    return sum(
        {1 << rng.choice([0, 1, width - 1, rng.randrange(width)]) for _ in range(rng.randrange(4))}
    )


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.mnemonic)
def test_a_base_instruction(record):
    rng, is_shift = random.Random(1), record.mnemonic in ("sll", "srl", "sra")
    for _ in range(1000):
        a = rng.choice([0, 1, WORD_MASK, 1 << 31, rng.getrandbits(32)])
        b = rng.choice([0, a, a ^ 2, rng.getrandbits(32)])
        secret_a, secret_b = few_bits(rng, 32), few_bits(rng, 32)
        results = [
            record.reference(x, y) for x in fillings(a, secret_a) for y in fillings(b, secret_b)
        ]
        varying = 0
        for each in results:
            varying |= (each ^ results[0]) & WORD_MASK

        words = map(ctypes.c_uint32, (a, secret_a, b, secret_b))
        found = tracking_library().pq_secret_bits(rule_of(record), *words) & WORD_MASK
        assert found == (WORD_MASK if is_shift and secret_b % 32 else varying), (a, b)


class Everything(wiring.Component):
    """Each kind of cell, with a register and a memory."""

    a: In(8)
    b: In(8)
    out: Out(256)

    def elaborate(self, platform):
        m = Module()
        a, b, x, y = self.a, self.b, self.a.as_signed(), self.b.as_signed()
        kept = Signal(8)
        with m.If(a[7]):
            m.d.sync += kept.eq(b)
        m.submodules.ram = ram = Memory(shape=8, depth=4, init=[1, 2, 3])
        write, read = ram.write_port(granularity=4), ram.read_port(domain="comb")
        m.d.comb += [write.addr.eq(1), write.en.eq(a[2:4]), write.data.eq(b), read.addr.eq(a[5:7])]
        values = [a + b, a - b, x * y, a * b, -a, ~a, a & b, a | b, a ^ b, a << b[:3], x >> b[:4]]
        values += [x < y, a >= b, a <= b, x > y, a == b, a != b, a.all(), a.xor(), a.any(), a % b]
        values += [a // b, Mux(a[0], b, kept), Array([a, 3, b, 3])[b[:2]], a.word_select(b[:2], 2)]
        m.d.comb += self.out.eq(Cat(*values, kept, read.data))
        return m


def test_the_shadow_of_a_circuit():
    text = c_of(with_shadow(circuit_for_c(Everything(), ["a", "b"], ["out"])))
    text += """static struct circuit c;
        void run(const unsigned char *inputs, int cycles, char *out) {
            for (c = RESET; cycles--; inputs += 4, tick(&c))
                c.i_a = inputs[0], c.i_secret_a = inputs[1], c.i_b = inputs[2], c.i_secret_b = inputs[3];
            __builtin_memcpy(out, &c.o_out, sizeof c.o_out);
            __builtin_memcpy(out + 32, &c.o_secret_out, sizeof c.o_secret_out);
        }"""
    library = host_library(text)

    def run(words):
        out = ctypes.create_string_buffer(64)
        library.run(bytes(each for word in words for each in word), len(words) // 2, out)
        return int.from_bytes(out[:32], "little"), int.from_bytes(out[32:], "little")

    rng, secret_count, varying_count = random.Random(2), 0, 0
    for _ in range(400):
        words = [
            (rng.choice([0, 255, *rng.randbytes(3)]), few_bits(rng, 8) * rng.randrange(2))
            for _ in range(6)
        ]
        out, secret = run(words)
        varying = 0
        for _ in range(40):
            varying |= out ^ run([(x ^ rng.getrandbits(8) & mask, mask) for x, mask in words])[0]
        assert varying & ~secret == 0, words
        secret_count += secret.bit_count()
        varying_count += varying.bit_count()
    assert secret_count < 2 * varying_count  # so it does not just call everything secret


def test_the_tracker_compiles_without_a_warning(tmp_path):
    strict = ["-Wall", "-Wextra", "-Werror", "-c", SOURCES[0], "-o", tmp_path / "tracker.o"]
    assert subprocess.run([*ZIG, "cc", *strict], check=False).returncode == 0
