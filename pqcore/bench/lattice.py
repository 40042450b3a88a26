"""The `lattice` suite: what each of those instructions saves, and what it costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from rich.table import Table

from pqcore.bench import schemes
from pqcore.bench.meter import Meter
from pqcore.bench.report import Setting, empty_table
from pqcore.config import Config
from pqcore.errors import PqcoreError, unknown
from pqcore.extensions.lattice import lattice
from pqcore.fpga.unit_area import unit_area
from pqcore.isa.extension import Extension
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.progress import log


@dataclass(frozen=True)
class Worth:
    setting: Setting
    rows: list[dict[str, Any]]

    def as_json(self) -> dict[str, Any]:
        return self.setting.document("lattice", self.rows)

    def as_table(self) -> Table:
        table = empty_table("instruction")
        table.add_column("matters most to")
        for heading in ("cycles\nsaved", "share", "LUTs\nalone", "LUTs of\nits unit"):
            table.add_column(heading, justify="right")
        for row in self.rows:
            saved = row["cycles_without"] - row["cycles"]
            table.add_row(
                *(row["name"], row["label"], f"{saved:,}", f"{saved / row['cycles_without']:.1%}"),
                *(f"{row[key]:,}" for key in ("luts", "unit_luts")),
            )
        return table

    def notes(self) -> list[str]:
        return [
            *self.setting.notes(),
            "Savings are against firmware made without that one instruction, in the smallest",
            f"parameter set that uses it. Signing is the mean of {schemes.FEW_MESSAGES} messages.",
            "LUTs are from synthesis for ECP5, without decoding or forwarding. The instructions of",
            "a unit share its logic.",
        ]


def worth(
    configs: Sequence[Config], *, engine: str, compiler: Compiler, only: Sequence[str] = ()
) -> Worth:
    config = configs[0]
    if len(configs) > 1 or "lattice" not in config.extensions:
        raise PqcoreError("the lattice suite takes one config, with that extension: try max.")
    units = {
        record: unit for unit in lattice(config.butterfly_latency) for record in unit.instructions
    }
    names = {record.mnemonic.removeprefix("lattice."): record for record in units}
    wanted = [name.lower().removeprefix("lattice.") for name in only] or list(names)
    for name in wanted:
        if name not in names:
            raise unknown("lattice instruction", name, names)

    waiting, rows = [names[name] for name in dict.fromkeys(wanted)], {}
    for scheme, level in _parameter_sets():
        if not waiting:
            break
        meter = Meter(config, engine=engine, compiler=compiler)
        whole = _cycles(meter, scheme, level)
        for record in list(filter(meter.has_linked, waiting)):
            waiting.remove(record)
            log.info("Measuring without %s", record.mnemonic)
            lacking = without(config, record.mnemonic)
            slower = _cycles(meter.with_firmware_for(lacking), scheme, level)
            label = min(whole, key=lambda each: whole[each] / slower[each])
            rows[record] = {
                "name": record.mnemonic,
                "config": config.name,
                "label": label,
                "cycles": whole[label],
                "cycles_without": slower[label],
                "luts": unit_area(units[record], only=record),
                "unit_luts": unit_area(units[record]),
            }
    setting = Setting(configs, engine, compiler.description)
    return Worth(setting, [rows[record] for record in units if record in rows])


def without(config: Config, *mnemonics: str) -> Config:
    """For building firmware only: it runs on `config`, but leaves these instructions unused."""

    class Lacking(Config):
        @cached_property
        def added(self) -> tuple[Extension, ...]:
            return tuple(
                replace(each, instructions=kept)
                for each in config.added
                if (kept := [i for i in each.instructions if i.mnemonic not in mnemonics])
            )

    return Lacking(**{field.name: getattr(config, field.name) for field in fields(config)})


def _parameter_sets() -> Iterator[tuple[str, str]]:
    """The smallest first."""
    for levels in zip(schemes.SETS["mlkem"], schemes.SETS["mldsa"], strict=True):
        yield from zip(("mlkem", "mldsa"), levels, strict=True)


def _cycles(meter: Meter, scheme: str, level: str) -> dict[str, int]:
    options = {"messages": schemes.FEW_MESSAGES} if scheme == "mldsa" else {}
    return {row.label: row.cycles for row in getattr(schemes, scheme)(meter, level, **options)}
