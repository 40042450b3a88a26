"""Whether a design fits its FPGA, and the words for one that does not."""

import math
import operator
from typing import NamedTuple

from pqcore.config import PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.fpga.board import Board
from pqcore.memory_map import BOOT_ROM, RAM_STEP, format_size
from pqcore.primitives.choice import chosen

LABELS = {"luts": "LUTs", "ffs": "flip-flops", "brams": "block RAMs", "dsps": "DSPs"}


class Floor(NamedTuple):
    """Any core with these extensions and options takes more than this, even with every trim."""

    extensions: tuple[str, ...]
    options: dict[str, int]
    resource: str  # a key of LABELS
    amount: int


# Those that are too much for some FPGA of the family. A test holds each below what synthesis gives.
FLOORS = {
    "ecp5": [Floor(("pqvalue", "lattice", "keccak"), {"keccak.slices": 64}, "luts", 12_000)],
    "ice40": [
        Floor(("horcrux",), {}, "luts", 5_280),
        Floor(("keccak",), {"keccak.slices": 16}, "brams", 32),
        Floor(("keccak",), {"keccak.slices": 64}, "luts", 7_680),
        *(Floor(("pqvalue", "keccak"), {"keccak.slices": n}, "luts", 5_280) for n in (4, 8)),
    ],
}


def shortages(used: dict[str, int], board: Board) -> list[str]:
    """A phrase for each resource that there is too little of."""
    available, most = board.chip.available, board.chip.most_that_route
    lacking = [
        f"{count:,} {LABELS[key]}, {count - available[key]:,} more than the {available[key]:,} "
        f"of the {board.device}"
        for key, count in used.items()
        if count > available[key]
    ]
    if most and most < used.get("luts", 0) <= available["luts"]:
        lacking.append(f"{used['luts']:,} LUTs, and over {most:,} do not route on this FPGA")
    return lacking


def check_floors(config: Config, board: Board) -> None:
    """Refuses a core that is known not to fit, without making any hardware."""
    if floor := _floor_above(config, board):
        nearest = alternatives(config, board)[0].name
        raise PqcoreError(
            f"{config.name} does not fit: it needs over {floor.amount:,} {LABELS[floor.resource]}, "
            f"and the {board.device} has {board.chip.available[floor.resource]:,}. The nearest "
            f"choice is --config {nearest}, with no other options or extensions."
        )


def alternatives(config: Config, board: Board) -> list[Config]:
    """Presets that may fit where `config` does not: the board's own, then ever smaller ones."""

    def is_near(preset: Config) -> bool:
        if preset.name == board.recommended and chosen(config, "pq_sponge"):
            return True
        sizes = [(len(c.instructions), c.paired, c.has_coprocessor) for c in (preset, config)]
        return all(map(operator.le, *sizes))

    presets = [Config.preset(name, ram_size=config.ram_size) for name in PRESETS]
    presets.sort(key=lambda each: (each.name != board.recommended, -len(each.instructions)))
    return [each for each in presets if is_near(each) and not _floor_above(each, board)]


def _floor_above(config: Config, board: Board) -> Floor | None:
    """One that the config stands on, and that the FPGA does not reach."""
    for floor in FLOORS[board.chip.family.name]:
        least = Config(extensions=floor.extensions, options=floor.options)
        has_all = all(part in config.parts for part in least.parts)
        if has_all and floor.amount >= board.chip.available[floor.resource]:
            return floor
    return None


def check_ram(config: Config, board: Board) -> None:
    """Refuses a size that cannot fit whatever the core is, without making any hardware."""
    if config.single_port_ram:
        return
    family = board.chip.family
    others = BOOT_ROM.size // family.bram_bytes + 1  # the UART's
    blocks = _ram_blocks(config.ram.size, config, board) + others
    if lacking := shortages({"brams": blocks}, board):
        twice = " Its block RAM has one read port, so RAM is kept twice."
        size = _largest_ram(board.chip.brams - others, config, board)
        raise PqcoreError(
            f"{format_size(config.ram.size)} of RAM, the boot ROM and the UART need {lacking[0]}."
            f"{twice if family.ram_copies > 1 else ''} "
            + (f"Set ram_size to {format_size(size)} or less." if size else "Use a larger FPGA.")
        )


def _ram_blocks(size: int, config: Config, board: Board) -> int:
    """With paired issue RAM is two banks, and each takes its block RAMs in whole steps."""
    family, step = board.chip.family, RAM_STEP * config.issue_width
    return math.ceil(size / step) * step * family.ram_copies // family.bram_bytes


def _largest_ram(blocks: int, config: Config, board: Board) -> int:
    """The bytes that this many block RAMs can hold, which may be none."""
    size = 0
    while _ram_blocks(size + RAM_STEP, config, board) <= blocks:
        size += RAM_STEP
    return size
