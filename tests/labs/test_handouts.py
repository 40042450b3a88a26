"""The handouts' links and pictures, and the numbers and code of their worked examples."""

import ast
import re
import shutil
import textwrap
from random import Random
from xml.etree import ElementTree

import pytest
from support import ROOT

from pqcore import Config
from pqcore.labs import Work, catalogue

LABS, CORE = ROOT / "labs", Config.preset("pqvalue")


def text_of(path):
    return path.read_text(encoding="utf-8")


def blocks(lab, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(LABS / lab / "README.md"), re.M | re.S)


@pytest.fixture
def work():
    return Work(Random(1), None)


@pytest.mark.parametrize("page", sorted(LABS.glob("*/README.md")), ids=lambda x: x.parent.name)
def test_links_and_pictures(page):
    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", text_of(page))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]
    for picture in page.parent.glob("*.svg"):
        assert (picture.name, "") in links
        tags = {each.tag.partition("}")[2] for each in ElementTree.parse(picture).iter()}
        assert "title" in tags and "script" not in tags


@pytest.mark.parametrize("lab", ["1-arithmetic", "2-ntt", "3-hazards"])
def test_each_question_has_a_model_answer(lab):
    questions = text_of(LABS / lab / "README.md").partition("## Questions")[2]
    answers = text_of(ROOT / "solutions" / lab / "ANSWERS.md")
    assert re.findall(r"^## (\d+)\.", answers, re.M) == re.findall(r"^(\d+)\.", questions, re.M)


PRIMER = text_of(LABS / "primer/README.md")
ROWS = {
    name: ast.literal_eval(numbers)
    for name, numbers in re.findall(r"^\| `(.+?)` \|.*\| (\[.*\]) \|$", PRIMER, re.M)
}


def product(f, g, q):
    n = len(f)
    return [sum(f[i] * g[k - i] * (1 if i <= k else -1) for i in range(n)) % q for k in range(n)]


def test_the_primers_ring():
    f, g, result = map(ast.literal_eval, re.findall(r"\[.*?\]", blocks("primer", "text")[0]))
    assert product(f, g, 17) == result


def test_the_primers_ml_kem():
    def total(*terms):
        return [sum(column) % 97 for column in zip(*terms, strict=True)]

    def minus(f):
        return [-x for x in f]

    a, s, e, m, r, e1, e2 = (ROWS[name] for name in ("a", "s", "e", "m", "r", "e1", "e2"))
    t, u = total(product(a, s, 97), e), total(product(a, r, 97), e1)
    v = total(product(t, r, 97), e2, [49 * bit for bit in m])
    w = total(v, minus(product(s, u, 97)))
    assert [ROWS[name] for name in "tuvw"] == [t, u, v, w]
    for name in ("a s", "t r", "s u"):
        assert ROWS[name] == product(*(ROWS[each] for each in name.split()), 97)
    assert total(ROWS["w - 49 m"]) == total(product(e, r, 97), e2, minus(product(s, e1, 97)))
    assert ROWS["bits"] == [int(25 <= x <= 72) for x in w] == m


