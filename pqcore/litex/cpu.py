"""The CPU class. It generates the core and its library when LiteX builds the SoC.

The SoC's integrated main RAM becomes the core's local memory, or else its SRAM does. That RAM stays
on the SoC's bus too, through the TCM's slave port.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any, ClassVar

from litex.soc.cores.cpu import CPU, CPU_GCC_TRIPLE_RISCV32
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import Cat, ClockSignal, Constant, Instance, ResetSignal, Signal

from pqcore.config import PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.litex.folder import STANDARD
from pqcore.memory_map import KIB, RAM_STEP, Region
from pqcore.sim.contracts import check_outside
from pqcore.soc.memories import memories_for
from pqcore.soc.wishbone import WISHBONE
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.core_verilog import port_name
from pqcore.toolchain.export import core_files
from pqcore.toolchain.output_folder import update_folder

OUTPUT = "pqcore_core"  # in LiteX's output folder: all that `pqcore generate` writes
INTERRUPTS = 32

_OTHER_SOFTWARE = 32 * KIB  # LiteX's libraries, and a second scheme


def variants_for(folder: Path) -> dict[str, Path | None]:
    """The presets, and each config file beside `folder`. LiteX puts a variant's name in a macro."""
    files = {path.stem: path for path in folder.parent.iterdir() if path.suffix.lower() == ".toml"}
    named = {name: path for name, path in files.items() if re.fullmatch(r"\w+", name, re.ASCII)}
    named.pop("pyproject", None)
    return {STANDARD: folder / f"{STANDARD}.toml"} | dict.fromkeys(PRESETS) | named


@contextmanager
def _as_one_message() -> Iterator[None]:
    try:
        yield
    except PqcoreError as error:
        raise SystemExit(f"pqcore: {error}") from None


def _is_executable(bus: Any, address: Any) -> Any:
    """Whether it is in any slave but the CSRs, some of which change when they are read."""
    regions = (bus.regions[name] for name in bus.slaves if name != "csr")
    matches = (
        (address & (-each.size_pow2 & WORD_MASK)) == each.origin if each.decode else 1
        for each in regions
    )
    return reduce(or_, matches, Constant(0))


