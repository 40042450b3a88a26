"""The plain calls check their keys and contexts, and overlapping buffers never give a wrong result."""

import hashlib
import random
import struct
from itertools import combinations

import pytest
from dilithium_py import ml_dsa
from firmware.caller import Core
from firmware.host import on_host
from firmware.kem import kem
from support import machine, slow_unless

from pqcore.bench.hqc_oracle import HQC

MAX = Core("max")


def with_field(content, at, width, index, value):
    shift = 8 * at + width * index
    number = int.from_bytes(content, "little") & ~((1 << width) - 1 << shift) | value << shift
    return number.to_bytes(len(content), "little")


_KEMS = [("max", 512), ("max", 768), ("max", 1024), ("rv32im", 512), ("nttcop", 768)]


@pytest.mark.parametrize(("preset", "level"), slow_unless([("max", 768), ("rv32im", 512)], _KEMS))
def test_encaps_refuses_each_unreduced_coefficient(preset, level):
    scheme = kem(preset, level)
    ek, _ = scheme.oracle.key_derive(bytes(64))
    last = 256 * scheme.oracle.k - 1
    for index, value in [*((n, 3329) for n in (*range(8), 300, last)), (last - 1, 4095)]:
        outcome = scheme.encaps(with_field(ek, 0, 12, index, value), bytes(32))
        assert outcome.value != 0
        assert not any(b"".join(outcome.outputs))
    largest = with_field(ek, 0, 12, 5, 3328)
    k, c = scheme.oracle._encaps_internal(largest, bytes(32))
    outcome = scheme.encaps(largest, bytes(32))
    assert (outcome.value, outcome.outputs) == (0, [c, k])


def test_decaps_refuses_a_key_whose_hash_is_wrong():
    scheme = kem("max", 768)
    ek, dk = scheme.oracle.key_derive(bytes(64))
    k, c = scheme.oracle._encaps_internal(ek, bytes(32))
    for byte in (1152, 2335, 2336, 2367):
        outcome = scheme.decaps(c, with_field(dk, byte, 8, 0, dk[byte] ^ 1))
        assert (outcome.value != 0, outcome.outputs) == (True, [bytes(32)])
    quick = MAX.call("mlkem768_decaps_prechecked", bytearray(32), c, dk)
    assert (quick.value, quick.outputs) == (0, [k])
    assert quick.cycles < scheme.decaps(c, dk).cycles - 9 * 80  # the hash of ek is nine blocks


@pytest.mark.parametrize("level", slow_unless([44, 65], [44, 65, 87]))
@pytest.mark.parametrize("form", ["auto", "small"])
def test_signing_refuses_a_coefficient_out_of_range(form, level):
    core = Core("max", mldsa_form=form)
    oracle = getattr(ml_dsa, f"ML_DSA_{level}")
    _, sk = oracle.key_derive(bytes(32))
    width, last = (2 * oracle.eta).bit_length(), 256 * (oracle.k + oracle.l) - 1
    too_large = range(2 * oracle.eta + 1, 1 << width)
    # Fields 10 and 21 of three bits straddle two words.
    for turn, index in enumerate((0, 7, 8, 10, 21, 31, 256 * oracle.l, last)):
        damaged = with_field(sk, 128, width, index, too_large[turn % len(too_large)])
        sig = bytearray(oracle._sig_size())
        outcome = core.call(f"mldsa{level}_sign", sig, b"m", 1, 0, 0, damaged, 0, offset=turn % 2)
        assert outcome.value != 0
        assert not any(sig)


# Runs a function on places in one buffer. `layout` has an offset, or else a plain number, for each.
IN_ONE_BUFFER = """
#include <pqcore.h>
int NAME(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
int in_one_buffer(uintptr_t buffer, const uint32_t layout[7][2]) {
#define AT(n) (layout[n][0] * buffer + layout[n][1])
    return NAME(AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), AT(6));
}
"""


class Out(int):
    """An output of this many bytes."""


def overlap_cases():
    """A function, and its arguments: outputs, inputs and numbers."""
    draw = random.Random(0).randbytes
    ek, dk = kem("max", 512).oracle.key_derive(draw(64))
    c = kem("max", 512).oracle._encaps_internal(ek, draw(32))[1]
    sk, slh_sk = ml_dsa.ML_DSA_44.key_derive(draw(32))[1], bytearray(64)
    on_host("slhdsa_shake_128f_keygen", bytearray(32), slh_sk, draw(48))
    hqc_ek = HQC["1"].keygen(hqc_dk := draw(32))
    hqc_c = HQC["1"].encaps(hqc_ek, draw(16), draw(16))[0]
    return {
        "mlkem512_keygen": (Out(800), Out(1632), draw(64)),
        "mlkem512_encaps": (Out(768), Out(32), ek, draw(32)),
        "mlkem512_decaps": (Out(32), c, dk),
        "mldsa44_keygen": (Out(1312), Out(2560), draw(32)),
        "mldsa44_sign": (Out(2420), draw(50), 50, draw(9), 9, sk, draw(32)),
        "slhdsa_shake_128f_keygen": (Out(32), Out(64), draw(48)),
        "slhdsa_shake_128f_sign": (Out(17088), draw(50), 50, draw(9), 9, bytes(slh_sk), draw(16)),
        "hqc1_v51_keygen": (Out(2241), Out(32), draw(32)),
        "hqc1_v51_encaps": (Out(4433), Out(32), hqc_ek, draw(16), draw(16)),
        "hqc1_v51_decaps": (Out(32), hqc_c, hqc_dk),
    }


