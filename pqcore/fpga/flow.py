"""Synthesis, place and route, and the bitstream."""

import json
import random
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore.config import Config
from pqcore.fpga import pll
from pqcore.fpga.board import Board
from pqcore.fpga.family import family_of
from pqcore.fpga.timing_report import TimingReport
from pqcore.fpga.top import System, Top
from pqcore.soc.ram import BlockRam, SinglePortRam
from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import cached
from pqcore.toolchain.elf import Image
from pqcore.toolchain.progress import log

# The pipeline never uses a word that is read while it is written. Saying so spares the logic
# that Yosys would add around each RAM to define that case.
IGNORE_COLLISIONS = "setparam -set COLLISION_X_MASK 1'b1 *.regfile/t:$memrd_v2 *.ram/t:$memrd_v2"


@dataclass(frozen=True)
class Routed:
    folder: Path
    timing: TimingReport


class Design:
    """A config on a board at a clock. Making one checks all that can be checked quickly."""

    def __init__(self, config: Config, board: Board, *, mhz: float | None = None) -> None:
        board = board.tuned_for(config)
        self.board, self.config = board, board.fit(config)
        platform = board.make_platform()
        self.family = family_of(platform)
        oscillator = platform.default_clk_frequency / 1e6
        dividers = pll.closest(self.family.pll_choices(oscillator), mhz or board.clock_mhz)
        self.clock_mhz = dividers.mhz
        self._device = self.family.device_options(platform)

        # RAM is built with random words, which are swapped for the program afterwards. So new
        # firmware needs no new place and route, and cannot change the timing.
        self._placeholder = random.Random(0).randbytes(self.config.ram.size)
        ram = (
            SinglePortRam()
            if board.single_port_ram
            else BlockRam(size=self.config.ram.size, words=_words(self._placeholder))
        )
        system = System(self.config, ram, clock_hz=self.clock_mhz * 1e6)
        top = Top(
            board, system, lambda m, pin, clock: self.family.make_pll(m, dividers, pin, clock)
        )
        files = platform.prepare(top, emit_src=False).files
        self.sources = {name: files[name] for name in ("top.il", f"top.{self.family.constraints}")}

    @property
    def tools(self) -> dict[str, str]:
        return {
            name: yowasp.package_version(name) for name in ("yosys", f"nextpnr-{self.family.name}")
        }

    def synthesise(self) -> Path:
        """The folder that holds top.json."""
        synthesis = f"{self.family.synthesis} -top top -json top.json"
        script = f"read_rtlil top.il; {IGNORE_COLLISIONS}; {synthesis}"

        def build(folder: Path) -> None:
            log.info("Synthesising with Yosys")
            (folder / "top.il").write_text(self.sources["top.il"], encoding="utf-8")
            yowasp.run("yosys", ["-q", "-l", "yosys.log", "-p", script], folder)

        return cached("netlist", [self.sources["top.il"], script, self.tools["yosys"]], build)

    def pack(self) -> dict[str, int]:
        """The cells used, by type, without placing them."""
        with TemporaryDirectory(prefix="pqcore-") as name:
            folder = Path(name)
            options = [*self._prepare_nextpnr(folder), "--pack-only", "--report", "packed.json"]
            yowasp.run(f"nextpnr-{self.family.name}", options, folder)
            cells = json.loads((folder / "packed.json").read_text(encoding="utf-8"))["utilization"]
        return {cell: counts["used"] for cell, counts in cells.items()}

    def _prepare_nextpnr(self, folder: Path) -> list[str]:
        pins = f"top.{self.family.constraints}"
        shutil.copy(self.synthesise() / "top.json", folder)
        (folder / pins).write_text(self.sources[pins], encoding="utf-8")
        return [*self._device, "--json", "top.json", f"--{self.family.constraints}", pins]

    def route(self, seed: int) -> Routed:
        options = [self.family.routed_option, "routed.txt", "--report", "timing.json"]
        options += ["--seed", str(seed), "--freq", f"{self.clock_mhz:g}", "--timing-allow-fail"]
        options += ["-q", "-l", "nextpnr.log"]

        def build(folder: Path) -> None:
            inputs = self._prepare_nextpnr(folder)
            log.info("Placing and routing with nextpnr, seed %d: this takes a minute or two", seed)
            yowasp.run(f"nextpnr-{self.family.name}", [*inputs, *options], folder)
            (folder / "top.json").unlink()

        key = [self.synthesise().name, *self.sources.values(), *self._device, *options]
        folder = cached("routed", [*key, *self.tools.values()], build)
        return Routed(folder, TimingReport.read(folder / "timing.json"))

    def bitstream(self, routed: Routed, firmware: Image) -> bytes:
        log.info("Packing the firmware into the bitstream")
        with TemporaryDirectory(prefix="pqcore-") as name:
            folder = Path(name)
            shutil.copy(routed.folder / "routed.txt", folder)
            for file, content in (
                ("old.hex", self._placeholder),
                ("new.hex", firmware.load(self.config.ram)),
            ):
                (folder / file).write_text("".join(f"{word:08x}\n" for word in _words(content)))
            swap = ["-i", "routed.txt", "-o", "final.txt", "-f", "old.hex", "-t", "new.hex"]
            yowasp.run("ecpbram", swap, folder)
            tool, *options = self.family.pack
            yowasp.run(tool, [*options, "final.txt", "bitstream"], folder)
            return (folder / "bitstream").read_bytes()


def _words(content: bytes | bytearray) -> list[int]:
    return list(struct.unpack(f"<{len(content) // 4}I", content))
