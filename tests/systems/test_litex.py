"""pqcore as a LiteX CPU."""

import hashlib
import os
import re
import shlex
import subprocess
import sys
import sysconfig

import pytest
from dilithium_py.ml_dsa import ML_DSA_65
from kyber_py.ml_kem import ML_KEM_768
from support import ROOT, assert_refused, cli

from results.figures import bench
from results.systems import litex

slow, thorough = pytest.mark.slow, pytest.mark.thorough


def litex_sim(*arguments, cwd):
    command = [sys.executable, "-m", "litex.tools.litex_sim", "--cpu-type", "pqcore_cpu"]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    options = {"cwd": cwd, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    return subprocess.run([*command, "--no-compile", *arguments], **options)


def test_without_litex_it_says_how_to_install_it(tmp_path):
    hiding = "import sys; sys.modules['litex'] = None; from pqcore.cli import main; main()"
    command = [sys.executable, "-c", hiding, "litex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert_refused(result, 'pip install "pqcore[litex]"')
    assert not [*tmp_path.iterdir()]


def test_the_manual_has_the_commands_that_are_tested():
    manual = (ROOT / "docs/litex.md").read_text(encoding="utf-8")
    for command in litex.commands("max", litex.MAIN_RAM):
        assert shlex.join(command) in manual


@slow
def test_the_bios_boots_and_the_demo_runs_under_interrupts(tmp_path):
    output = litex.run_demo(tmp_path, "max")
    assert "BIOS CRC passed" in output and "pqcore (max)" in output
    # Too many would mean that the bus had waited for its timeout.
    assert 10 < int(re.search(r"after (\d+) timer interrupts", output)[1]) < 30

    seed = hashlib.shake_256(b"demo").digest(96)
    key, _ = ML_KEM_768._encaps_internal(ML_KEM_768.key_derive(seed[:64])[0], seed[64:])
    signature = ML_DSA_65.sign(ML_DSA_65.key_derive(seed[:32])[1], key, deterministic=True)
    assert key.hex() in output and hashlib.sha3_256(signature).hexdigest() in output

    cycles, own = litex.cycles_in(output), bench("mlkem.768.max")
    assert sum(cycles[row["name"]] for row in own) <= 1.15 * sum(row["cycles"] for row in own)


@slow
@thorough
def test_a_stack_overflow_is_reported(tmp_path):
    """This RAM holds the demo, but not the stack for signing in the fast form."""
    (tmp_path / "fast.toml").write_text('base = "max"\nmldsa_form = "fast"\n', encoding="utf-8")
    output = litex.run_demo(tmp_path, "fast", ["--integrated-main-ram-size", "0x20000"])
    assert "mlkem768_decaps" in output and "pqcore: stack overflow" in output


@slow
def test_variants_and_bad_options(tmp_path, write):
    assert cli("litex", "--config", "rv32im", cwd=tmp_path).returncode == 0
    write("mine.toml", b'\xef\xbb\xbfbase = "rv32im"\r\nextensions = ["zbkc"]\r\n')
    write("wrong.toml", 'extensions = ["zbkd"]')

    for options, expected in (
        ([], ['"rv32im"', "4K of instruction cache, 8K of local memory at 0x01000000"]),
        (["--cpu-variant=mine", "--pqcore-icache=0"], ["RV32IM + zbkc", "no instruction cache"]),
    ):
        result = litex_sim(*options, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        verilog = (tmp_path / "build/sim/pqcore_core/pqcore.v").read_text(encoding="utf-8")
        assert all(each in verilog for each in expected)

    for option, words in (
        ("--cpu-variant=wrong", "unknown extension 'zbkd'"),
        ("--pqcore-icache=3K", "power of two"),
        ("--integrated-main-ram-size=0x18000", "--integrated-main-ram-size sets that size"),
    ):
        result = litex_sim(option, cwd=tmp_path)
        assert result.returncode and words in result.stderr and "Traceback" not in result.stderr

    write("pqcore_cpu/demo/main.c", "mine")
    assert_refused(cli("litex", cwd=tmp_path), "main.c has been edited")
