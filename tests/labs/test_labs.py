"""The six labs: starters, solutions, wrong answers and handouts."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ELSEWHERE, ROOT, slow_unless

from pqcore import resources
from pqcore.labs import catalogue
from pqcore.labs.marking import mark
from pqcore.toolchain.outputs import copy_into

NAMES = [lab.name for lab in catalogue.shipped().values()]


def handed_out(name, folder):
    copy_into(folder, catalogue.find(name).files)
    return folder


def solved(name, folder):
    solution = ROOT / "solutions" / catalogue.find(name).folder.name
    return shutil.copytree(solution, handed_out(name, folder), dirs_exist_ok=True)


def hints(folder):
    marked = mark(folder, lab=None, seed=1)
    assert not marked.error
    return {check.name: check.hint for check in marked.checks if not check.passed}


@pytest.mark.parametrize("name", slow_unless(["arithmetic", "ntt"], NAMES))
def test_the_starter_fails_every_check_with_a_hint(name, tmp_path):
    failures = hints(handed_out(name, tmp_path))
    assert list(failures) == list(catalogue.find(name).checks.marks)
    for hint in failures.values():
        assert hint and not re.search("Error|Stopped|could not", hint)


@pytest.mark.parametrize("name", slow_unless(["arithmetic", "ntt"], NAMES))
def test_the_solution_passes(name, tmp_path):
    assert hints(solved(name, tmp_path)) == {}


def test_no_solution_ships():
    folders = resources.PACKAGE, resources.LABS, resources.EXAMPLES, resources.FIRMWARE
    shipped = {path.read_bytes() for x in folders for path in x.rglob("*") if path.is_file()}
    assert (ROOT / "labs/2-ntt/ntt.S").read_bytes() in shipped
    for path in ROOT.glob("solutions/*/*.*"):
        assert path.read_bytes() not in shipped, path


SELECT_BY_ADDRESS = """uint32_t both[2] = {message, key->z};
    return hash(((volatile uint32_t *)both)[mask_if_different(c, &again) & 1], c);"""
NTT_CHECKS = catalogue.find("ntt").checks.marks

# The lab, its file, a change to the solution, and every check that must then fail.
MISTAKES = {
    "divider": ("arithmetic", "arithmetic.py", "Mux(total >= self.q, total - self.q, total)", "total % self.q", {"add": "divider", "cooley_tukey": "divider", "gentleman_sande": "divider"}),
    "rough": ("arithmetic", "arithmetic.py", "shift = len(self.x)", "shift = len(self.x) - 2", {"barrett": "with x = "}),
    "slow": ("ntt", "ntt.S", "bne a0, a6, 2b", "nop; nop; nop; bne a0, a6, 2b", {"third_budget": "3,011 cycles of 3,000"}),
    "one_pass": ("ntt", "ntt.S", "pass 4, 4", "", dict.fromkeys(NTT_CHECKS, "right up to layer 3")),
    "one_block": ("ntt", "ntt.S", "addi a7, a0, 1024", "addi a7, a0, 1024 - 16 * \\first", dict.fromkeys(NTT_CHECKS, "butterflies of 1,024")),
    "twiddle": ("ntt", "ntt.S", "28(a5)", "24(a5)", dict.fromkeys(NTT_CHECKS, "their twiddles")),
    "address": ("timing", "decapsulate.c", "return hash(message ^ ((message ^ key->z) & mask_if_different(c, &again)), c);", SELECT_BY_ADDRESS, {"same_addresses": "at decapsulate.c:"}),
    "last_only": ("timing", "decapsulate.c", "difference |=", "difference =", dict.fromkeys(["same_cycles", "same_branches", "same_addresses"], "1 added to u[0]")),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_found(mistake, tmp_path):
    name, file, right, wrong, expected = MISTAKES[mistake]
    path = solved(name, tmp_path) / file
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    failures = hints(tmp_path)
    if mistake != "rough":  # which the butterflies' inputs may or may not show
        assert failures.keys() == expected.keys()
    for check, words in expected.items():
        assert words in failures[check]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_handouts_commands(name, tmp_path):
    text = (solved(name, tmp_path) / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (.*)", text, re.M) == ["Goal", "Background", "Steps", "Questions"]
    blocks = re.findall(r"```sh\n(.*?)\n *```", text, re.DOTALL)
    for line in "\n".join(blocks).splitlines():
        if not ELSEWHERE.search(line) and "lab check" not in line:
            words = shlex.split(line)
            command = [sys.executable, *(words[1:] if words[0] == "python" else ["-m", *words])]
            result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert result.returncode == 0, result.stderr
