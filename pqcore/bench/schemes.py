"""The suites of hashes and whole schemes: what each runs, and the oracles that check it."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Any

from dilithium_py import ml_dsa
from kyber_py import ml_kem

from pqcore.bench.hqc_oracle import HQC
from pqcore.bench.meter import Measurement, Measures, check_length
from pqcore.errors import PqcoreError
from pqcore.primitives.choice import chosen
from pqcore.toolchain.progress import log

SLHDSA_SIZES = ("128f", "128s", "192f", "192s", "256f", "256s")
SETS = {  # by suite: what --only chooses from
    "sha3": ("sha3_256", "sha3_512", "shake128", "shake256"),
    "mlkem": ("512", "768", "1024"),
    "mldsa": ("44", "65", "87"),
    "slhdsa": (*SLHDSA_SIZES, *(f"sha2_{each}" for each in SLHDSA_SIZES)),
    "hqc": tuple(HQC),
    "schemes": ("768", "65"),
}
USUAL_SETS = SETS | {"slhdsa": ("128f",)}
MESSAGES, FEW_MESSAGES = 100, 3
MESSAGE_BYTES = 32

_ONCE_A_ROUND = "mldsa_sample_in_ball"
_CYCLES_A_STEP_OF_A_CHAIN = 34
_CYCLES_A_BLOCK_OF_SHA256 = 3000
_HASH_LENGTHS = {  # bytes in and out
    "sha3_256": [(32, 32), (4096, 32)],
    "sha3_512": [(64, 64)],
    "shake128": [(32, 4096)],
    "shake256": [(32, 128)],
}


@dataclass(frozen=True)
class Row:
    name: str  # of the function
    label: str
    runs: Sequence[Measurement]
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def cycles(self) -> int:
        return round(mean(run.cycles for run in self.runs))


def _check(meter: Measures, name: str, right: bool) -> None:
    if not right and name not in meter.skipped:
        raise PqcoreError(
            f"{name} gave a wrong result on {meter.config.name}, so no cycles are reported. Check "
            "any instruction or primitive that you changed."
        )


def _measure(
    meter: Measures, name: str, expected: Sequence[bytes], *inputs: bytes | int, estimate: int = 0
) -> Measurement:
    """For a function whose outputs come first, and which returns 0."""
    outputs = [bytearray(len(each)) for each in expected]
    result = meter(name, *outputs, *inputs, estimate=estimate)
    _check(meter, name, result.value == 0 and outputs == list(expected))
    return result


def _message(number: int) -> bytes:
    return random.Random(number).randbytes(MESSAGE_BYTES)


def sha3(meter: Measures, function: str) -> Iterator[Row]:
    for given, wanted in _HASH_LENGTHS[function]:
        message, out = random.Random(given).randbytes(given), bytearray(wanted)
        oracle: Any = hashlib.new(function.replace("shake", "shake_"), message)
        length = [wanted] if function.startswith("shake") else []
        result = meter(function, out, *length, message, given)
        _check(meter, function, out == oracle.digest(*length))
        label = f"{function}, {given:,} bytes in, {wanted:,} out"
        yield Row(function, label, [result], {"bytes_in": given, "bytes_out": wanted})


def mlkem(meter: Measures, level: str) -> Iterator[Row]:
    log.info("Running ML-KEM-%s on %s", level, meter.config.name)
    oracle, generator = getattr(ml_kem, f"ML_KEM_{level}"), random.Random(int(level))
    seed, message = generator.randbytes(64), generator.randbytes(32)
    ek, dk = oracle.key_derive(seed)
    key, ciphertext = oracle._encaps_internal(ek, message)
    for operation, outputs, inputs in (
        ("keygen", (ek, dk), (seed,)),
        ("encaps", (ciphertext, key), (ek, message)),
        ("decaps", (key,), (ciphertext, dk)),
    ):
        name = f"mlkem{level}_{operation}"
        yield Row(name, f"ML-KEM-{level} {operation}", [_measure(meter, name, outputs, *inputs)])


class Signer:
    """One ML-DSA key, and a fixed series of messages that it signs deterministically."""

    def __init__(self, level: str) -> None:
        self._level, self._oracle = level, getattr(ml_dsa, f"ML_DSA_{level}")
        self._seed = random.Random(int(level)).randbytes(32)
        self._pk, self._sk = self._oracle.key_derive(self._seed)

    def rows(self, meter: Measures, messages: Sequence[int]) -> Iterator[Row]:
        name, label = f"mldsa{self._level}_", f"ML-DSA-{self._level} "
        log.info("Running %son %s", label, meter.config.name)
        form = {"form": meter.config.chosen_mldsa_forms[self._level]}
        keys = _measure(meter, f"{name}keygen", (self._pk, self._sk), self._seed)
        yield Row(f"{name}keygen", f"{label}keygen", [keys], form)

        runs = [self.sign(meter, number) for number in messages]
        details: dict[str, float] = {"messages": len(runs)}
        if runs[0].calls:
            details["rounds"] = round(mean(map(rounds, runs)), 2)
        yield Row(f"{name}sign", f"{label}sign", runs, details | form)

        message, signature = self._signed(messages[0])
        arguments = (signature, len(signature), message, len(message), 0, 0, self._pk)
        verified = _measure(meter, f"{name}verify", (), *arguments)
        yield Row(f"{name}verify", f"{label}verify", [verified], form)
        forged = meter(f"{name}verify", *arguments[:2], message[::-1], *arguments[3:])
        _check(meter, f"{name}verify", forged.value != 0)

    def sign(self, meter: Measures, number: int) -> Measurement:
        message, signature = self._signed(number)
        arguments = (message, len(message), 0, 0, self._sk, 0)
        return _measure(meter, f"mldsa{self._level}_sign", (signature,), *arguments)

    def _signed(self, number: int) -> tuple[bytes, bytes]:
        message = _message(number)
        return message, self._oracle.sign(self._sk, message, deterministic=True)


def rounds(signing: Measurement) -> int:
    return signing.calls[_ONCE_A_ROUND]


def mldsa(meter: Measures, level: str, messages: int | None = None) -> Iterator[Row]:
    """A hundred signatures take minutes in software, so by default only the headline has them."""
    usual = MESSAGES if chosen(meter.config, "pq_sponge") and level == "65" else FEW_MESSAGES
    return Signer(level).rows(meter, range(messages or usual))


def schemes(meter: Measures, level: str, messages: int | None = None) -> Iterator[Row]:
    """The two that most people want, in one table."""
    if level in SETS["mlkem"]:
        return mlkem(meter, level)
    return mldsa(meter, level, messages or FEW_MESSAGES)


def slhdsa(meter: Measures, level: str, messages: int | None = None) -> Iterator[Row]:
    """Without the Keccak unit a signature takes over a billion cycles, so it must be asked for."""
    # The package behind this oracle is under the LGPL, so nothing else may load it.
    from pqcore.bench.slhdsa_oracle import SlhDsa

    oracle = SlhDsa(level)
    family, size = oracle.full_name.split("_")
    name, label = f"slhdsa_{oracle.full_name}_", f"SLH-DSA-{family.upper()}-{size} "
    has_unit = family == "shake" and chosen(meter.config, "slhdsa_hash") is not None
    count = messages or int(has_unit)
    if family == "sha2":
        one_hash = _CYCLES_A_BLOCK_OF_SHA256
    elif chosen(meter.config, "slhdsa_wots"):  # a unit walks whole chains
        one_hash = _CYCLES_A_STEP_OF_A_CHAIN
    else:
        one_hash = meter("sha3_256", bytearray(32), bytes(32), 32).cycles
    estimates = {operation: one_hash * n for operation, n in oracle.hashes().items()}
    for operation in ("keygen", "sign") if count else ("keygen",):
        check_length(label + operation, meter.config, estimates[operation])

    def row(operation: str, *calls: tuple[Sequence[bytes], Sequence[bytes | int]]) -> Row:
        runs = [
            _measure(meter, name + operation, outputs, *inputs, estimate=estimates[operation])
            for outputs, inputs in calls
        ]
        return Row(name + operation, label + operation, runs)

    seed = random.Random(level).randbytes(3 * oracle.n)
    pk, sk = oracle.keygen(seed)
    yield row("keygen", ((pk, sk), [seed]))
    signed = [(m, oracle.sign(sk, m)) for m in map(_message, range(count or 1))]
    if count:
        yield row("sign", *(([sig], [m, len(m), 0, 0, sk, 0]) for m, sig in signed))
    m, sig = signed[0]
    yield row("verify", ((), [sig, len(sig), m, len(m), 0, 0, pk]))


def hqc(meter: Measures, level: str) -> Iterator[Row]:
    log.info("Running HQC-%s on %s", level, meter.config.name)
    oracle, draw = HQC[level], random.Random(level).randbytes
    seed, message, salt = draw(32), draw(oracle.message_bytes), draw(16)
    ek = oracle.keygen(seed)
    ciphertext, key = oracle.encaps(ek, message, salt)
    estimate = 0
    for operation, outputs, inputs in (
        ("keygen", (ek, seed), (seed,)),
        ("encaps", (ciphertext, key), (ek, message, salt)),
        ("decaps", (key,), (ciphertext, seed)),
    ):
        name = f"hqc{level}_v51_{operation}"
        result = _measure(meter, name, outputs, *inputs, estimate=estimate)
        estimate = 2 * result.cycles  # each has twice the multiplications of the last
        yield Row(name, f"HQC-{level} {operation}", [result])
