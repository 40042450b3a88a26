"""pqcore generate: the folder that it writes, and that folder at work in another SoC."""

import json
import re
import shutil
import subprocess

import pytest
from support import ROOT, assert_refused, cli

from pqcore.errors import PqcoreError
from pqcore.reference import MLDSA, MLKEM
from pqcore.toolchain import yowasp
from pqcore.toolchain.core_verilog import port_table
from pqcore.toolchain.makefile import makefile
from pqcore.toolchain.output_folder import MANIFEST, update_folder


def generate(folder, *arguments):
    result = cli("generate", "--out", folder, *arguments)
    assert result.returncode == 0, result.stderr


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def tool(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.slow
def test_the_files_and_the_ports(tmp_path):
    generate(tmp_path / "my core", "--reset-address", "0x2000_0100", "--set", "name=a */ b \\")
    files = contents(tmp_path / "my core")
    assert {name for name in files if not name.startswith(("lib/", "include/pqcore/"))} == {
        *("pqcore.v", "pqcore_isa.h", "pqcore_isa.inc", "isa.md", "pqcore.mk", MANIFEST)
    }
    assert {"lib/mlkem_ntt.S", "include/pqcore/ntt.h"} <= files.keys()
    assert not any(str(path) in text for text in files.values() for path in (ROOT, tmp_path))

    verilog = files["pqcore.v"]
    top, *parts = re.findall(r"^module (\S+)\(", verilog, re.MULTILINE)
    assert top == "pqcore" and all(re.fullmatch(r"pqcore_\w+", each) for each in parts)
    assert {"pqcore_icache", "pqcore_core_regfile", "pqcore_core_units_2_pqvalue"} <= {*parts}
    assert r'config "a */ b \\"' in verilog and "0x20000100" in verilog
    of_top = verilog.partition("endmodule")[0]
    declared = re.findall(r"^  (in|out)put (?:\[(\d+):0\] )?(\w+);", of_top, re.MULTILINE)
    assert {(name, way, int(top or 0) + 1) for way, top, name in declared} == {
        (name.replace("*", bus), way, width)
        for name, way, width, _ in port_table()
        for bus in ("ibus", "dbus")
    }


def test_the_manual_has_every_port():
    manual = (ROOT / "docs/integration.md").read_text(encoding="utf-8")
    for name, way, width, meaning in port_table():
        assert f"| `{name}` | {way} | {width} | {meaning} |" in manual


@pytest.mark.parametrize("address", ["0x1002", "0x100000000", "-4", "start"])
def test_a_bad_reset_address(address, tmp_path):
    result = cli("generate", "--out", tmp_path / "core", "--reset-address", address)
    assert_refused(result, "reset", address.lstrip("-"))
    assert not (tmp_path / "core").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--tcm 64K --tcm-address 0x80008000", ["aligned", "such as 0x80000000"]),
        ("--tcm 64K --tcm-address 0x100000000", ["32-bit", "such as 0xffff0000"]),
        ("--tcm 64K --tcm-address high", ["--tcm-address takes a number"]),
        ("--tcm 96K", ["local memory", "power of two", "such as 128K"]),
        ("--tcm 8M", ["to 4M"]),
        ("--tcm -4", ["local memory", "'-4'"]),
        ("--tcm-address 0", ["Add --tcm"]),
        ("--tcm-port", ["Add --tcm"]),
        ("--icache 3000", ["instruction cache", "such as 4K"]),
        ("--icache 4", ["from 64"]),
    ],
)
def test_a_bad_memory(arguments, words, tmp_path):
    assert_refused(cli("generate", "--out", tmp_path / "core", *arguments.split()), *words)
    assert not (tmp_path / "core").exists()


def test_a_name_that_make_would_misread():
    with pytest.raises(PqcoreError, match=r"my \$file\.c"):
        makefile(["lib/my $file.c"])


