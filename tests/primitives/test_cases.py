"""The cases of the contracts reach the library's sizes, and the samplers' rare paths."""

import hashlib
import re

import pytest
from support import ROOT

from pqcore import Config
from pqcore.primitives.cases import breach
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.primitives.hqc.contracts import BLOCKS, WEIGHTS
from pqcore.primitives.mldsa.contracts import NIBBLES_OVERRUN, RARE_SEEDS
from pqcore.primitives.mldsa.two_in_one import SHIFTS
from pqcore.primitives.mlkem.contracts import RARE_INDICES, SAMPLE_SLACK
from pqcore.reference import MLDSA, MLKEM

PLAIN = Config.preset("rv32im")


def calls(name, monkeypatch):
    """The arguments of every call that tests this primitive."""
    seen = []
    monkeypatch.setattr("pqcore.primitives.cases._Trial._compare", lambda *_: None)
    monkeypatch.setattr("pqcore.primitives.cases._allows", lambda *_: True)
    assert breach(CONTRACTS[name], PLAIN, seen.append) is None
    return seen


def words(data):
    return [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)]


WRONG_DIFFERENCES = {
    "a length of one byte": lambda a, b, n: a[: n % 256] != b[: n % 256],
    "whole groups of 64": lambda a, b, n: a[: max(n & ~63, 32)] != b[: max(n & ~63, 32)],
    "no first word": lambda a, b, n: a[4:] != b[4:],
    "no last byte": lambda a, b, n: a[:-1] != b[:-1],
    "no word 70": lambda a, b, n: a[:280] + a[284:] != b[:280] + b[284:],
    "a sum": lambda a, b, n: (sum(words(a)) - sum(words(b))) % 2**32 != 0,
}


@pytest.mark.parametrize("fault", WRONG_DIFFERENCES)
def test_a_comparison_must_see_every_word_at_every_length(fault):
    contract = CONTRACTS["mlkem_difference"]
    assert breach(contract, PLAIN, lambda x: x[0] != x[1]) is None
    assert "bytes is" in breach(contract, PLAIN, lambda x: WRONG_DIFFERENCES[fault](*x))


def test_hqc_is_tested_at_the_sizes_of_its_parameter_sets(monkeypatch):
    text = "".join(path.read_text() for path in sorted(ROOT.glob("firmware/lib/hqc/hqc?_*.c")))
    assert tuple(-(-int(n) // 384) for n in re.findall(r"\bN = (\d+)", text)) == BLOCKS
    assert tuple(map(int, re.findall(r"_WEIGHT = (\d+)", text))) == WEIGHTS
    for name in ("hqc_flip_bits", "hqc_add_entries"):
        _, blocks, _, weights, _ = zip(*calls(name, monkeypatch), strict=True)
        assert {*blocks} >= {*BLOCKS} and {*weights} >= {*WEIGHTS}
    assert {each[3] for each in calls("hqc_multiply", monkeypatch)} >= {2, 3, BLOCKS[0]}


def test_the_hashes_get_every_rate_and_a_whole_chain(monkeypatch):
    assert {each[-1] for each in calls("pq_sponge", monkeypatch)} == {128, 256, 512}
    ends = {(n, end) for *_, n, _, end, _ in calls("slhdsa_hash", monkeypatch)}
    assert ends >= {(n, end) for n in (16, 24, 32) for end in (0, 15)}


def candidates(seed, index, bits, spacing):
    """As far as the 256th that is kept."""
    q = MLKEM.q if bits == 12 else MLDSA.q
    stream = hashlib.shake_128(seed + index.to_bytes(2, "little")).digest(1000)
    number = int.from_bytes(stream, "little")
    found = [(number >> at) % (1 << bits) for at in range(0, 8000, spacing)]
    return found[: [at for at, x in enumerate(found) if x < q][255] + 1]


def test_the_rare_indices_of_mlkem_are_as_described(monkeypatch):
    exact, over, longest, near = (candidates(bytes(32), x, 12, 12) for x in RARE_INDICES.values())
    assert [len(each) - 3 * 112 for each in (exact, over, longest)] == [0, 1, 16]
    assert {MLKEM.q - 1, MLKEM.q} <= {*near}
    tried = {(seed, index) for _, seed, index in calls("mlkem_sample_ntt", monkeypatch)}
    assert tried >= {(bytes(32), each) for each in RARE_INDICES.values()}


def test_the_rare_seeds_of_mldsa_are_as_described(monkeypatch):
    inputs = [(bytes([byte] * 32), index) for byte, index in RARE_SEEDS.values()]
    *streams, at_q, below_q = (candidates(*each, 23, 24) for each in inputs)
    first, edge, last, two = ([n for n, x in enumerate(each) if x >= MLDSA.q] for each in streams)
    assert 0 in first and 55 in edge and last == [255] and any(n + 1 in two for n in two)
    assert MLDSA.q in at_q and MLDSA.q - 1 in below_q
    assert {tuple(each[1:]) for each in calls("mldsa_sample_uniform", monkeypatch)} >= {*inputs}


@pytest.mark.parametrize("error", [-1, 0, 1])
def test_the_bound_of_the_ball_is_met_from_both_sides(error):
    def sample(arguments):
        out, seed, tau, scale = arguments
        stream, c = hashlib.shake_256(seed).digest(512), [0] * 257
        signs, positions = int.from_bytes(stream[:8], "little"), iter(stream[8:])
        for number, i in enumerate(range(256 - tau, 256)):
            j = next(each for each in positions if each <= i + error)
            c[i] = c[j]
            c[j] = MLDSA.q - scale if signs >> number & 1 else scale
        out[:] = b"".join(each.to_bytes(4, "little") for each in c[:256])

    assert bool(breach(CONTRACTS["mldsa_sample_in_ball"], PLAIN, sample)) == bool(error)


def test_the_ball_is_scaled_as_verification_does(monkeypatch):
    scales = {each[-1] for each in calls("mldsa_sample_in_ball", monkeypatch)}
    assert scales == {1, MLDSA.q - 2**13}


def test_a_short_row_is_multiplied_in_place_as_verification_does(monkeypatch):
    assert any(w is a for w, a, _ in calls("mldsa_dot_short_row_44", monkeypatch))


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("mldsa_primitives.h", f"NIBBLES_OVERRUN = {NIBBLES_OVERRUN} "),
        ("mldsa_primitives.h", "((is_second) ? {1} : {0})".format(*SHIFTS)),
        ("mlkem_primitives.h", f"MLKEM_SAMPLE_SLACK = {SAMPLE_SLACK} "),
    ],
)
def test_the_library_has_the_constants_of_the_contracts(header, text):
    [path] = (ROOT / "firmware").rglob(header)
    assert text in path.read_text(encoding="utf-8")


def test_nibbles_go_on_from_any_place(monkeypatch):
    assert {0, 129, 255} <= {each[-1] for each in calls("mldsa_sample_nibbles", monkeypatch)}
