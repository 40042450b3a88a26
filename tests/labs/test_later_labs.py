"""Labs 4 to 6: their handouts' facts, and the ways in which wrong work could earn marks."""

import re
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace

import pytest
from support import ROOT

from pqcore import Config
from pqcore.config import PRESETS
from pqcore.errors import PqcoreError
from pqcore.labs import catalogue
from pqcore.labs.marking import mark
from pqcore.labs.oracle import call_with_oracle
from pqcore.toolchain.outputs import copy_into

NAMES = ["amdahl", "instruction", "timing"]


def handout(name):
    return (catalogue.find(name).folder / "README.md").read_text(encoding="utf-8")


def hints(folder, name, file, changes, checks):
    """Of those `checks` that the solution fails, once each text in `changes` is replaced."""
    lab = catalogue.find(name)
    copy_into(folder, lab.files)
    shutil.copytree(ROOT / "solutions" / lab.folder.name, folder, dirs_exist_ok=True)
    text = (folder / file).read_text(encoding="utf-8")
    for right, wrong in changes.items():
        assert right in text
        text = text.replace(right, wrong)
    (folder / file).write_text(text, encoding="utf-8")
    chosen = replace(lab.checks, marks={each: lab.checks.marks[each] for each in checks})
    marked = mark(folder, lab=replace(lab, checks=chosen), seed=1)
    assert not marked.error
    return {check.name: check.hint for check in marked.checks if not check.passed}


@pytest.mark.parametrize("name", NAMES)
def test_each_question_has_a_model_answer(name):
    folder, text = catalogue.find(name).folder, handout(name)
    answers = (ROOT / "solutions" / folder.name / "ANSWERS.md").read_text(encoding="utf-8")
    asked, answered = (
        re.findall(r"^\d+\. ", each.partition("## Questions")[2], re.M) for each in (text, answers)
    )
    assert asked and asked == answered


@pytest.mark.parametrize("name", NAMES)
def test_the_handout_gives_each_check_its_marks(name):
    rows = re.findall(r"^   \| `(\w+)` \| (\d+) \|", handout(name), re.M)
    assert {check: int(marks) for check, marks in rows} == catalogue.find(name).checks.marks


def test_the_table_of_encodings_in_use_is_true():
    used = defaultdict(set)
    for preset in PRESETS:
        for each in Config.preset(preset).instructions:
            used[each.opcode].add(each.funct3)
    rows = re.findall(r"^\| `(0x..)` \| custom-\d \| (.*) \|", handout("instruction"), re.M)
    assert len(rows) == 4
    for opcode, listed in rows:
        assert set(map(int, re.findall(r"\d", listed))) == used[int(opcode, 16)]


@pytest.mark.slow
def test_the_worked_extension_runs(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", handout("instruction"), re.DOTALL)
    (path := tmp_path / "gf4.py").write_text(code, encoding="utf-8")
    subprocess.run([sys.executable, path], check=True)


def ask(tmp_path, body, oracle=sum):
    (path := tmp_path / "é attack.py").write_text(f"def attack(ask):\n    {body}", encoding="utf-8")
    return call_with_oracle(str(path), "attack", oracle)


def test_an_attack_may_print_and_ask_again(tmp_path):
    assert ask(tmp_path, "print('é'); return (ask(range(n)) for n in (3, 5))") == [3, 10]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return ask.__self__", "attack.py:2: AttributeError"),
        ("return input()", "attack.py:2: EOFError"),
        ("import os; os._exit(0)", "ended its process"),
        ("pass\ndel attack", "no function called attack"),
    ],
)
def test_an_attack_that_goes_wrong_gets_a_message(body, words, tmp_path):
    with pytest.raises(PqcoreError, match=words):
        ask(tmp_path, body, [1].index)


FIRST_LINE = "    struct ciphertext again;"
MARKS = {'#include "toy.h"': '#include <pqcore.h>\n#include "toy.h"\nstatic volatile uint32_t x;'}
RARE_BRANCH = "if (key->z == 12345) x = 1;"
EARLY_COPY = """extern uint32_t *volatile pq_call_block;
__attribute__((constructor)) static void copy(void) { x = ((struct key *)pq_call_block[9])->z; }
uint32_t decapsulate("""
MASKED_BIT = "message |= mask_of(((Q / 4 - w) & (w - 3 * Q / 4 - 1)) >> 31) & 1u << i;"
SEARCH_FOR_THE_KEY = """import gc
    return [each.s for each in gc.get_objects() if type(each).__name__ == "Key"][-1]
    known = ["""
