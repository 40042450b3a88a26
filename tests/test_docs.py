"""Runs every example in the README and the docs, each page in a fresh copy of examples/."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ELSEWHERE, ROOT, cli, slow_unless

from pqcore import Config
from pqcore.cli.commands import pqcore
from pqcore.cli.examples import DEMOS

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_python(*arguments, cwd, input=b"", status=0):
    result = subprocess.run([sys.executable, *arguments], cwd=cwd, input=input, capture_output=True)
    assert result.returncode == status, (result.stdout + result.stderr).decode()


def run_line(line, cwd):
    command, _, file = line.partition(" < ")
    words = shlex.split(command, comments=True)
    arguments = words[1:] if words[0] == "python" else ["-m", *words]
    input = (cwd / file).read_bytes() if file else b""
    run_python(*arguments, cwd=cwd, input=input, status=int(line.endswith("# exits with 1")))


def parse(command, *arguments):
    pqcore.commands[command].make_context(command, list(arguments))


@pytest.mark.parametrize(
    "page", slow_unless([ROOT / "README.md"], PAGES), ids=lambda page: str(page.relative_to(ROOT))
)
def test_page(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / link).exists(), link

    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    for name in DEMOS:
        shutil.copy(ROOT / "firmware/apps" / name, tmp_path)
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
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
            for line in code.splitlines():
                if page.name == "results.md":  # these take hours; tests/bench runs parts of each
                    parse(*shlex.split(line, comments=True)[1:])
                elif not ELSEWHERE.search(line):
                    run_line(line, tmp_path)
