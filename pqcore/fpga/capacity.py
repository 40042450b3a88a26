"""Whether a design fits its FPGA, and the words for one that does not."""

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga.board import Board
from pqcore.memory_map import BOOT_ROM, RAM_SIZES, format_size

LABELS = {"luts": "LUTs", "ffs": "flip-flops", "brams": "block RAMs", "dsps": "DSPs"}


def shortages(used: dict[str, int], board: Board) -> list[str]:
    """A phrase for each resource that there is too little of."""
    available = board.chip.available
    return [
        f"{count:,} {LABELS[key]}, {count - available[key]:,} more than the {available[key]:,} "
        f"of the {board.device}"
        for key, count in used.items()
        if count > available[key]
    ]


def check_ram(config: Config, board: Board) -> None:
    """Refuses a size that cannot fit whatever the core is, without making any hardware."""
    family = board.chip.family

    def lacking(size: int) -> list[str]:
        blocks = (size * family.ram_copies + BOOT_ROM.size) // family.bram_bytes + 1  # the UART's
        return shortages({"brams": blocks}, board)

    if config.single_port_ram or not lacking(config.ram.size):
        return
    largest = RAM_SIZES[0]
    while not lacking(2 * largest):
        largest *= 2
    why = " Its block RAM has one read port, so RAM is kept twice." if family.ram_copies > 1 else ""
    raise PqcoreError(
        f"{format_size(config.ram.size)} of RAM, the boot ROM and the UART need "
        f"{lacking(config.ram.size)[0]}.{why} Set ram_size to {format_size(largest)} or less."
    )