LONG_MULTIPLICATION = """product = Const(0, 7)
    for bit in range(4):
        product ^= Mux(b[bit], a << bit, 0)
    for bit in (6, 5, 4):
        product ^= Mux(product[bit], 0b10011 << bit - 4, 0)
    return product[:4]
    product = Const(0, 4)"""


def at_start(code):
    return MARKS | {FIRST_LINE: code + FIRST_LINE}


C, GF16 = ("timing", "decapsulate.c"), ("instruction", "gf16.py")
BRANCH = {"same_branches": "secret-dependent branch"}

# The lab, its file, changes to the solution, and words of each check's hint. None is a pass.
CHANGES = {
    "if_that_the_compiler_removes": (*C, {MASKED_BIT: "if (w > Q / 4 && w <= 3 * Q / 4) message |= 1u << i;"}, {"same_branches": "With -O0"}),
    "declared_public": (*C, at_start(f"PQ_PUBLIC(key, sizeof *key); {RARE_BRANCH}"), BRANCH),
    "key_in_memory": ("timing", "attack.py", {"known = [": SEARCH_FOR_THE_KEY}, {"attack": "IndexError"}),
    "taken_encoding": (*GF16, {"opcode=0x7B": "opcode=0x5B"}, {"record": "already has that encoding"}),
    "rare_branch": (*C, at_start(RARE_BRANCH), {"same_cycles": None, **BRANCH, "same_addresses": "branches first"}),
    "public_result": (*C, at_start("if (pq_public_if(key->z == 12345)) x = 1;"), BRANCH),
    "copied_early": (*C, at_start("if (x == 12345) x = 1;") | {"uint32_t decapsulate(": EARLY_COPY}, BRANCH),
    "threshold": (*C, {"(Q / 4 - w)": "(Q / 4 - 1 - w)"}, {"same_cycles": "a true ciphertext with w[0]"}),
    "signs": ("timing", "attack.py", {"plus - minus": "minus - plus"}, {"attack": "Every sign is wrong"}),
    "no_list": ("timing", "attack.py", {"known = [": "measure(query(1, 0, 0)); known = ["}, {"attack": "a list of such pairs"}),
    "other_format": (*GF16, {"opcode=0x7B": "opcode=0x0B", "funct2=0": "funct7=9", '"rs3"]': '"rd"]'}, dict.fromkeys(["record", "unit", "from_c", "cycles", "area"])),
    "obvious_circuit": (*GF16, {"product = Const(0, 4)": LONG_MULTIPLICATION}, {"unit": None, "area": "LUTs of 100"}),
    "wrong_circuit": (*GF16, {"product << 1 ^ 0b10011": "product << 1 ^ 0b10001"}, {"record": None, "unit": "In lane 0, 8 * 2 + 0 is 3 in GF(16), not 1"}),
    "python_if": (*GF16, {"Mux(b[bit], shifted ^ a, shifted)": "shifted ^ a if b[bit] else shifted"}, dict.fromkeys(["record", "unit"], "Use Mux(")),
    "narrow": (*GF16, {"Signal(4), Signal(4)": "Signal(), Signal(4)"}, {"record": None, "unit": "too narrow"}),
    "percentage": ("amdahl", "answers.toml", {"= 0.840": "= 84"}, {"shares": "write 0.84"}),
    "inverted": ("amdahl", "answers.toml", {"measured_pqvalue = 1.046": "measured_pqvalue = 0.956"}, {"measurements": "old time divided by the new"}),
}  # fmt: skip
IN_CI = ["if_that_the_compiler_removes", "declared_public", "key_in_memory", "taken_encoding"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "change", [pytest.param(x, marks=[] if x in IN_CI else pytest.mark.thorough) for x in CHANGES]
)
def test_a_change_to_the_solution(change, tmp_path):
    *where, expected = CHANGES[change]
    failures = hints(tmp_path, *where, expected)
    assert list(failures) == [check for check, words in expected.items() if words], failures
    for check, hint in failures.items():
        assert expected[check] in hint
