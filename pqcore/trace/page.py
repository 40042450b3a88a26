"""A trace as one HTML page that needs nothing else."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

from pqcore.trace.document import Entry
from pqcore.trace.row import STAGES

OPENING = "<!DOCTYPE html><!-- pqcore trace -->"


def page(trace: Sequence[Entry], *, title: str, setting: str) -> str:
    # The keys come once, which halves the page. With no "<", no name can end the script.
    table = {"keys": list(trace[0]), "rows": [list(each.values()) for each in trace]}
    data = json.dumps(table | {"stages": STAGES}, separators=(",", ":")).replace("<", "\\u003c")
    frame, style, script = (
        Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")
        for suffix in (".html", ".css", ".js")
    )
    texts = {"title": html.escape(title), "setting": html.escape(setting)}
    return f"{OPENING}\n" + Template(frame).substitute(texts, style=style, script=script, data=data)