def test_writing_again_replaces_and_deletes_only_our_files(tmp_path, write):
    update_folder(tmp_path, {"same": "1", "changed": "2", "lib/stale": "3", "deleted": "4"})
    write("lib/mine", "5")
    (tmp_path / "deleted").unlink()
    written = (tmp_path / "same").stat().st_mtime_ns
    update_folder(tmp_path, {"same": "1", "changed": "6"})
    files = contents(tmp_path)
    del files[MANIFEST]
    assert files == {"same": "1", "changed": "6", "lib/mine": "5"}
    assert (tmp_path / "same").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("kept", "mine", "kept has been edited"),
        ("stale", "mine", "stale has been edited"),
        ("new", "mine", "new was not written by pqcore"),
        ("new/inside", "mine", "new was not written by pqcore"),
        ("lib", "mine", "lib is not a folder"),
        (MANIFEST, "[1]", "not the list of files"),
        (MANIFEST, json.dumps({"sha256": {"../outside": "0"}}), "not the list of files"),
    ],
)
def test_a_users_file_stops_everything(name, text, message, tmp_path, write):
    update_folder(tmp_path, {"first": "1", "kept": "1", "stale": "1"})
    write(name, text)
    before = contents(tmp_path)
    with pytest.raises(PqcoreError, match=message):
        update_folder(tmp_path, {"first": "2", "kept": "2", "new": "2", "lib/new": "2"})
    assert contents(tmp_path) == before


@pytest.fixture(scope="module")
def other_soc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("integration")
    generate(folder / "core", "--reset-address", "0x20000000")
    soc = shutil.copytree(ROOT / "tests/cli/other_soc", folder / "soc")
    tool("make", cwd=soc)
    return soc


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [["verilator/Vsoc"], ["vvp", "-n", "soc.vvp"]], ids=["verilator", "icarus"]
)
def test_ntts_faults_and_interrupts_in_another_soc(command, other_soc):
    tool("make", command[-1], cwd=other_soc)
    output = tool(*command, cwd=other_soc)
    assert "stuck" not in output
    values = [int(value) for value in re.findall(r"^= (.*)", output, re.MULTILINE)]
    faults, interrupts, ticks, results = values[:6], values[6:8], values[8], values[9:]
    assert faults == [5, 0x5000_0000, 7, 0x5000_0001, 1, 0x5000_0000]  # mcause and mtval
    assert interrupts == [1 << 31 | 3, 1 << 31 | 11]
    assert ticks > 5
    assert results == [
        *MLDSA.ntt([i * i * 1234567 for i in range(256)]),
        *MLKEM.ntt([i * 1234 for i in range(256)]),
    ]


@pytest.mark.thorough
@pytest.mark.slow
def test_it_synthesises(other_soc):
    script = "read_verilog pqcore.v; synth_ecp5 -top pqcore; check -assert; select -assert-min 1 t:MULT18X18D"
    yowasp.run("yosys", ["-q", "-p", script], other_soc.parent / "core")


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize("preset", ["rv32im", "btf"])
def test_local_memory_is_block_ram_once_over_and_a_file_fills_it(preset, tmp_path):
    generate(tmp_path, "--config", preset, "--tcm", "32K", "--tcm-port")
    (tmp_path / "words.hex").write_text("ffffffff\n" * 8, encoding="utf-8")
    script = 'read_verilog pqcore.v; chparam -set TCM_FILE "words.hex" pqcore_tcm; '
    script += "synth_ecp5 -top pqcore_tcm -json ram.json; select -assert-count 16 t:DP16KD"
    yowasp.run("yosys", ["-q", "-p", script], tmp_path)
    cells = json.loads((tmp_path / "ram.json").read_bytes())["modules"]["pqcore_tcm"]["cells"]
    values = (
        x for cell in cells.values() for key, x in cell["parameters"].items() if "INITV" in key
    )
    assert "".join(values).count("1") == 8 * 32


@pytest.mark.slow
def test_the_library_follows_the_config(tmp_path):
    def symbols(*arguments):
        generate(tmp_path, *arguments)
        tool("verilator", "--lint-only", "pqcore.v", cwd=tmp_path)
        tool("make", "-f", "pqcore.mk", cwd=tmp_path)
        return tool("riscv64-unknown-elf-nm", "pqcore-build/libpqcore.a", cwd=tmp_path)

    extensions = [f"--extension={ROOT}/examples/{name}.py" for name in ("q12289", "accumulator")]
    first, second = symbols(*extensions), symbols("--config", "rv32im")
    assert "falcon_ntt" in first
    assert "falcon_ntt" not in second and "mlkem_ntt" in second
    for listed in (first, second):
        needed, defined = ({*re.findall(rf" [{kinds}] (\w+)", listed)} for kinds in ("U", "TWR"))
        assert needed - defined <= {"memcpy", "memset", "pq_randombytes"}
        # So a program that draws no randomness links without a generator.
        members = [each for each in listed.split("\n\n") if "U pq_randombytes" in each]
        defined_there = re.findall(r" [TW] (\w+)", "".join(members))
        assert defined_there and all(name.endswith("_random") for name in defined_there)
