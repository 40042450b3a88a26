"""The functions that call the user's pq_randombytes."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem
from firmware.caller import PAINT, Caller, Core, Output, as_words
from support import assert_refused, cli, slow_unless

from pqcore import Config
from pqcore.bench.hqc_oracle import HQC
from pqcore.bench.schemes import SETS
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.library import Library
from pqcore.toolchain.objects import exported_names, imported_names

MAX, ENTROPY, FAILURE = Core("max"), random.Random(0).randbytes(96), 77
# It copies through its own stack, as a real generator would.
GENERATOR = """static const uint8_t entropy[] = {{{bytes}}};
    int pq_randombytes(uint8_t *out, size_t count) {{
        volatile uint8_t pool[96];
        for (size_t i = 0; i < count; i++) out[i] = pool[i] = entropy[i];
        return {status} + 0 * pool[0];
    }}"""


def drawing(name, *arguments, status=0):
    source = GENERATOR.format(bytes=",".join(map(str, ENTROPY)), status=status)
    caller = Caller(Config.preset("max"), [f"{name}_random"], "compiled", source=source)
    return caller(f"{name}_random", *arguments, misalign=[1] * 7)


def public_key(name, *sizes):
    return MAX.call(f"{name}_keygen", *map(Output, sizes), bytes(96)).outputs


def kem(name, ek, dk, c, *cuts):
    yield f"{name}_keygen", lambda: ([Output(ek), Output(dk)], [ENTROPY])
    yield (
        f"{name}_encaps",
        lambda: ([Output(c), Output(32), public_key(name, ek, dk)[0]], [ENTROPY[n:] for n in cuts]),
    )


def signature(name, pk, sk, sig):
    def given(*message):
        return lambda: ([Output(sig), *message, public_key(name, pk, sk)[1]], [ENTROPY])

    yield f"{name}_keygen", lambda: ([Output(pk), Output(sk)], [ENTROPY])
    yield f"{name}_sign", given(b"m", 1, b"ctx", 3)
    yield f"{name}_sign_hash", given(bytes(32), 1, b"ctx", 3)
    if name.startswith("mldsa"):
        yield f"{name}_sign_mu", given(bytes(64))


CASES = {
    **dict(kem("mlkem768", 1184, 2400, 1088, 0)),
    **dict(kem("hqc1_v51", 2241, 32, 4433, 0, 16)),
    **dict(kem("hqc5_v51", 7237, 32, 14421, 0, 32)),
    **dict(signature("mldsa44", 1312, 2560, 2420)),
    **dict(signature("slhdsa_shake_128f", 32, 64, 17088)),
}


@pytest.mark.parametrize("name", slow_unless(["mlkem768_encaps", "mldsa44_sign"], CASES))
def test_it_is_the_plain_form_with_the_generators_bytes_or_its_failure(name):
    arguments, randomness = CASES[name]()
    drawn, given = drawing(name, *arguments), MAX.call(name, *arguments, *randomness)
    assert (drawn.value, drawn.outputs) == (0, given.outputs)

    failed = drawing(name, *arguments, status=FAILURE)
    assert failed.value == FAILURE
    assert {*b"".join(failed.outputs)} == {*(PAINT if "sign" in name else b"\0")}
    for outcome in (drawn, failed):
        assert {*as_words(ENTROPY)}.isdisjoint(as_words(outcome.dead_stack))


def test_mlkem_with_cryptography():
    ek, dk = drawing("mlkem768_keygen", Output(1184), Output(2400)).outputs
    key, ciphertext = mlkem.MLKEM768PublicKey.from_public_bytes(ek).encapsulate()
    assert MAX.call("mlkem768_decaps", Output(32), ciphertext, dk).outputs == [key]

    theirs = mlkem.MLKEM768PrivateKey.from_seed_bytes(bytes(64))
    ek = theirs.public_key().public_bytes_raw()
    ciphertext, key = drawing("mlkem768_encaps", Output(1088), Output(32), ek).outputs
    assert theirs.decapsulate(ciphertext) == key


@pytest.mark.slow
def test_every_parameter_set_has_them_and_only_they_need_a_generator():
    library = Library(Config.preset("max"), find_compiler())
    sets = [f"mlkem{x}" for x in SETS["mlkem"]] + [f"mldsa{x}" for x in SETS["mldsa"]]
    sets += [f"slhdsa_{x if '_' in x else f'shake_{x}'}" for x in SETS["slhdsa"]]
    for name in [*sets, *(f"hqc{x}_v51" for x in HQC)]:
        plain, drawn = library.build([name, f"{name}_random"])
        takers = {x for x in exported_names(plain) if x.endswith(("keygen", "encaps"))}
        takers |= {x for x in exported_names(plain) if "_sign" in x and "internal" not in x}
        assert exported_names(drawn) == {f"{each}_random" for each in takers}
        assert "pq_randombytes" in imported_names(drawn) - imported_names(plain)


def test_the_link_error_says_what_to_write(write, cc):
    source = "#include <pqcore/mlkem.h>\nint main(void) { return mlkem512_keygen_random(0, 0); }"
    result = cli("compile", write("a.c", source), "-o", write("a.elf", ""), "--cc", cc)
    assert_refused(result, "int pq_randombytes(uint8_t *out, size_t bytes)", "no default")
