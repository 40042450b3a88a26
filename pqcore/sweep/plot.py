"""Time against area, with the Pareto front: a panel for each operation on each board."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from pqcore.sweep.costs import ON_AN_FPGA, Costs, Row
from pqcore.sweep.plan import group_of
from pqcore.toolchain import plots

_MAKER = "pqcore sweep"

_MARKERS = "osD^vP*Xph<>"  # with more points than these, the front's are named where they lie
_AREAS = {"luts": "LUTs", "gate_equivalents": "gate equivalents"}
_PANELS_ACROSS = 3


def check_plot(path: Path) -> None:
    plots.check_plot(path, _MAKER)


def save_plot(
    path: Path, rows: Sequence[Row], source: str, costs: Costs = ON_AN_FPGA, /, **metadata: str
) -> None:
    timed = [row for row in rows if costs.are_known(row)]
    panels = [list(group) for _, group in groupby(timed, group_of)]
    names = list(dict.fromkeys(row["point"] for row in timed))
    across = min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    with plots.drawing(path, _MAKER, (3.4 * across + 2, 3 * down + 0.3), **metadata) as figure:
        handles = {}
        for n, panel in enumerate(panels, start=1):
            handles |= _draw(figure.add_subplot(down, across, n), panel, names, costs)
        figure.legend(handles.values(), handles, loc="outside right upper", frameon=False)
        figure.supxlabel(f"Cycles: {source}. {_method(timed[0], costs)}", fontsize=8)


def _method(row: Row, costs: Costs) -> str:
    routed = "Fmax: place and route. A bar spans the seeds."
    if costs == ON_AN_FPGA:
        return f"LUTs and {routed}"
    if row["delay_ns"]:
        return "Area, without memories, and delay: synthesis."
    return f"Area, without memories: synthesis. {routed if row['fmax_mhz'] else ''}"


def _draw(axes: Any, rows: Sequence[Row], names: Sequence[str], costs: Costs) -> dict[str, Any]:
    """Gives what the legend should show."""
    front = sorted(costs.of(row) for row in rows if row["pareto"])
    (line,) = axes.step(*zip(*front, strict=True), where="post", color="0.55", linestyle="--")
    handles, has_legend = {"Pareto front": line}, len(names) <= len(_MARKERS)
    for row in rows:
        n, place = names.index(row["point"]) * has_legend, costs.of(row)
        if row["fmax_min_mhz"]:
            times = [row["cycles"] / row[key] for key in ("fmax_max_mhz", "fmax_min_mhz")]
            axes.vlines(row[costs.area], *times, color=f"C{n}")
        (marker,) = axes.plot(*place, _MARKERS[n], color=f"C{n}")
        if has_legend:
            handles[f" {row['point']}"] = marker  # a legend hides a label that begins with "_"
        elif row["pareto"]:
            axes.annotate(row["point"], place, (4, 4), textcoords="offset points", fontsize=7)
    times = [row[costs.time] for row in rows]
    if max(times) > 10 * min(times):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(type(axes.yaxis.get_major_locator())(subs=(1, 2, 5)))
        axes.yaxis.set_minor_formatter("")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.10g}")
    axes.locator_params(axis="x", nbins=5)
    axes.grid(color="0.92")
    title = ", ".join(filter(None, (rows[0]["label"], rows[0]["board"])))
    axes.set(title=title, xlabel=_AREAS[costs.area], ylabel=costs.time)
    return handles