def test_the_primers_ntt():
    def values(f):
        return [sum(c * x**i for i, c in enumerate(f)) % 17 for x in ROWS["points"]]

    assert sorted(ROWS["points"]) == [x for x in range(17) if x**8 % 17 == 16]
    assert ROWS["twiddles"] == [3 ** int(f"{i:03b}"[::-1], 2) % 17 for i in range(8)]
    f, g = list(ROWS["f"]), [0, 1, 0, 0, 0, 0, 0, 0]
    drawn = list(f)
    for layer, distance in enumerate((4, 2, 1)):
        for i in (i for i in range(8) if not i & distance):
            t = f[i + distance] * ROWS["twiddles"][2**layer + i // (2 * distance)]
            f[i], f[i + distance] = (f[i] + t) % 17, (f[i] - t) % 17
        assert ROWS[f"layer {layer}"] == f
        drawn += f
    assert list(map(int, re.findall(r">(\d+)<", text_of(LABS / "primer/ntt8.svg")))) == drawn
    assert (f, ROWS["NTT of g"]) == (values(ROWS["f"]), values(g))
    assert ROWS["f g"] == product(ROWS["f"], g, 17)
    assert ROWS["products"] == values(ROWS["f g"])


def test_lab_1_shows_the_example_that_runs(work, capsys):
    path = LABS / "1-arithmetic/example.py"
    whole, method = blocks("1-arithmetic", "python")
    assert whole in text_of(path) and textwrap.indent(method, "    ") in text_of(path)
    work.module(path)
    lines = re.findall(r"(\d+) / 4 = (\d+)", capsys.readouterr().err)
    assert lines and all(4 * int(quarter) % 17 == int(x) for x, quarter in lines)


def test_lab_1s_barrett_table():
    rows = re.findall(r"^(?:\| \d+ ){6}", text_of(LABS / "1-arithmetic/README.md"), re.M)
    assert rows
    for row in rows:
        x, *others = map(int, row.split("|")[1:])
        estimate = (scaled := x * (2**14 // 97)) >> 14
        assert others == [scaled, estimate, x // 97, x - estimate * 97, x % 97]


def starts(table):
    """The instructions and the cycles of a table with the column "Starts in cycle"."""
    return [(x, int(cycle)) for x, cycle in re.findall(r"^\| `(.+?)` \| (\d+) \|", table, re.M)]


def test_lab_2s_macros_become_what_it_says(work, write):
    def instructions(number, code):
        path = write(f"{number}.S", f".globl f\nf:\n{code}ret\n")
        return [step.instruction for step in work.call(CORE, path, "f", bytes(256)).steps[:-1]]

    examples = blocks("2-ntt", "asm")
    assert instructions(0, "".join(examples[::2])) == [
        line.strip() for line in "".join(examples[1::2]).splitlines()
    ]


def test_lab_2s_loop_takes_the_cycles_that_it_says(work):
    table = starts(text_of(LABS / "2-ntt/README.md"))
    steps = work.call(CORE, LABS / "2-ntt/ntt.S", "ntt", bytearray(1024), bytes(1024)).steps
    first = [step.instruction for step in steps].index(table[0][0])
    cycles = [step.cycle - steps[first].cycle for step in steps[first:][: len(table) + 1]]
    assert cycles == [*(cycle for _, cycle in table), 14]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plan", "budgets_met"), [("1+1+1+1+1+1+1+1", 0), ("2+2+2+2", 1), ("3+3+2", 2), ("4+4", 3)]
)
def test_each_step_of_lab_2_meets_one_more_budget(plan, budgets_met, work, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "solutions/2-ntt", tmp_path / "ntt"))
    layers, path = list(map(int, plan.split("+"))), tmp_path / "ntt/ntt.S"
    passes = "\n".join(f"pass {sum(layers[:n])}, {count}" for n, count in enumerate(layers))
    path.write_text(text_of(path).replace("pass 0, 4\n    pass 4, 4", passes), encoding="utf-8")
    correct, *budgets = catalogue.find("ntt").checks.functions.values()
    row = " | ".join([plan, *re.findall(r"\d[\d,]*", correct(work))])
    assert f"| {row} |" in text_of(path.with_name("ANSWERS.md"))
    if budgets_met:
        budgets[budgets_met - 1](work)
    for budget in budgets[budgets_met:][:1]:
        with pytest.raises(AssertionError, match="cycles of"):
            budget(work)


@pytest.mark.parametrize(
    "name", ["waiting", "reordered", pytest.param("paired", marks=pytest.mark.slow)]
)
def test_lab_3s_examples_take_the_cycles_that_it_says(name, work):
    table = text_of(LABS / "3-hazards/README.md").partition(f"| `{name}` |")[2].partition("\n\n")[0]
    core = CORE.with_settings(pairing="loads+stores") if name == "paired" else CORE
    steps = work.call(core, LABS / "3-hazards/snippets.S", name, bytearray(16), 17).steps
    ran = [(x.instruction.replace("jalr zero, 0(ra)", "ret"), x.cycle) for x in steps]
    assert ran == starts(table)
