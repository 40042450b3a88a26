"""Makes records: by running a measurement's command, or from the output of an earlier build."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga.board import load_board
from pqcore.fpga.flow import Design
from results import ROOT, records
from results.plan import MEASUREMENTS, Measurement
from results.records import Record
from results.sources import sources_of


def state(measurement: Measurement) -> str:
    record = records.load(measurement.name)
    if record is None:
        return "missing"
    is_current = (record.command, record.sources) == (measurement.command, sources_of(measurement))
    return "current" if is_current else "stale"


def run(measurement: Measurement) -> bool:
    """Whether it gave figures. A build that misses its clock fails, but still prints a report."""
    sources, start = sources_of(measurement), time.monotonic()
    with TemporaryDirectory(prefix="pqcore-") as folder:
        command = [sys.executable, "-m", measurement.module, *measurement.arguments]
        if measurement.is_build:
            command += ["--out", folder]
        printed = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False).stdout
    if not printed:
        return False
    # An extension's file is printed with its whole path, which differs from clone to clone.
    printed = printed.replace(json.dumps(f"{ROOT}{os.sep}")[1:-1].encode(), b"")
    seconds = round(time.monotonic() - start)
    record = Record(measurement.command, sources, seconds, json.loads(printed))
    records.save(measurement.name, record)
    return True


def store_build(path: Path) -> str:
    """Takes in what `pqcore build --json` printed, as a measurement of the present hardware."""
    report = records.read_json(path)
    if not isinstance(report, dict) or report.get("source") != "place and route":
        raise PqcoreError(f"{path} is not a build's report. Give what `build --json` printed.")
    name = f"build.{report['board']}.{report['config']}.{report['seed']}"
    if name not in MEASUREMENTS:
        raise PqcoreError(f"{path} is {name}, which no table shows. Add it to results/plan.py.")
    measurement = MEASUREMENTS[name]
    design = Design(Config.preset(report["config"]), load_board(report["board"]))
    expected = (design.config.settings(), round(design.clock_mhz, 4), design.baud)
    if (report["settings"], report["clock_mhz"], report["baud"]) != expected:
        raise PqcoreError(
            f"{path} has other settings, or another clock or baud rate, than the preset has "
            f"today. Make it again with `{measurement.command}`."
        )
    records.save(name, Record(measurement.command, sources_of(measurement), None, report))
    return name


def store_unrouted(measurement: Measurement) -> None:
    records.save(measurement.name, Record(measurement.command, sources_of(measurement), None, None))
