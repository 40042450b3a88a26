"""Python's defaults for text differ on Windows: its code page, and CRLF, which Yosys refuses."""

import ast

import pytest
from support import ROOT

_ALWAYS_BINARY = ("os.open", "archive.open")  # an `archive` is a ZipFile
_OPENERS = ("open", "fdopen", "TemporaryFile", "NamedTemporaryFile")


def missing_arguments(call):
    """What a call that reads or writes text leaves to the platform."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    is_process = ast.unparse(call.func).startswith("subprocess.")
    needed = set()
    if name in ("write_text", "TextIOWrapper"):
        needed = {"encoding", "newline"}
    elif (name == "read_text" and not call.args) or (is_process and "text" in given):
        needed = {"encoding"}
    elif name in _OPENERS and ast.unparse(call.func) not in _ALWAYS_BINARY:
        values = [getattr(each, "value", None) for each in (*call.args, given.get("mode"))]
        modes = [x for x in values if isinstance(x, str) and set(x) <= set("rwaxbt+")]
        mode = modes[0] if modes else "wb" if "Temporary" in name else "r"
        if "b" not in mode:
            needed = {"encoding"} if mode == "r" else {"encoding", "newline"}
    return sorted(needed - given.keys())


def faults(source):
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return [(call.lineno, missing) for call in calls if (missing := missing_arguments(call))]


def test_the_package_states_every_encoding_and_line_end():
    found = {str(path): faults(path.read_bytes()) for path in (ROOT / "pqcore").rglob("*.py")}
    assert len(found) > 100
    assert {path: lines for path, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    ("call", "missing"),
    [
        ("p.write_text(t, encoding='utf-8')", ["newline"]),
        ("open(p, 'w')", ["encoding", "newline"]),
        ("p.open(mode='a', newline='')", ["encoding"]),
        ("os.fdopen(1, 'w', encoding='utf-8')", ["newline"]),
        ("p.read_text()", ["encoding"]),
        ("p.open()", ["encoding"]),
        ("subprocess.run(c, text=True)", ["encoding"]),
    ],
)
def test_the_check_sees_each_way_to_forget(call, missing):
    assert faults(call) == [(1, missing)]
