"""The tables of whole schemes, and the README's."""

from collections.abc import Callable, Iterator

from pqcore.bench.published import PQVALUE, SCHEMES, Published
from pqcore.config import PRESETS
from results.figures import Row, bench, routing
from results.markdown import NOT_MEASURED, slashed, table, thousands, three_digits, whole
from results.plan import SETS, ecp5_board

_TITLES = {"mlkem": "ML-KEM-", "mldsa": "ML-DSA-", "slhdsa": "SLH-DSA-SHAKE-", "hqc": "HQC-"}
_MAIN_SETS = {  # and how the names of their functions begin
    ("mlkem", "768"): "mlkem768_",
    ("mldsa", "65"): "mldsa65_",
    ("slhdsa", "128f"): "slhdsa_shake_128f_",
    ("hqc", "1"): "hqc1_",
}
_MAIN_TITLES = [_TITLES[suite] + level for suite, level in _MAIN_SETS]


def _cell(suite: str, level: str, preset: str, figure: Callable[[Row], str]) -> str:
    """A figure for each of the three operations; nothing if the plan leaves this run out."""
    if preset not in SETS[suite, level]:
        return ""
    figures = [figure(row) for row in bench(f"{suite}.{level}.{preset}")]
    if len(figures) == 2:  # SLH-DSA does not sign without the Keccak unit
        figures.insert(1, "-")
    return slashed(figures)


def _cycles(row: Row) -> str:
    return thousands(row["cycles"])


def _published(system: Published, prefix: str) -> str:
    counts = [count for name, count in system.cycles.items() if name.startswith(prefix)]
    return " / ".join(whole(count / 1000) for count in counts)


def headline() -> str:
    rows = []
    for preset in PRESETS:
        kernels = {row["name"]: row["cycles"] for row in bench(f"ntt.{preset}")}
        cycles = [whole(kernels.get("mldsa_ntt")), _cell("mlkem", "768", preset, _cycles)]
        routed, hardware = routing(ecp5_board(preset), preset), [NOT_MEASURED] * 2
        if routed:
            hardware = [f"{routed.median_mhz:.1f}", whole(routed.report["luts"])]
        rows.append([f"`{preset}`", *cycles, *hardware])
    rows.append(["Published: PQ.V.ALU.E", whole(PQVALUE.cycles["mldsa_ntt"]), "", "", ""])
    for name in ("Ye et al.", "RISQrypt"):
        rows.append([f"Published: {name}", "", _published(SCHEMES[name], "mlkem768_"), "", ""])
    headings = ["ML-DSA NTT, cycles", "ML-KEM-768, thousands of cycles", "Fmax, MHz", "LUTs"]
    return table(["Preset", *headings], rows)


def scheme_cycles() -> str:
    rows = (
        [f"`{preset}`", *(_cell(suite, level, preset, _cycles) for suite, level in _MAIN_SETS)]
        for preset in PRESETS
    )
    return table(["RTL simulation", *_MAIN_TITLES], rows)


def published_schemes() -> str:
    rows = (
        [name, *(_published(system, prefix) for prefix in _MAIN_SETS.values())]
        for name, system in SCHEMES.items()
    )
    sources = (f"- {name}: {system.source}." for name, system in SCHEMES.items())
    return "\n".join([table(["Published", *_MAIN_TITLES], rows), "", *sources])


def scheme_times() -> str:
    def cells(preset: str, mhz: float) -> Iterator[str]:
        yield from (f"`{preset}`", f"{mhz:.1f}")
        for suite, level in _MAIN_SETS:
            yield _cell(suite, level, preset, lambda row: three_digits(row["cycles"] / mhz / 1000))

    rows = (
        list(cells(preset, routed.median_mhz))
        for preset in PRESETS
        if (routed := routing(ecp5_board(preset), preset))
    )
    return table(["Milliseconds", "Fmax, MHz", *_MAIN_TITLES], rows)


def parameter_sets() -> str:
    def cells(suite: str, level: str) -> Iterator[str]:
        yield _TITLES[suite] + level
        for preset in ("rv32im", "horcrux", "max"):
            yield _cell(suite, level, preset, _cycles)
        yield _cell(suite, level, "max", lambda row: f"{row['stack_bytes'] / 1024:.1f}")
        yield _cell(suite, level, "max", lambda row: f"{row['code_bytes'] / 1024:.1f}")

    headings = ["RTL simulation", "`rv32im`", "`horcrux`", "`max`", "Stack, KiB", "Code, KiB"]
    return table(headings, (list(cells(suite, level)) for suite, level in SETS))


def signing() -> str:
    names = [f"mldsa.{level}.max" for level in ("44", "65", "87")]
    names += ["schemes.ulx3s", "mldsa.65x100.mid", "schemes.ulx3s-12f", "schemes.icebreaker"]
    rows = (
        [
            row["label"],
            f"`{row['config']}`",
            row["form"],
            str(row["messages"]),
            f"{row['rounds']:.2f}",
            _cycles(row),
        ]
        for name in names
        for row in bench(name)
        if "rounds" in row
    )
    headings = [
        "RTL simulation",
        "Preset",
        "Form",
        "Messages",
        "Mean rounds",
        "Thousands of cycles",
    ]
    return table(headings, rows, labels=3)


def breakdown() -> str:
    def added(total: int, parts: dict[str, int]) -> str:
        shares = (whole(parts[name] / 1000) for name in ("hashing", "polynomials", "rest"))
        return f"{whole(total / 1000)} = {' + '.join(shares)}"

    rows = [
        [
            row["label"],
            f"`{row['config']}`",
            added(row["cycles"], row["shares"]),
            added(row["published"]["total"], row["published"]),
        ]
        for row in sorted(bench("breakdown"), key=lambda row: row["label"])
    ]
    return table(["Operation", "Config", "RTL simulation", "Published"], rows, labels=2)


def lattice() -> str:
    rows = []
    for row in bench("lattice"):
        saved = row["cycles_without"] - row["cycles"]
        worth = [whole(saved), f"{saved / row['cycles_without']:.1%}"]
        area = [whole(row["luts"]), whole(row["unit_luts"])]
        rows.append([f"`{row['name']}`", row["label"], *worth, *area])
    headings = ["Instruction", "Matters most to", "Cycles saved", "Share"]
    return table([*headings, "LUTs alone", "LUTs of its unit"], rows, labels=2)


def carryless() -> str:
    configs = {
        "max": "`max`",
        "small_hqc": "`small` with `hqc`",
        "clmul": "`max` without `hqc`",
        "zbkc": "The same with `zbkc` in place of `clmul`",
    }
    rows = ([configs[each], slashed(map(_cycles, bench(f"hqc.1.{each}")))] for each in configs)
    return table(["RTL simulation", "HQC-1"], rows)