class Cpu(CPU):
    # Migen and LiteX make these as they run, so a type checker cannot see them.
    comb: Any
    sync: Any
    specials: Any
    ibus: Any

    category = "softcore"
    family = "riscv"
    name = "pqcore"
    data_width = 32
    endianness = "little"
    gcc_triple = CPU_GCC_TRIPLE_RISCV32
    gcc_flags = "-march=rv32i2p0_m -mabi=ilp32 -mstrict-align -D__pqcore__"
    linker_output_format = "elf32-littleriscv"
    nop = "nop"
    io_regions: ClassVar = {0x8000_0000: 0x8000_0000}  # origin and length
    variants: ClassVar[dict[str, Path | None]]
    icache: ClassVar[str | None] = None

    @staticmethod
    def args_fill(parser: Any) -> None:
        group = parser.add_argument_group(title="pqcore options")
        group.add_argument("--pqcore-icache", help="Size of the instruction cache, or 0 for none.")

    @classmethod
    def args_read(cls, args: Any) -> None:
        cls.icache = args.pqcore_icache

    def __init__(self, platform: Any, variant: str = STANDARD) -> None:
        with _as_one_message():
            file = self.variants[variant]
            self._config = Config.load(file) if file else Config.preset(variant)
            self._memories = memories_for(self._config, icache=self.icache)
        self.platform, self.variant = platform, variant
        self.human_name = f"pqcore ({variant})"
        self.reset, self.interrupt = Signal(), Signal(INTERRUPTS)
        self.ibus, self.dbus, self.tcm = (wishbone.Interface(addressing="word") for _ in range(3))
        self.periph_buses, self.memory_buses = [self.ibus, self.dbus], []
        self._tcm_name, self._tcm_words = "sram", []

        # The core has one external interrupt, so LiteX's lines are gathered here, for irq.h.
        self.irq_mask = CSRStorage(INTERRUPTS, name="irq_mask")
        self.irq_pending = CSRStatus(INTERRUPTS, name="irq_pending")
        self._irq = Signal()
        self.comb += self.irq_pending.status.eq(self.interrupt)
        self.sync += self._irq.eq((self.interrupt & self.irq_mask.storage) != 0)

    def set_reset_address(self, reset_address: int) -> None:
        self.reset_address = reset_address

    def add_soc_components(self, soc: Any) -> None:
        """LiteX calls this before it adds its RAMs, and has no other way to hand one over."""
        self._is_executable = partial(_is_executable, soc.bus)
        if getattr(soc, "integrated_main_ram_size", 0):
            self._tcm_name = "main_ram"
        add_on_bus = soc.add_ram

        def add_ram(
            name: str, origin: int, size: int, contents: Sequence[int] = (), mode: str = "rwx"
        ) -> None:
            if name == self._tcm_name:
                self._add_tcm(soc, Region(origin, size), contents, mode)
            else:
                add_on_bus(name, origin, size, contents=list(contents), mode=mode)

        soc.add_ram = add_ram

    def _add_tcm(self, soc: Any, region: Region, contents: Sequence[int], mode: str) -> None:
        name, config = self._tcm_name, self._config
        with _as_one_message():
            try:
                self._memories = memories_for(
                    config,
                    icache=self.icache,
                    tcm=region.size,
                    tcm_address=region.base,
                    tcm_port=True,
                )
            except PqcoreError as error:
                flag = f"--integrated-{name.replace('_', '-')}-size"
                raise PqcoreError(f"{error} In LiteX, {flag} sets that size.") from None
            shifts = range(0, soc.bus.data_width, 32)
            self._tcm_words = [each >> shift & WORD_MASK for each in contents for shift in shifts]
            if 4 * len(self._tcm_words) > region.size:
                raise PqcoreError(
                    f"{4 * len(self._tcm_words):,} bytes are to fill {name}, which has "
                    f"{region.size:,}. Make it larger."
                )
        room = max(region.size - _OTHER_SOFTWARE, RAM_STEP)  # ML-DSA takes the form that fits it
        self._config = config.with_settings(ram_size=config.ram_size or room)
        on_bus = SoCRegion(origin=region.base, size=region.size, mode=mode)
        soc.bus.add_slave(name, self.tcm, on_bus)
        if contents:
            soc.add_config(f"{name}_INIT", 1)  # so that the BIOS does not test over them

    def do_finalize(self) -> None:
        folder = Path(self.platform.output_dir, OUTPUT)
        with _as_one_message():
            check_outside(self._config, find_compiler(None))
            files = core_files(self._config, self._memories, reset_address=self.reset_address)
            files["data.ld"] = f'REGION_ALIAS("pqcore_data", {self._tcm_name});\n'
            files["tcm.hex"] = "".join(f"{word:08x}\n" for word in self._tcm_words)
            update_folder(folder, files)
        self.platform.add_source(str(folder / "pqcore.v"))

        ports = {"i_clk": ClockSignal("sys"), "i_rst": ResetSignal("sys") | self.reset}
        ports |= {"i_irq_external": self._irq, "i_irq_timer": 0, "i_irq_software": 0}
        for bus in ("ibus", "dbus", "tcm") if self._memories.tcm else ("ibus", "dbus"):
            ports |= self._bus_ports(bus)
        if self._tcm_words:
            ports["p_TCM_FILE"] = (folder / "tcm.hex").as_posix()
        self.specials += Instance("pqcore", **ports)

    def _bus_ports(self, name: str) -> dict[str, Any]:
        """Our addresses count bytes, and LiteX's count words."""
        bus = getattr(self, name)
        signals = {each: getattr(bus, each) for each in WISHBONE.members}
        if name == "tcm":
            signals["adr"] = Cat(Constant(0, 2), bus.adr)
        else:
            signals["adr"] = Signal(32, name=f"{name}_byte_address")
            self.comb += bus.adr.eq(signals["adr"][2:])
        if name == "ibus":
            signals |= self._refuse_stray_fetches(signals["adr"])
        ports = {port_name(name, each): signal for each, signal in signals.items()}
        return {f"{port[-1]}_{port}": signal for port, signal in ports.items()}

    def _refuse_stray_fetches(self, address: Any) -> dict[str, Any]:
        """The core fetches down wrong paths. At an unmapped address LiteX would then hold the whole
        bus until its timeout, which is a million cycles."""
        bus, is_mapped = self.ibus, Signal(name="ibus_is_mapped")
        cyc, stb, err = (Signal(name=f"fetch_{each}") for each in ("cyc", "stb", "err"))
        self.comb += [
            is_mapped.eq(self._is_executable(address)),
            bus.cyc.eq(cyc & is_mapped),
            bus.stb.eq(stb & is_mapped),
            err.eq(bus.err | cyc & ~is_mapped),
        ]
        return {"cyc": cyc, "stb": stb, "err": err}
