"""Fills in what stands between <!-- results: NAME --> and <!-- end --> in the docs."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pqcore.errors import PqcoreError
from results import (
    ROOT,
    area_tables,
    board_tables,
    hardware_tables,
    kernel_tables,
    plot,
    primitive_tables,
    scheme_tables,
    system_tables,
)

BLOCKS: dict[str, dict[str, Callable[[], str]]] = {
    "README.md": {
        "boards": board_tables.choice,
        "headline": scheme_tables.headline,
        "plot": plot.link,
    },
    "docs/primitives.md": {
        "public primitives": primitive_tables.public,
        "mlkem primitives": partial(primitive_tables.private, "mlkem"),
        "mldsa primitives": partial(primitive_tables.private, "mldsa"),
        "other primitives": primitive_tables.with_headers,
        "steps": primitive_tables.steps,
    },
    "docs/results.md": {
        "board cycles": board_tables.cycles,
        "scheme cycles": scheme_tables.scheme_cycles,
        "published schemes": scheme_tables.published_schemes,
        "scheme times": scheme_tables.scheme_times,
        "signing": scheme_tables.signing,
        "parameter sets": scheme_tables.parameter_sets,
        "clocks": hardware_tables.clocks,
        "chip areas": area_tables.presets,
        "osu018": area_tables.osu018,
        "published areas": area_tables.papers,
        "horcrux luts": area_tables.horcrux,
        "keccak widths": hardware_tables.keccak_widths,
        "memories": system_tables.memories,
        "hosts": system_tables.hosts,
        "kernels": kernel_tables.kernels,
        "published kernels": kernel_tables.published_kernels,
        "fusion": kernel_tables.fusion,
        "pairing": kernel_tables.pairing,
        "hashes": kernel_tables.hashes,
        "breakdown": scheme_tables.breakdown,
        "lattice": scheme_tables.lattice,
        "carryless": scheme_tables.carryless,
        "ordinary c": kernel_tables.ordinary_c,
        "tools": hardware_tables.tools,
    },
}

# A block holds no other mark, so that a lost end mark cannot swallow the text up to the next.
_BLOCK = re.compile(r"<!-- results: ([\w ]+) -->(?:(?!<!--).)*<!-- end -->", re.DOTALL)


def outdated() -> dict[Path, str]:
    """The pages that disagree with the records, and the text that each should have."""
    pages = {}
    for name, blocks in BLOCKS.items():
        text = (ROOT / name).read_text(encoding="utf-8")
        if unmatched := sorted(blocks.keys() ^ set(_BLOCK.findall(text))):
            raise PqcoreError(
                f"{name} and results/pages.py disagree on the block {unmatched[0]!r}. Each block "
                "needs both of its marks in the page, and an entry in BLOCKS."
            )
        if (filled := _fill(text, blocks)) != text:
            pages[ROOT / name] = filled
    return pages


def _fill(text: str, blocks: dict[str, Callable[[], str]]) -> str:
    def block(found: re.Match[str]) -> str:
        return f"<!-- results: {found[1]} -->\n\n{blocks[found[1]]()}\n\n<!-- end -->"

    return _BLOCK.sub(block, text)