def check_overlaps(arguments, perform):
    """Each output starts where, and a little before where, each other buffer does."""
    buffers = [n for n, each in enumerate(arguments) if isinstance(each, bytes | Out)]
    outputs = [n for n in buffers if isinstance(arguments[n], Out)]

    def run(moved):
        places = {n: 20_000 * (n + 1) for n in buffers} | moved
        memory = bytearray(20_000 * 8)
        for n in {*buffers} - {*outputs}:
            memory[places[n] : places[n] + len(arguments[n])] = arguments[n]
        status = perform(memory, [(n in places, places.get(n, x)) for n, x in enumerate(arguments)])
        return status, [memory[places[n] : places[n] + arguments[n]] for n in outputs]

    status, right = run({})
    assert status == 0 and all(map(any, right))
    for output, other in combinations(buffers, 2):
        for before in (0, 5) if output in outputs else ():
            status, results = run({output: 20_000 * (other + 1) - before})
            if other in outputs:
                assert status != 0 and not any(map(any, results))
            else:
                assert (status, results) == (0, right), (output, other, before)


_LATTICE = ("mlkem512_keygen", "mlkem512_encaps", "mlkem512_decaps", "mldsa44_keygen")


@pytest.mark.parametrize("name", slow_unless(_LATTICE, [*_LATTICE, "mldsa44_sign"]))
def test_overlapping_buffers_on_the_core(name, write):
    check_overlaps_on(machine("max", "compiled"), name, write)


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("name", ["mldsa44_keygen", "mldsa44_sign"])
def test_overlapping_buffers_in_the_small_form(name, write):
    check_overlaps_on(machine("max", "compiled", mldsa_form="small"), name, write)


def check_overlaps_on(core, name, write):
    source = write("overlap.c", IN_ONE_BUFFER.replace("NAME", name))

    def perform(memory, layout):
        table = b"".join(struct.pack("<2I", *each) for each in layout).ljust(56, b"\0")
        return core.call(source, "in_one_buffer", memory, table).value

    check_overlaps(overlap_cases()[name], perform)


@pytest.mark.parametrize(
    "name",
    [
        *(f"slhdsa_shake_128f_{step}" for step in ("keygen", "sign")),
        *(f"hqc1_v51_{step}" for step in ("keygen", "encaps", "decaps")),
    ],
)
def test_overlapping_buffers_on_the_host(name):
    def perform(memory, layout):
        return on_host(name, *(memoryview(memory)[x:] if is_place else x for is_place, x in layout))

    check_overlaps(overlap_cases()[name], perform)


HASHING = """
#include <pqcore.h>
#include <pqcore/sha3.h>
int main(void) {
    static shake_context never_begun;
    shake_context s; sha3_context h; uint8_t out[32] = {0};
    shake256_init(&s); shake_absorb(&s, (const uint8_t *)"key", 3); sha3_256_init(&h);
    %s;
    for (int i = 0; i < 32; i++) printf("%%02x", out[i]);
    return 0 * never_begun.opaque[0];
}
"""
both_back_ends = pytest.mark.parametrize("preset", slow_unless(["max"], ["max", "rv32im"]))


@both_back_ends
@pytest.mark.parametrize(
    "calls",
    [
        "shake_squeeze(&s, out, 32)",
        "shake_finalize(&s); shake_finalize(&s); shake_squeeze(&s, out, 32)",
        "shake_squeeze(&s, out, 5); shake_finalize(&s); shake_squeeze(&s, out + 5, 27)",
    ],
)
def test_the_input_ends_once(calls, preset, write):
    result = machine(preset, "compiled").run(write("p.c", HASHING % calls))
    assert result.output == hashlib.shake_256(b"key").hexdigest(32)


@both_back_ends
@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ("shake_finalize(&s); shake_wipe(&s); shake_squeeze(&s, out, 32)", "wiped"),
        ("shake_wipe(&s); shake_absorb(&s, out, 1)", "wiped"),
        ("shake_squeeze(&never_begun, out, 32)", "before its init"),
        ("shake_squeeze(&s, out, 1); shake_absorb(&s, out, 1)", "after the input had ended"),
        ("sha3_finalize(&h, out); sha3_finalize(&h, out)", "finished"),
        ("sha3_finalize(&h, out); sha3_absorb(&h, out, 1)", "finished"),
    ],
)
def test_a_spent_context_stops_the_program(calls, words, preset, write):
    result = machine(preset, "compiled").run(write("p.c", HASHING % calls))
    assert result.exit_code == 125
    assert words in result.output and "00" not in result.output


@pytest.mark.parametrize(("function", "size"), [("mlkem_add", 2), ("mldsa_pointwise", 4)])
def test_polynomials_that_partly_overlap_stop_the_program(function, size, write):
    source = write(
        "p.c",
        f"""#include <pqcore.h>
        #include <pqcore/ntt.h>
        static _Alignas(4) int{8 * size}_t f[1024];
        int main(void) {{
            const int a = 2 * getchar(), b = 2 * getchar();
            {function}(f + 256, f + a, f + b);
        }}""",
    )
    for a, b, status in [(0, 0, 0), (256, 256, 0), (2, 0, 125), (0, 510, 125), (256, 258, 125)]:
        result = machine("rv32im", "compiled").run(source, input=bytes([a // 2, b // 2]))
        assert (result.exit_code, "partly overlaps" in result.output) == (status, status != 0)
