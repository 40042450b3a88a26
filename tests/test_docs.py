"""Checks every link in the docs, and runs each page's examples in a fresh copy of examples/."""

import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from urllib.parse import unquote

import pytest
from support import ELSEWHERE, ROOT, cli

from pqcore import Config
from pqcore.cli.commands import pqcore
from pqcore.cli.examples import DEMOS

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHER_PAGES = [
    ROOT / "CHANGELOG.md",
    ROOT / "results/README.md",
    *sorted(ROOT.glob("labs/**/*.md")),
    *sorted(ROOT.glob("solutions/**/*.md")),
]

# A block after this comment shows some of what the commands before it print.
OUTPUT = "<!-- output -->\n\n"
BLOCK = re.compile(rf"^({OUTPUT})?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings: a second "Limits" is `limits-1`."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", prose(page), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def links(page):
    """Those that stay within the project."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)", text) if ":" not in link]


def broken_links(page):
    def leads_somewhere(link):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if anchor and target.suffix == ".md" and target.exists():
            return anchor in anchors(target)
        return target.exists()

    return [link for link in links(page) if not leads_somewhere(link)]


@pytest.mark.parametrize("page", PAGES + OTHER_PAGES, ids=page_id)
def test_links(page):
    assert broken_links(page) == []


def test_a_link_needs_its_file_and_its_heading(tmp_path):
    page = tmp_path / "a.md"
    good = ["a.md", "#the-qs-size", "a.md#twice-1", "https://example.org/#absent"]
    bad = ["b.md", "b.md#twice", "#absent", "a.md#twice-2", "#comment"]
    text = "# The `q`'s size\n## Twice\n## Twice\n```sh\n# comment\n```\n`f[0](x)`\n"
    page.write_text(text + " ".join(f"[link]({each})" for each in good + bad), encoding="utf-8")
    assert broken_links(page) == bad


def test_the_readme_lists_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def run_python(*arguments, cwd, input=b"", status=0):
    result = subprocess.run([sys.executable, *arguments], cwd=cwd, input=input, capture_output=True)
    printed = (result.stdout + result.stderr).decode(errors="replace")
    assert result.returncode == status, printed
    return printed


def run_line(line, cwd):
    command, _, file = line.partition(" < ")
    words = shlex.split(command, comments=True)
    arguments = words[1:] if words[0] == "python" else ["-m", *words]
    input = (cwd / file).read_bytes() if file else b""
    return run_python(*arguments, cwd=cwd, input=input, status=int(line.endswith("# exits with 1")))


def assert_printed(shown, printed):
    """Each line, or part of a line, in order. Columns may be wider, and rules drawn in ASCII."""
    rest = " ".join(printed.split())
    for line in shown.splitlines():
        if words := " ".join(line.replace("─", "").split()):
            found = re.search(rf"(?<!\S){re.escape(words)}(?!\S)", rest)
            assert found, f"the page shows {line!r}, but the output is:\n{printed}"
            rest = rest[found.end() :]


def parse(command, *arguments):
    pqcore.commands[command].make_context(command, list(arguments))


def test_the_readme_shows_what_bench_prints():
    """The model is quicker than the RTL, and tests/sim checks that their cycles are equal."""
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = next(code for _, language, code in BLOCK.findall(text) if language == "text")
    assert "ML-DSA NTT" in shown
    assert_printed(shown, cli("bench", "--engine", "model", "--cc", "zig").stdout)


def test_output_must_be_shown_as_it_is_printed():
    printed = "name   cycles\n-------\nNTT     2,518\nsum  10\n"
    assert_printed("name cycles\n─────\nNTT 2,518\n", printed)
    for wrong in ("NTT 2,519", "NTT 2,51", "sum 10\nNTT 2,518"):
        with pytest.raises(AssertionError, match="the page shows"):
            assert_printed(wrong, printed)


def with_marks(page):
    if page.name == "research.md":  # it runs all of ML-KEM on the model, for two cores
        return pytest.param(page, marks=[pytest.mark.slow, pytest.mark.thorough])
    return pytest.param(page, marks=[] if page == ROOT / "README.md" else [pytest.mark.slow])


@pytest.mark.parametrize("page", [with_marks(page) for page in PAGES], ids=page_id)
def test_page(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    for name in DEMOS:
        shutil.copy(ROOT / "firmware/apps" / name, tmp_path)
    printed = ""
    for is_output, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if is_output:
            assert_printed(code, printed)
            continue
        # A block that opens with a file name in a comment is saved, for the commands after it.
        named = re.match(r"(?:#|/\*) ([\w/-]+\.\w+)\b", code)
        path = tmp_path / (named[1] if named else f"block.{language}")
        path.parent.mkdir(exist_ok=True)
        path.write_text(code, encoding="utf-8")
        if language == "python" and path.parent == tmp_path:  # a folder's files run as a package
            run_python(path, cwd=tmp_path)
        elif language == "toml" and not named:
            Config.load(path)
        elif language == "c" and not named:
            (tmp_path / "main.c").write_text("__attribute__((weak)) int main(void) { return 0; }")
            result = cli("run", path, "main.c", "--engine", "model", cwd=tmp_path)
            assert result.returncode == 0, result.stderr
        elif language == "sh":
            printed = ""
            for line in code.splitlines():
                if page.name == "results.md":  # these take hours; tests/bench runs parts of each
                    parse(*shlex.split(line, comments=True)[1:])
                elif not ELSEWHERE.search(line):
                    printed += run_line(line, tmp_path)
