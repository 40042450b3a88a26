"""The Python side of ticks.c: each library function as a job, with its oracle's answer."""

import hashlib
import random
import struct
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from dilithium_py.ml_dsa import ML_DSA_44
from firmware.host import on_host
from kyber_py.ml_kem import ML_KEM_512
from support import engine_for

from pqcore.bench.hqc_oracle import HQC
from pqcore.reference import MLDSA
from pqcore.sim.call import call
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

SPOIL_UNITS, CALL, SWITCH_TASKS, NOTHING = range(4)
LONGEST_WAIT = 2000  # cycles
HASHES = ("sha3_256", "shake128", "shake256 in pieces")
OPERATIONS = (
    *HASHES,
    *("mlkem keygen", "mlkem encaps", "mlkem decaps"),
    *("mldsa keygen", "mldsa sign", "mldsa verify"),
    *("slhdsa keygen", "slhdsa verify"),
    *("hqc keygen", "hqc encaps", "hqc decaps"),
    *("sha2_256", "sha2_512 in pieces", "mldsa random"),
)
_OUT_BYTES, _STACK_WORDS = 8192, 12 * 1024
_JOB = struct.Struct(f"<2I17088s2560s4096s{_OUT_BYTES}s")
_PLAN = struct.Struct(f"<7I32I{_STACK_WORDS}I")
_SOURCES = [Path(__file__).with_name(name) for name in ("ticks.c", "ticks.S")]


@cache
def job(operation):
    """Its length, its three inputs, and the output that it must give."""
    draw, hqc = random.Random(operation).randbytes, HQC["1"]
    text, seed, m = draw(4096), draw(64), draw(32)
    match operation.split():
        case ["sha3_256"]:
            return 4096, text, b"", b"", hashlib.sha3_256(text).digest()
        case ["shake128"]:
            return 500, text, b"", b"", hashlib.shake_128(text[1:500]).digest(1000)
        case ["shake256", *_]:
            return 300, text, b"", b"", hashlib.shake_256(text[:300]).digest(300)
        case ["sha2_256"]:
            return 4096, text, b"", b"", hashlib.sha256(text).digest()
        case ["sha2_512", *_]:
            return 1000, text, b"", b"", hashlib.sha512(text[:1000]).digest()
        case ["mldsa", "random"]:  # of a streamed message; ticks.c's generator gives `c`
            pk, sk = ML_DSA_44.key_derive(seed[:32])
            return 4096, text + pk, sk, m, ML_DSA_44._sign_internal(sk, b"\0\0" + text, m)
        case ["mlkem", step]:
            ek, dk = ML_KEM_512.key_derive(seed)
            k, c = ML_KEM_512._encaps_internal(ek, m)
            steps = {"keygen": (seed, b"", ek + dk), "encaps": (m, ek, k + c), "decaps": (c, dk, k)}
            a, b, out = steps[step]
            return 0, a, b, b"", out
        case ["mldsa", "keygen"]:
            return 0, seed, b"", b"", b"".join(ML_DSA_44.key_derive(seed[:32]))
        case ["mldsa", step]:
            pk, sk = ML_DSA_44.key_derive(seed[:32])
            sig = ML_DSA_44.sign(sk, text, deterministic=True)
            return (4096, text, sk, b"", sig) if step == "sign" else (len(sig), sig, pk, text, b"")
        case ["slhdsa", step]:  # the host's build is checked against the vectors, and is quick
            pk, sk, sig = bytearray(32), bytearray(64), bytearray(17088)
            on_host("slhdsa_shake_128f_keygen", pk, sk, seed)
            if step == "keygen":
                return 0, seed, b"", b"", bytes(pk + sk)
            on_host("slhdsa_shake_128f_sign", sig, text, 4096, None, 0, sk, None)
            return len(sig), bytes(sig), bytes(pk), text, b""
        case ["hqc", "keygen"]:
            return 0, m, b"", b"", hqc.keygen(m) + m
        case ["hqc", step]:
            ek = hqc.keygen(m)
            c, k = hqc.encaps(ek, seed[:16], text[:16])
            return (0, seed, ek, text, k + c) if step == "encaps" else (0, c, m, b"", k)


def packed_entry(candidates):
    """The words in which ML-DSA's small form keeps the entry of A that has these candidates."""
    a = [each for each in candidates if each < MLDSA.q]
    return [
        a[at + n] | (a[at + 3] >> 8 * n & 255) << 24 for at in range(0, 256, 4) for n in range(3)
    ]


@dataclass(frozen=True)
class Outcome:
    is_right: bool
    ticks: int
    longest_wait: int  # from the timer's alarm to the handler's C, with its 35 cycles of entry
    sparse_was_taken: int
    registers: tuple[int, ...]  # just after the call
    dead_stack: tuple[int, ...]


@cache
def image_for(config, cc, options=()):
    compiler = find_compiler(cc)
    compiler = replace(compiler, command=(*compiler.command, *options))
    units = {"keccak.clear": "-DHAS_KECCAK", "karats_1": "-DHAS_KARATS"}
    defines = [define for mnemonic, define in units.items() if mnemonic in config.latencies]
    return build_program(_SOURCES, config, compiler, callee="run", options=defines)


def under_ticks(config, cc, mode, first, second=None, *, period, most_calls=0, options=()):
    """Runs `first`, with a tick after every 60 to 60 + `period` cycles."""
    operations = [first, second or first]
    jobs = bytearray().join(_JOB.pack(OPERATIONS.index(x), *job(x)[:-1], b"") for x in operations)
    plan = bytearray(struct.pack("<3I", mode, period, most_calls).ljust(_PLAN.size, b"\0"))
    image = image_for(config, cc, options)
    call(engine_for(config, "compiled"), image, "run", [plan, jobs], max_cycles=1 << 30)

    ticks, longest_wait, status, taken, *words = _PLAN.unpack(plan)[3:]
    outputs = [fields[-1] for fields in _JOB.iter_unpack(jobs)]
    wanted = [job(each)[-1].ljust(_OUT_BYTES, b"\0") for each in (first, second) if each]
    is_right = status == 0 and outputs[: len(wanted)] == wanted
    return Outcome(is_right, ticks, longest_wait, taken, tuple(words[:32]), tuple(words[32:]))
