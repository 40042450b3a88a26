"""Runs the `ntt` suite on a board, through its loader."""

import re
from collections.abc import Sequence

from pqcore.bench import ntt
from pqcore.bench.ntt_results import Results
from pqcore.bench.report import Setting
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga.loader import Loader
from pqcore.fpga.port import Port
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.progress import log

_TABLE_END = re.compile(rb"mlkem_intt.*\n\Z")
_TABLE_ATTEMPTS = 5


def measure(configs: Sequence[Config], *, loader: Loader, compiler: Compiler) -> Results:
    """On a board, whose memory and latency replace those of each config."""
    fitted, cycles = [loader.fit(config) for config in configs], []
    for config in fitted:
        if cycles:
            loader.interrupt()
        loader.start(ntt.firmware(config, compiler))
        log.info("Running the NTT firmware for %s on %s", config.name, loader.port.name)
        cycles.append(ntt.parse(_read_table(loader.port).decode(errors="replace")))
    return Results(Setting(fitted, "board", compiler.description, loader.port.name), cycles)


def _read_table(port: Port) -> bytes:
    """The table has no checksum, so it counts only when it has come twice alike."""
    tables = []
    for _ in range(_TABLE_ATTEMPTS):
        table = port.read_until(_TABLE_END.search)
        if _TABLE_END.search(table) and table in tables:
            return table
        tables.append(table)
        port.write(b" ")  # the firmware prints it again at each key
    raise PqcoreError(
        f"the board on {port.name} did not print the same whole table twice. Check the cable, "
        "and any instruction or primitive that you changed."
    )
