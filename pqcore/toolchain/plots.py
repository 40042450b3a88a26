"""What every command that draws a plot shares."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pqcore.errors import PqcoreError
from pqcore.memory_map import MIB
from pqcore.toolchain.outputs import check_output

# How matplotlib begins each kind of file, and the key of the metadata that names its maker.
_KINDS = {
    ".png": (rb"\x89PNG", "Software"),
    ".svg": (rb"<\?xml[^>]*>\s*<!DOCTYPE svg", "Creator"),
    ".pdf": (rb"%PDF-1.4\n%\xac\xdc", "Creator"),
}
_STYLE: Any = {"text.parse_math": False, "font.size": 9, "svg.hashsalt": "pqcore"}


def check_plot(path: Path, maker: str) -> None:
    """It may replace an earlier plot by the same command, but not the paper that shows one."""
    if path.suffix.lower() not in _KINDS:
        raise PqcoreError(f"a plot cannot be named {path}. End it with {', '.join(_KINDS)}.")
    opening, _ = _KINDS[path.suffix.lower()]
    check_output(path, b"(?s)%s.*%s" % (opening, maker.encode()), within=16 * MIB)


@contextmanager
def drawing(path: Path, maker: str, inches: tuple[float, float], **metadata: str) -> Iterator[Any]:
    """Gives a figure, and then saves it."""
    # Importing it takes a second, which no other command should pay.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # of missing glyphs
        yield (figure := Figure(inches, layout="constrained"))
        _, key = _KINDS[suffix := path.suffix.lower()]
        figure.savefig(path, format=suffix[1:], dpi=150, metadata={key: maker} | metadata)
