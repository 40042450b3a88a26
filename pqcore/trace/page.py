"""A trace as one HTML page that needs nothing else. Its parts are in the folder `viewer`."""

import html
import json
from pathlib import Path
from string import Template
from typing import Any

OPENING = "<!DOCTYPE html><!-- pqcore trace -->"

# They share one scope, and each uses only those before it.
_SCRIPTS = (
    *("helpers", "model", "machine", "filter", "search", "folding", "address"),
    *("diagram", "datapath", "panels", "controls"),
)


def page(scene: dict[str, Any], *, title: str, setting: str, opens_at: str) -> str:
    """At first it shows the function `opens_at`, if the trace has that function."""
    data = json.dumps(scene | {"opensAt": opens_at}, separators=(",", ":"))
    return f"{OPENING}\n" + Template(_part("page.html")).substitute(
        title=html.escape(title),
        setting=html.escape(setting),
        style=_part("page.css"),
        script="\n".join(_part(f"{name}.js") for name in _SCRIPTS),
        data=data.replace("<", "\\u003c"),  # with no "<", no name can end the script
    )


def _part(name: str) -> str:
    return (Path(__file__).with_name("viewer") / name).read_text(encoding="utf-8")
