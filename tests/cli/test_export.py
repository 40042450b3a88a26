"""pqcore export: what it refuses, and the folder that it writes."""

import re
import shutil
import subprocess

import pytest
from amaranth.hdl import Fragment
from support import ROOT, assert_refused, cli

from pqcore import Config
from pqcore.hosted.interfaces import INTERFACES, coprocessor

HAMMING = (ROOT / "examples/hamming.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("interface", "preset", "words"),
    [
        ("cvxif", "pqvalue", ["pq.ct_btrfly_dil", "two results", "pqvalue1, horcrux, small."]),
        ("cvxif-0.2", "nttcop", ["ntt.addr, ntt.start", "memory port", "horcrux"]),
        ("pcpi", "horcrux", ["rol32_h", "bcop32", "three sources", ": pqvalue1, small."]),
        ("pcpi", "rv32im", ["nothing to export", "small"]),
    ],
)
def test_what_an_interface_cannot_carry(interface, preset, words, tmp_path):
    result = cli("export", "--interface", interface, "--config", preset, "--out", tmp_path / "x")
    assert_refused(result, *words)
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("interface", "new", "words"),
    [
        ("pcpi", "opcode=0x0B, funct3=0, funct7=3", "same encoding as maskirq"),
        ("cvxif", "opcode=0x2B, funct3=7, funct7=1", "same encoding as pq.wait"),
        ("cvxif", 'opcode=0x7B, funct3=0, funct7=0, writes=["rs1"]', "a result in rs1"),
        ("cvxif-0.2", 'opcode=0x7B, funct3=0, funct7=0, reads=["rd", "rs1"]', "rd as a source"),
        ("cvxif", 'opcode=0x43, funct3=0, funct7=0, reads=["rd", "rs1"]', "the host gives rs3"),
    ],
)
def test_an_instruction_of_the_users(interface, new, words, write, tmp_path):
    text, count = re.subn(r"opcode=\w+,\s*funct3=\w+,\s*funct7=\w+", new, HAMMING)
    assert count == 1
    arguments = ["--config", "rv32im", "--extension", write("mine.py", text), "--out", tmp_path]
    assert_refused(cli("export", "--interface", interface, *arguments), "hamming", words)


def test_pcpi_has_no_id_width(tmp_path):
    assert_refused(cli("export", "--interface=pcpi", "--id-width=4", "--out", tmp_path), "no ids")


@pytest.mark.parametrize("interface", INTERFACES)
def test_the_manual_has_every_port(interface):
    manual = (ROOT / "docs/export.md").read_text(encoding="utf-8")
    component = coprocessor(Config.preset("small"), INTERFACES[interface])
    Fragment.get(component, None)  # or Amaranth warns that it is unused
    assert [name for name in component.signature.members if f"`{name}`" not in manual] == []


@pytest.mark.slow
@pytest.mark.parametrize("interface", ["cvxif", "pcpi"])
def test_the_folder(interface, tmp_path):
    """A user's extension is in it, other tools take it, and the library needs none of our CSRs."""

    def tool(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)

    arguments = ["export", "--interface", interface, "--config", "small", "--out", tmp_path]
    arguments += ["--extension", ROOT / "examples/accumulator.py"]
    assert cli(*arguments).returncode == 0
    assert "acc_take" in (tmp_path / "pqcore_isa.h").read_text(encoding="utf-8")
    tool("verilator", "--lint-only", "pqcore_coprocessor.v")
    tool("iverilog", "-g2001", "pqcore_coprocessor.v")
    tool("make", "-f", "pqcore.mk", "PQCORE_CFLAGS=-O2 -ffreestanding -Wall -Wextra -Werror")
    code = tool("riscv64-unknown-elf-objdump", "-d", "pqcore-build/libpqcore.a").stdout
    csrs = {x for line in re.findall(r"\tcsr.*", code) for x in re.findall(r"m\w+|0x\w+", line)}
    assert csrs == ({"mstatus"} if interface == "cvxif" else set())

    if interface == "pcpi":
        manual = (ROOT / "docs/export.md").read_text(encoding="utf-8")
        shutil.copy(ROOT / "firmware/include/pqcore/hooks.h", tmp_path / "your_hooks.h")
        recipes = re.findall(r"```make\n(.*)\n", manual)
        for recipe, csr in zip(recipes, ("mstatus", "mip"), strict=True):
            (tmp_path / "Makefile").write_text(f"{recipe}\ninclude pqcore.mk\n", encoding="utf-8")
            tool("make", "-B", built := "pqcore-build/lib/pq_sponge.keccak.S.o")
            assert csr in tool("riscv64-unknown-elf-objdump", "-d", built).stdout

    (tmp_path / "include/pqcore/hooks.h").write_text("mine", encoding="utf-8")
    assert_refused(cli(*arguments), "hooks.h has been edited")
