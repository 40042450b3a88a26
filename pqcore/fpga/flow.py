"""From a config and a board to a routed design, and its bitstream."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga import capacity, floorplan, netlist, ram_contents
from pqcore.fpga.board import Board
from pqcore.fpga.boot import flash_image
from pqcore.fpga.clock import BoardClock
from pqcore.fpga.family import ECP5
from pqcore.fpga.router_watch import CongestedError, RouterWatch, UnroutedError
from pqcore.fpga.timing_report import TimingReport, signal_name
from pqcore.fpga.top import System, Top
from pqcore.soc.ram import BlockRam, SinglePortRam
from pqcore.soc.serial import clocks_per_bit
from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import cached, find_cached
from pqcore.toolchain.elf import Image
from pqcore.toolchain.progress import log
from pqcore.units.butterfly import DEFAULT_LATENCY

# The pipeline never uses a word that is read while it is written. Saying so spares the logic
# that Yosys would add around each RAM to define that case.
IGNORE_COLLISIONS = (
    "setparam -set COLLISION_X_MASK 1'b1 "
    "*.regfile/t:$memrd_v2 *.ram/t:$memrd_v2 %u r:CLK_ENABLE=1 %i"
)

_LARGE = 12_000  # LUTs

# Words in an error of nextpnr's packer, and the key of the board file that is to blame.
_CURES = {
    "PAD PLL": 'Set pll_input = "pad"',
    "any PLL BEL": 'Set pll_input = "core"',
    "PLL": "Keep inputs off the PLL's pad, or make clock_mhz the oscillator's,",
    "pin": "Check [pins], pull_up and package",
    "package": "Check package",
}


@dataclass(frozen=True)
class Routed:
    folder: Path

    @cached_property
    def timing(self) -> TimingReport:
        return TimingReport.read(self.folder / "timing.json")


class Design:
    """A config on a board at a clock. Making one checks all that can be checked quickly."""

    def __init__(
        self, config: Config, board: Board, *, mhz: float | None = None, baud: int | None = None
    ) -> None:
        config.require_rtl()
        self._given, self._banks = (config, board), config.issue_width
        self.board, self.config = board.tuned_for(config), board.fit(config)
        self.family = board.chip.family
        self._pins = f"top.{self.family.constraints}"
        capacity.check_floors(config, board)
        capacity.check_ram(self.config, board)
        self.clock = BoardClock(board, mhz or self.board.clock_mhz)
        self.clock_mhz, self.baud = self.clock.mhz, baud or board.baud
        clocks_per_bit(self.clock_mhz * 1e6, self.baud)
        self._device = self.family.device_options(board.make_platform())

    @cached_property
    def sources(self) -> dict[str, str]:
        """The RTLIL and the pin constraints, by file name."""
        log.info("Generating the hardware")
        size = self.config.ram.size
        ram = (
            SinglePortRam()
            if self.config.single_port_ram
            else BlockRam(size=size, words=ram_contents.placeholder(size), banks=self._banks)
        )
        system = System(self.config, ram, clock_hz=self.clock_mhz * 1e6, baud=self.baud)
        top = Top(self.board, system, self.clock.drive)
        files = self.board.make_platform().prepare(top, emit_src=False).files
        return {name: files[name] for name in ("top.il", self._pins)}

    @property
    def tools(self) -> dict[str, str]:
        return {name: yowasp.package_version(name) for name in ("yosys", self.family.nextpnr)}

    def synthesise(self) -> Path:
        """The folder that holds top.json."""
        command = self.family.synthesis
        if not self.board.chip.dsps:
            command = command.replace(" -dsp", "")
        return netlist.synthesise(self.sources["top.il"], f"{IGNORE_COLLISIONS}; {command}")

    @cached_property
    def _netlist(self) -> netlist.Netlist:
        return netlist.Netlist(self.synthesise())

    @cached_property
    def _fixed_sites(self) -> dict[str, str]:
        is_ecp5 = self.family is ECP5
        return floorplan.place_ram(self._netlist.cells, self.board.device) if is_ecp5 else {}

    def pack(self) -> dict[str, int]:
        """The cells used, by type, without placing them."""
        try:
            folder = self._nextpnr("packed", ["--pack-only"], "Packing with nextpnr")
        except yowasp.ToolError as error:
            cures = (cure for words, cure in _CURES.items() if words in str(error))
            if cure := next(cures, None):
                raise PqcoreError(f"{error}\n{cure} in {self.board.file}.") from None
            raise
        cells = json.loads((folder / "timing.json").read_text(encoding="utf-8"))["utilization"]
        return {cell: counts["used"] for cell, counts in cells.items()}

    def usage(self) -> dict[str, int]:
        """report.json's `luts`, `ffs`, `brams` and `dsps`."""
        cells = self.pack()
        used = {key: cells.get(cell, 0) for key, cell in self.family.resources.items()}
        used["ffs"] = self._netlist.count(self.family.flip_flop)
        return {key: used[key] for key in capacity.LABELS}

    def route(self, seed: int) -> Routed:
        """With this seed, for as long as there is any hope."""
        try:
            return self._route(seed, patient=True)
        except UnroutedError as error:
            raise PqcoreError(
                f"seed {seed} {error}, as happens when the FPGA is nearly full. Try another seed."
            ) from None

    def try_seed(self, seed: int) -> Routed:
        """As `route`, but it raises UnroutedError as soon as another seed is the better bet."""
        key = self._key(self._routing_options(seed))
        if find_cached("congested", key):
            raise CongestedError
        try:
            return self._route(seed, patient=False)
        except CongestedError:
            cached("congested", key, lambda _: None)  # so that new firmware does not wait again
            raise

    def _route(self, seed: int, *, patient: bool) -> Routed:
        self._check_dsps()
        used = self.usage()
        self._check_fit(used)
        wait = "ten minutes or more" if used["luts"] > _LARGE else "a few minutes"
        step = f"Placing and routing with nextpnr, seed {seed}: this takes {wait}"
        return Routed(self._nextpnr("routed", self._routing_options(seed), step, patient=patient))

    def _routing_options(self, seed: int) -> list[str]:
        options = [self.family.routed_option, "routed.txt", "--seed", str(seed)]
        options += ["--freq", f"{self.clock_mhz:g}", "--timing-allow-fail"]
        return [*options, *self.family.placer]

    def bitstream(self, routed: Routed, firmware: Image) -> bytes:
        """The one file to program."""
        log.info("Packing the firmware into the bitstream")
        with TemporaryDirectory(prefix="pqcore-") as name:
            folder = Path(name)
            shutil.copy(routed.folder / "routed.txt", folder)
            if not self.config.single_port_ram:
                ram_contents.swap(
                    folder / "routed.txt", firmware.load(self.config.ram), self.family, self._banks
                )
            tool, *options = self.family.pack
            yowasp.run(tool, [*options, "routed.txt", "bitstream"], folder)
            bits = (folder / "bitstream").read_bytes()
        return flash_image(bits, firmware, self.config) if self.config.single_port_ram else bits

    def _arguments(self, options: list[str]) -> list[str]:
        inputs = ["--json", "top.json", f"--{self.family.constraints}", self._pins]
        outputs = ["--report", "timing.json", "-q", "-l", "nextpnr.log"]
        return [*self._device, *inputs, *options, *outputs]

    def _key(self, options: list[str]) -> list[str]:
        inputs = [self.synthesise().name, self.sources[self._pins], json.dumps(self._fixed_sites)]
        return [*inputs, *self._arguments(options), *self.tools.values()]

    def _nextpnr(self, kind: str, options: list[str], step: str, *, patient: bool = True) -> Path:
        def build(folder: Path) -> None:
            log.info("%s", step)
            self._netlist.save(folder, self._fixed_sites)
            pins = self.sources[self._pins]
            (folder / self._pins).write_text(pins, encoding="utf-8", newline="\n")
            minutes = self.family.routing_minutes
            watch = RouterWatch(folder / "nextpnr.log", minutes=minutes, patient=patient)
            yowasp.run(self.family.nextpnr, self._arguments(options), folder, watch=watch)
            (folder / "top.json").unlink()

        return cached(kind, self._key(options), build)

    def _check_dsps(self) -> None:
        if cells := self._netlist.untimed_dsps():
            units = sorted({signal_name(cell).rpartition(".")[0] for cell in cells})
            cure = (
                f"Set butterfly_latency to its default, {DEFAULT_LATENCY}"
                if any("butterfly" in unit for unit in units)
                and self.config.butterfly_latency < DEFAULT_LATENCY
                else "Register both factors and the product of each 16 x 16 multiplication"
            )
            raise PqcoreError(
                f"nextpnr cannot time a path through an iCE40 DSP block, and {', '.join(units)} "
                f"has one without registers of its own, so no Fmax would be true. {cure}, or build "
                "for an ECP5 board."
            )

    def _check_fit(self, used: dict[str, int]) -> None:
        if lacking := capacity.shortages(used, self.board):
            raise PqcoreError(
                f"{self.config.name} does not fit: it needs {'; and '.join(lacking)}. "
                f"{self._what_would_fit()}"
            )

    def _what_would_fit(self) -> str:
        config, board = self._given
        for preset in capacity.alternatives(config, board):
            log.info("It does not fit. Seeing whether the preset %s would", preset.name)
            other = Design(preset, board, mhz=self.clock_mhz, baud=self.baud)
            if not capacity.shortages(other.usage(), board):
                return f"The preset {preset.name} would fit: use --config {preset.name}."
        return "No preset would fit. Lower ram_size, add to trim, or use a larger FPGA."
