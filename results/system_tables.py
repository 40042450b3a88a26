"""The tables of the generated core and the exported coprocessors, in other people's systems."""

from pqcore.bench.published import SCHEMES
from results import records
from results.figures import bench
from results.markdown import NOT_MEASURED, slashed, table, thousands

_SCHEMES = {"ML-KEM-768": "mlkem768_", "ML-DSA-65": "mldsa65_", "HQC-1": "hqc1_"}
_PLACES = {
    "nocache": "Wishbone RAM, no cache",
    "cache": "Wishbone RAM, the default cache",
    "tcm": "Local memory",
    "litex": "LiteX, with a timer interrupt",
}
_HOSTS = {"cv32e40x": "CV32E40X", "picorv32": "PicoRV32"}

Cycles = dict[str, int]  # by function


def _measured(name: str) -> Cycles | None:
    record = records.load(f"system.{name}")
    return record.output["cycles"] if record and record.output else None


def _of(cycles: Cycles, prefix: str) -> list[int]:
    return [count for name, count in cycles.items() if name.startswith(prefix)]


def _cell(cycles: Cycles, prefix: str) -> str:
    counts = _of(cycles, prefix)
    return slashed(map(thousands, counts)) if counts else ""


def memories() -> str:
    rows = []
    for preset in ("max", "small"):
        benched = [*bench(f"mlkem.768.{preset}"), *bench(f"mldsa.65.{preset}")]
        own = {row["name"]: row["cycles"] for row in benched}
        places = {"Our own SoC": own}
        places |= {title: _measured(f"{name}.{preset}") for name, title in _PLACES.items()}
        for title, cycles in places.items():
            if cycles:
                total, own_total = (sum(_of(each, "mlkem768_")) for each in (cycles, own))
                ratio = f"{total / own_total:.2f}" if own_total else NOT_MEASURED
                cells = [_cell(cycles, "mlkem768_"), thousands(total), ratio]
                rows.append([f"`{preset}`", title, *cells, _cell(cycles, "mldsa65_")])
    headings = ["ML-KEM-768", "Their sum", "Against our SoC", "ML-DSA-65"]
    return table(["Preset", "Code and data are in", *headings], rows, labels=2)


def hosts() -> str:
    rows = []
    for host, title in _HOSTS.items():
        for preset in ("rv32im", "horcrux", "small"):
            if cycles := _measured(f"{host}.{preset}"):
                added = "None" if preset == "rv32im" else f"`{preset}`"
                rows.append([title, added, *(_cell(cycles, each) for each in _SCHEMES.values())])
    paper = SCHEMES["HORCRUX"].cycles
    rows.append(["Published", "HORCRUX", *(_cell(paper, each) for each in _SCHEMES.values())])
    return table(["Host", "Coprocessor", *_SCHEMES], rows, labels=2)
