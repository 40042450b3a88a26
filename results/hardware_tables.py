"""The table of clocks and areas, and the list of the tools that made the figures."""

from results import records
from results.figures import Row, routing, slices
from results.markdown import NOT_MEASURED, slashed, table, thousands, whole
from results.plan import DESIGNS, MEASUREMENTS

_RESOURCES = {"luts": "LUTs", "ffs": "Flip-flops", "dsps": "DSPs", "brams": "Block RAMs"}


def clocks() -> str:
    headings = ["Fmax, MHz", "By seed", "Default clock", "RAM, KiB", *_RESOURCES.values()]
    rows = []
    for board, preset in DESIGNS:
        figures = [NOT_MEASURED, *[""] * (len(headings) - 1)]
        if routed := routing(board, preset):
            figures = [
                f"{routed.median_mhz:.1f}",
                ", ".join(f"{mhz:.1f}" if mhz else "unrouted" for mhz in routed.by_seed),
                f"{routed.report['clock_mhz']:g}",
                whole(routed.report["ram_bytes"] / 1024),
                *(whole(routed.report[key]) for key in _RESOURCES),
            ]
        rows.append([f"`{board}`", f"`{preset}`", *figures])
    return table(["Board", "Preset", *headings], rows, labels=2)


def keccak_widths() -> str:
    by_width: dict[str, list[Row]] = {}
    for row in slices():
        by_width.setdefault(row["values"]["keccak.slices"], []).append(row)
    rows = (
        [
            width,
            slashed(thousands(row["cycles"]) for row in operations),
            slashed(whole(row["microseconds"]) for row in operations),
            f"{operations[0]['fmax_mhz']:.1f}",
            whole(operations[0]["luts"]),
        ]
        for width, operations in by_width.items()
    )
    return table(["Slices", "Thousands of cycles", "Microseconds", "Fmax, MHz", "LUTs"], rows)


def tools() -> str:
    names: set[str] = set()
    for measurement in MEASUREMENTS.values():
        record = records.load(measurement.name)
        if record and record.output:
            versions = record.output["tools"]
            names |= {f"{x} {versions[x]}" for x in versions if x not in ("pqcore", "python")}
            # The firmware does not change a clock or an area.
            if not measurement.is_build and "compiler" in record.output:
                names.add(record.output["compiler"])
    return table(["Tools that made these figures"], ([name] for name in sorted(names)))
