"""The tables of areas from synthesis, beside those of the papers."""

from pqcore.bench import published
from pqcore.config import PRESETS, Config
from results import records
from results.figures import Row
from results.markdown import NOT_MEASURED, table, whole
from results.plan import CORES, HORCRUX_LUTS

_BASE_UNITS = [unit.name for unit in Config.preset("rv32im").all_extensions]


def _rows(measurement: str) -> dict[str, Row]:
    """By name; none if it has not been measured."""
    record = records.load(measurement)
    return {row["name"]: row for row in record.output["rows"]} if record and record.output else {}


def _added_units(rows: dict[str, Row]) -> int:
    added = (row for name, row in rows.items() if row["kind"] == "unit" and name not in _BASE_UNITS)
    return sum(row["gate_equivalents"] for row in added)


def presets() -> str:
    headings = ["Gate equivalents", "Register file", "Added units", "Flip-flops", "Memory bits"]
    lines = []
    for preset in PRESETS:
        if rows := _rows(f"area.generic.{preset}"):
            total = rows["total"]
            figures = [total["gate_equivalents"], rows["regfile"]["gate_equivalents"]]
            figures += [_added_units(rows), total["flip_flops"], total["memory_bits"]]
            lines.append([f"`{preset}`", *map(whole, figures)])
    return table(["Preset", *headings], lines)


def osu018() -> str:
    lines = []
    for preset in PRESETS:
        if total := _rows(f"area.osu018.{preset}").get("total"):
            areas = [whole(total["gate_equivalents"]), f"{total['area_um2'] / 1e6:.2f}"]
            delay = total["delay_ns"]
            lines.append([f"`{preset}`", *areas, f"{delay:.1f}", whole(1000 / delay)])
    return table(["Preset", "Gate equivalents", "mm²", "Delay, ns", "MHz"], lines)


def _step(gates: int, base: int) -> str:
    return f"{gates:+,} ({gates / base:.0%})"


def papers() -> str:
    rows = {core: _rows(f"area.generic.{core}") for core in CORES}
    if not all(rows.values()):
        return f"This table is {NOT_MEASURED}."
    total = {core: each["total"]["gate_equivalents"] for core, each in rows.items()}
    # The units of these two are there only so that something uses the ports.
    reads, writes = (total[x] - _added_units(rows[x]) for x in ("three_reads", "two_writes"))
    plain, paired, one_cycle = total["rv32im"], total["paired"], total["one_cycle"]
    ri5cy, cva6 = published.PQVALUE_GATES, published.CVA6_GATES
    lines = [
        ["`rv32im`, with two read ports and one write port", "", whole(plain), ""],
        ["The third read port", "", _step(reads - plain, plain), ""],
        ["The second write port", "", _step(writes - reads, reads), ""],
        ["The core with those ports", "PQ.V.ALU.E, table 2", whole(writes), whole(ri5cy.core)],
        [
            "The butterfly unit, in one cycle",
            "PQ.V.ALU.E, table 2",
            _step(one_cycle - writes, writes),
            _step(ri5cy.added, ri5cy.core),
        ],
        [
            "Pipelining it, to make `pqvalue`",
            "",
            _step(total["pqvalue"] - one_cycle, one_cycle),
            "",
        ],
        ["The core with paired issue", "CVA6, table 7", whole(paired), whole(cva6.core)],
        [
            "The `btf` unit and its ports",
            "CVA6, table 7",
            _step(total["btf"] - paired, paired),
            _step(cva6.added, cva6.core),
        ],
        ["The `btf` unit alone", "", whole(_added_units(rows["btf"])), ""],
        [
            "The coprocessor, added to `rv32im`",
            "Rocket, table 1",
            _step(total["nttcop"] - plain, plain),
            f"{published.ROCKET_OVERHEAD:.0%}, in an SoC of {published.ROCKET_SOC_GATES:,}",
        ],
    ]
    return table(["Hardware", "Paper", "Synthesis", "Published"], lines, labels=2)


def horcrux() -> str:
    rows, lines = _rows(HORCRUX_LUTS), []
    for group, theirs in published.HORCRUX_AREA.items() if rows else ():
        units = [rows[unit.name] for unit in Config(extensions=[group]).added]
        ours = [sum(unit[key] for unit in units) for key in ("lut4", "lut6", "flip_flops")]
        lines.append((f"`{group}`", [*ours, *theirs]))
    if lines:
        lines.append(("All five", [sum(x) for x in zip(*(each for _, each in lines), strict=True)]))
    headings = ["LUT4, ECP5", "LUT6", "Flip-flops", "Published LUT6", "Published flip-flops"]
    return table(["Group", *headings], ([name, *map(whole, each)] for name, each in lines))
