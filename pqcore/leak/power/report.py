"""The result of the t-test, as a table and as a plot."""

from pathlib import Path

import numpy as np
from rich.table import Table

from pqcore.bench.report import empty_table
from pqcore.leak.power.experiment import Experiment, TimingLeak
from pqcore.toolchain.plots import drawing

MAKER = "pqcore leak"
LIMITS = (
    "A trace counts the bits that change in registers. It leaves out glitches, wires and noise, so "
    "a pass is no proof about silicon."
)

_ROWS, _REGISTERS = 40, 3  # at most so many are shown


def leak_table(experiment: Experiment) -> Table:
    table = empty_table("cycle")
    for heading in ("t", "again"):
        table.add_column(heading, justify="right")
    for heading in ("instruction", "after", "source", "hardware register"):
        table.add_column(heading)
    for leak in experiment.leaks[:_ROWS]:
        more = len(leak.registers) - _REGISTERS
        registers = ", ".join(leak.registers[:_REGISTERS]) + (
            f" and {more} more" if more > 0 else ""
        )
        numbers = f"{leak.cycle:,}", f"{leak.t:.1f}", f"{leak.t_again:.1f}"
        table.add_row(*numbers, leak.instruction, leak.after, leak.source_line or "", registers)
    return table


def summary(experiment: Experiment) -> list[str]:
    count, length = len(experiment.leaks), experiment.length
    test = f"|t| > {experiment.threshold:.2f} with {experiment.traces:,} traces"
    if count:
        lines = [f"Leaks in {count:,} of the region's {length:,} cycles: {test}, in both sets."]
    else:
        both = " in both sets" if experiment.unconfirmed else ""
        lines = [f"No leak found: none of the region's {length:,} cycles has {test}{both}."]
    if count > _ROWS:
        lines.append(f"The first {_ROWS} are shown, and --json gives them all.")
    if experiment.unconfirmed:
        lines.append(
            f"Cycles that passed the threshold in the first set alone: {experiment.unconfirmed:,}. "
            "More --traces would settle those."
        )
    return [*lines, LIMITS]


def timing_leak(leak: TimingLeak) -> str:
    other = f"{leak.other:,} in another" if leak.other else "never ended in another"
    return (
        f"Timing leak: the region took {leak.first:,} cycles in one trace, and {other}. Traces of "
        "different lengths cannot be compared. Run `pqcore leak` without --power to find the cause."
    )


def save_plot(path: Path, experiment: Experiment, title: str) -> None:
    with drawing(path, MAKER, (8, 3.2)) as figure:
        axes = figure.add_subplot()
        sets = {"second set": experiment.t_again, "first set": experiment.t}
        for (label, t), colour in zip(sets.items(), ("0.7", "C0"), strict=True):
            if t is not None:
                axes.step(np.arange(len(t)), t, where="mid", label=label, color=colour, linewidth=1)
        for sign, label in ((1, f"threshold, {experiment.threshold:.2f}"), (-1, None)):
            axes.axhline(sign * experiment.threshold, color="C3", linestyle="--", label=label)
        axes.set(title=title, xlabel="cycle of the region", ylabel="Welch's t")
        figure.legend(loc="outside right upper", frameon=False)
        caption = f"RTL simulation: {experiment.traces:,} traces in a set, half of them fixed."
        figure.supxlabel(caption, fontsize=8)
