"""The worked example of docs/secure_boot.md."""

import re
import shutil
import subprocess
import sys
from random import Random

import pytest
from support import ROOT

from pqcore import Config, Machine
from pqcore.fpga.board import load_board
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program
from pqcore.toolchain.stack import deepest_library_call

pytestmark = pytest.mark.slow

CONFIG = load_board("icebreaker").fit(Config.preset("small"))


def sign(folder, *arguments):
    command = [sys.executable, folder / "sign.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples/secure_boot", tmp_path, dirs_exist_ok=True)
    assert sign(tmp_path, "key").returncode == 0
    return tmp_path


def signed(folder, size):
    (folder / "image").write_bytes(Random(1).randbytes(size))
    assert sign(folder, "image", folder / "image").returncode == 0
    return (folder / "image.signed").read_bytes()


def boot(folder, stream, cc="gcc"):
    return Machine(CONFIG, engine="compiled", cc=cc).run(folder / "boot.c", input=stream)


def test_it_accepts_the_image_and_nothing_else(folder, cc):
    stream = signed(folder, 5000)
    assert boot(folder, stream, cc).output.startswith("accepted 5000 bytes")
    flipped = (
        stream[:at] + bytes([stream[at] ^ 8]) + stream[at + 1 :] for at in (0, 3, 4999, 6000)
    )
    for damaged in (*flipped, stream[:-1], b""):
        result = boot(folder, damaged, cc)
        assert result.exit_code == 1 and result.output.startswith("refused")


def test_no_key_is_ever_overwritten(folder):
    key = (folder / "signing_key.pem").read_bytes()
    assert "exists" in sign(folder, "key").stderr
    (folder / "public_key.h").unlink()
    assert "exists" in sign(folder, "key").stderr
    assert (folder / "signing_key.pem").read_bytes() == key


def test_the_documented_figures(folder):
    image = build_program(folder / "boot.c", CONFIG, find_compiler("gcc"))
    hashing, verifying = re.findall(r"\d+", boot(folder, signed(folder, 1 << 17)).output)[1:]
    measured = {
        "Code": image.read_only[0].size / 1024,
        "Constants": (image.extent.end - CONFIG.code.end) / 1024,
        "Stack": deepest_library_call(image, CONFIG).needs / 1024,
        "Hashing": int(hashing) / 1000,
        "Verifying": int(verifying) / 1000,
    }
    page = (ROOT / "docs/secure_boot.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\w+)[^|]*\| ([\d.]+) ", page, re.MULTILINE)
    assert {name: float(x) for name, x in rows} == pytest.approx(measured, rel=0.03)
