"""Runs a student's attack in a process of its own, which holds no secret and can only ask.

In the check's own process, Python would let the attack reach the key through a method's object,
a closure, the stack or the garbage collector. This is still no sandbox: see docs/labs.md.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from pqcore.errors import PqcoreError, blamed
from pqcore.loading.neighbours import run_file

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__name__} import serve; serve(*sys.argv[2:])"
)


def call_with_oracle(file: str, name: str, oracle: Callable[[Any], object]) -> Any:
    """Gives `name(oracle)`, of the function in `file`. All that passes is numbers and lists."""
    if not Path(file).is_file():
        raise PqcoreError(f"{file} is missing. Hand it in under just that name.")
    command = [sys.executable, "-P", "-c", _START, json.dumps(sys.path), file, name]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as child:
        assert child.stdin and child.stdout
        try:
            for line in child.stdout:
                kind, value = json.loads(line)
                if kind == "result":
                    return value
                if kind == "error":
                    raise PqcoreError(value)
                _send(child.stdin, oracle(value))
        finally:
            child.kill()
    raise PqcoreError(f"{name} in {file} ended its process. It must return its answer.")


def serve(file: str, name: str) -> None:
    """The attack's side."""
    answers = os.fdopen(os.dup(0), encoding="utf-8")
    questions = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    for descriptor in (0, 1, 2):  # so that the attack's own input() and print() disturb nothing
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

    def ask(question: object) -> object:
        _send(questions, ["question", question])
        return json.loads(answers.readline())

    try:
        if not callable(function := vars(run_file(Path(file).absolute(), {})).get(name)):
            raise PqcoreError(f"it has no function called {name}. Keep the starter's name.")
        _send(questions, ["result", function(ask)])
    except (Exception, SystemExit) as error:
        _send(questions, ["error", str(blamed(error, "", file))])


def _send(pipe: IO[str], message: object) -> None:
    pipe.write(json.dumps(message, default=_plain) + "\n")
    pipe.flush()


def _plain(value: Any) -> object:
    """A range, a generator, or one of NumPy's arrays or numbers, as JSON can hold it."""
    if hasattr(value, "tolist"):
        return value.tolist()
    with suppress(TypeError):
        return list(value)
    return repr(value)
