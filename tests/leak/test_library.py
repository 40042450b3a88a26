"""The library declares what the standards allow to be public, and nothing else depends on a secret."""

from itertools import product
from pathlib import Path

import pytest
from leak.tracking import leaks_in

from pqcore import Config
from pqcore.config import PRESETS
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program
from pqcore.toolchain.library import private_folders

HERE = Path(__file__).parent
FAMILIES = {
    "mlkem": (["mlkem512", "mlkem768", "mlkem1024"], ["-DKEM"]),
    "mldsa": (["mldsa44", "mldsa65", "mldsa87"], ["-DSECRET_AT=200"]),
    "hqc": (["hqc1_v51", "hqc3_v51", "hqc5_v51"], ["-DKEM", "-DSALTED"]),
    "slhdsa": ([f"slhdsa_shake_{n}f" for n in (128, 192, 256)], ["-DSECRET_AT=0"]),
}
WITH_KECCAK = ("small", "mid", "max")
SECRETS_LEFT = 3  # each program ends by branching on so many things that must still be secret


def leaks_of(source, options, config, cc):
    return leaks_in(
        build_program(HERE / source, config, find_compiler(cc), options=options), config
    )


def assert_only_the_planted_leaks(leaks):
    planted = [each for each in leaks if "branch_on_a_secret" in each.call_stack[0]]
    assert [each for each in leaks if each not in planted] == []
    assert sum(each.times for each in planted) == SECRETS_LEFT


def check_scheme(name, config, cc, *more):
    (options,) = (options for family, (_, options) in FAMILIES.items() if name.startswith(family))
    options = [*options, f"-DSET={name}", f"-DSET_IN_CAPITALS={name.upper()}", *more]
    assert_only_the_planted_leaks(leaks_of("schemes.c", options, config, cc))


def sampled(quick, slow, everything):
    def marks(case):
        if case in quick:
            return []
        return [pytest.mark.slow] + ([] if case in slow else [pytest.mark.thorough])

    return [pytest.param(*case, marks=marks(case)) for case in everything]


@pytest.mark.parametrize(
    ("name", "preset", "cc"),
    sampled(
        quick=[("mlkem768", "max", "zig")],
        slow=[
            *product(("mlkem768", "mldsa65", "hqc1_v51", "slhdsa_shake_128f"), ["max"], ["gcc"]),
            ("mldsa44", "small", "zig"),
            ("mlkem512", "rv32im", "gcc"),
            ("mlkem512", "nttcop", "zig"),
            ("mlkem1024", "horcrux", "gcc"),
        ],
        everything=[
            (name, preset, cc)
            for family, (names, _) in FAMILIES.items()
            for name in names
            for preset in (WITH_KECCAK if family == "slhdsa" else PRESETS)
            for cc in ("gcc", "zig")
        ],
    ),
)
def test_a_scheme(name, preset, cc):
    check_scheme(name, Config.preset(preset), cc)


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("cc", ["gcc", "zig"])
@pytest.mark.parametrize("name", ["mlkem768", "mldsa65", "hqc1_v51", "slhdsa_shake_128f"])
def test_a_scheme_with_unaligned_buffers_and_the_small_form(name, cc):
    check_scheme(name, Config.preset("max", mldsa_form="small"), cc, "-DOFFSET=1")


@pytest.mark.slow
@pytest.mark.thorough
def test_a_small_set_of_slhdsa():
    check_scheme("slhdsa_shake_128s", Config.preset("max"), "gcc")


@pytest.mark.parametrize(
    ("name", "preset", "cc"),
    sampled(
        quick=[],
        slow=[("sha2_128", "rv32im", "gcc")],
        everything=[
            (f"{function}_{n}", preset, cc)
            for function in ("shake", "sha2")
            for n in (128, 192, 256)
            for preset in PRESETS
            for cc in ("gcc", "zig")
            if function == "sha2" or preset not in WITH_KECCAK
        ],
    ),
)
def test_slhdsa_in_software_through_its_hash_chain_and_tree_functions(name, preset, cc):
    function, size = name.split("_")
    options = [f"-I{folder}" for folder in private_folders()]
    options += [f"-DN={int(size) // 8}", f"-DWITH_SHA2={int(function == 'sha2')}"]
    assert_only_the_planted_leaks(leaks_of("tiny_slhdsa.c", options, Config.preset(preset), cc))
