"""Every measurement that the docs show: its name, and the command that makes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqcore.config import PRESETS
from pqcore.errors import PqcoreError
from pqcore.fpga.board import load_board


def ecp5_board(preset: str) -> str:
    """Where a preset is compared with the others. `mid` is made for the smallest ULX3S."""
    return "ulx3s-12f" if preset == "mid" else "ulx3s"


SEEDS = range(1, 6)
DESIGNS = (  # a board and a preset
    *((ecp5_board(preset), preset) for preset in PRESETS),
    *(("icebreaker", preset) for preset in ("rv32im", "pqvalue", "small")),
)

# The boards on the README's first table, and the keys that make a simulator run as each does.
BOARDS = {
    "icebreaker": "--set single_port_ram=true",
    "ulx3s-12f": "--set mldsa_form=small",
    "ulx3s": "",
}
SLICES = "sweep.slices"

# The other presets add nothing that SHA-3, SLH-DSA or HQC uses.
HASHING_PRESETS = ("rv32im", "btf", "horcrux", "small", "mid", "max")
CPI_PRESETS = ("rv32im", "btf", "max")

# A suite and a parameter set, and the presets that run it. Runs of many minutes are left out.
SETS = {
    ("mlkem", "512"): ("rv32im", "horcrux", "max"),
    ("mlkem", "768"): tuple(PRESETS),
    ("mlkem", "1024"): ("rv32im", "horcrux", "max"),
    ("mldsa", "44"): ("rv32im", "horcrux", "max"),
    ("mldsa", "65"): tuple(PRESETS),
    ("mldsa", "87"): ("rv32im", "horcrux", "max"),
    ("slhdsa", "128f"): HASHING_PRESETS,
    ("slhdsa", "192f"): ("max",),
    ("slhdsa", "256f"): ("max",),
    ("slhdsa", "128s"): ("max",),
    ("hqc", "1"): HASHING_PRESETS,
    ("hqc", "3"): ("horcrux", "max"),
    ("hqc", "5"): ("horcrux", "max"),
}

# The cores that the papers' area tables need beside the presets. Each is a preset, with keys to set
# and a file of results/ports to add.
CORES = {
    **{preset: (preset, (), None) for preset in PRESETS},
    "three_reads": ("rv32im", (), "results/ports/three_reads.py"),
    "two_writes": ("rv32im", (), "results/ports/two_writes.py"),
    "one_cycle": ("pqvalue", ("butterfly_latency=1",), None),
    "paired": ("rv32im", ("pairing=loads+stores",), None),
}
OSU018 = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib"  # of Debian's qflow-tech-osu018
HORCRUX_LUTS = "luts.horcrux"

# Other people's systems, and the arguments of results.systems for each.
_MEMORIES = {"nocache": "--icache 0", "cache": "", "tcm": "--tcm 256K"}
SYSTEMS = {
    **{
        f"{name}.{preset}": f"wishbone {preset} mlkem mldsa {options}"
        for preset in ("small", "max")
        for name, options in _MEMORIES.items()
    },
    "litex.max": "litex max",
    "cv32e40x.rv32im": "cv32e40x rv32im mlkem mldsa hqc",
    "cv32e40x.horcrux": "cv32e40x horcrux mlkem mldsa hqc",
    "cv32e40x.small": "cv32e40x small mlkem mldsa",
    "picorv32.rv32im": "picorv32 rv32im mlkem mldsa",
    "picorv32.small": "picorv32 small mlkem mldsa",
}


@dataclass(frozen=True)
class Measurement:
    name: str  # words joined by dots, of which the first is the command
    arguments: tuple[str, ...]
    module: str = "pqcore"  # which takes them

    @property
    def command(self) -> str:
        program = self.module if self.module == "pqcore" else f"python -m {self.module}"
        return " ".join([program, *self.arguments])

    @property
    def is_build(self) -> bool:
        return self.arguments[0] == "build"

    @property
    def kind(self) -> str:
        return self.name.partition(".")[0]


def _bench(name: str, options: str = "", engine: str = "compiled") -> Measurement:
    suite = name.partition(".")[0]
    line = f"bench {suite} {options} --engine {engine} --cc gcc --json"
    return Measurement(f"bench.{name}", tuple(line.split()))


def _measurements() -> Iterator[Measurement]:
    for preset in PRESETS:
        yield _bench(f"ntt.{preset}", f"--config {preset}")
    for preset in HASHING_PRESETS:
        yield _bench(f"sha3.{preset}", f"--config {preset}")
    for preset in CPI_PRESETS:
        yield _bench(f"cpi.{preset}", f"--config {preset}")
    for (suite, level), presets in SETS.items():
        # Signing time depends on the message, so every preset signs the same ones.
        messages = "--messages 3" if suite == "mldsa" else ""
        for preset in presets:
            options = f"--only {level} --config {preset} {messages}"
            yield _bench(f"{suite}.{level}.{preset}", options)
    yield _bench("mldsa.65x100.mid", "--only 65 --config mid --messages 100")
    for board, settings in BOARDS.items():
        options = f"--config {load_board(board).recommended} {settings}"
        yield _bench(f"schemes.{board}", f"{options} --messages 100")
    yield _bench("slhdsa.128f.icebreaker", f"--config small {BOARDS['icebreaker']}")
    line = "sweep --config small --set keccak.slices=4,8,16,64 --suite mlkem --only 768"
    line += " --board ulx3s --seeds 1 --jobs 1 --engine compiled --cc gcc --json"
    yield Measurement(SLICES, tuple(line.split()))
    for name in ("small_hqc", "clmul", "zbkc"):
        yield _bench(f"hqc.1.{name}", f"--only 1 --config results/{name}.toml")
    yield _bench("breakdown")
    yield _bench("fusion")
    yield _bench("pairing", engine="model")
    yield _bench("lattice")
    for name, line in SYSTEMS.items():
        yield Measurement(f"system.{name}", tuple(line.split()), "results.systems")
    for name, (preset, settings, extension) in CORES.items():
        line = " ".join([f"area --config {preset}", *(f"--set {each}" for each in settings)])
        line += f" --extension {extension}" if extension else ""
        yield Measurement(f"area.generic.{name}", (*line.split(), "--json"))
    for preset in PRESETS:
        line = f"area --config {preset} --liberty {OSU018} --json"
        yield Measurement(f"area.osu018.{preset}", tuple(line.split()))
    yield Measurement(HORCRUX_LUTS, ("horcrux",), "results.unit_luts")
    for board, preset in DESIGNS:
        for seed in SEEDS:
            line = f"build --board {board} --config {preset} --seed {seed} --json"
            yield Measurement(f"build.{board}.{preset}.{seed}", tuple(line.split()))


MEASUREMENTS = {each.name: each for each in _measurements()}


def select(groups: Sequence[str]) -> list[Measurement]:
    """A group, such as mlkem.max, is every measurement whose name has all of its words."""
    chosen: dict[str, Measurement] = {}
    for group in groups:
        words = set(group.lower().split("."))
        found = {name: each for name, each in MEASUREMENTS.items() if words <= {*name.split(".")}}
        if not found:
            raise PqcoreError(
                f"no measurement is in the group {group!r}. `python -m results status` lists them."
            )
        chosen |= found
    return list((chosen or MEASUREMENTS).values())
