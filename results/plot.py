"""The README's plot of ML-KEM-768's time against area, drawn as `pqcore sweep` draws one."""

import json

from pqcore.config import PRESETS
from pqcore.sweep.costs import mark_front
from pqcore.sweep.plot import save_plot
from pqcore.toolchain.cache import digest
from results import ROOT
from results.figures import Row, bench, routing, slices
from results.plan import ecp5_board

FILE = ROOT / "docs/images/presets.png"


def _points() -> list[Row]:
    by_operation: dict[str, list[Row]] = {}
    for preset in PRESETS:
        if not (routed := routing(ecp5_board(preset), preset)):
            continue
        clocks = [mhz for mhz in routed.by_seed if mhz]
        for row in bench(f"mlkem.768.{preset}"):
            by_operation.setdefault(row["label"], []).append(
                {
                    "point": preset,
                    "board": "ulx3s",
                    "label": row["label"],
                    "cycles": row["cycles"],
                    "luts": routed.report["luts"],
                    "microseconds": row["cycles"] / routed.median_mhz,
                    "fmax_min_mhz": min(clocks),
                    "fmax_max_mhz": max(clocks),
                }
            )
    own_width = str(PRESETS["small"]["options"]["keccak.slices"])
    for row in slices():
        if (width := row["values"]["keccak.slices"]) != own_width and row["label"] in by_operation:
            like = by_operation[row["label"]][0]
            point = {key: row[key] for key in like} | {"point": f"small, {width} slices"}
            by_operation[row["label"]].append(point)
    for points in by_operation.values():
        mark_front(points)
    return [point for points in by_operation.values() for point in points]


def _stamp(points: list[Row]) -> str:
    """The image carries this, because its pixels differ between versions of matplotlib."""
    return f"points {digest([json.dumps(points)])}"


def is_current() -> bool:
    if not (points := _points()):
        return not FILE.exists()
    return FILE.exists() and _stamp(points).encode() in FILE.read_bytes()


def draw() -> None:
    if points := _points():
        save_plot(FILE, points, "RTL simulation", Title=_stamp(points))
    else:
        FILE.unlink(missing_ok=True)


def link() -> str:
    """For the README."""
    if not _points():
        return "This plot is not measured."
    text = "ML-KEM-768's microseconds against LUTs, for each preset"
    return f"![{text}]({FILE.relative_to(ROOT).as_posix()})"
