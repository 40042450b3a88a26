"""The FPGAs that a board may have, and what their data sheets give them.

nextpnr treats a part as the largest one on the same die: it gives an LFE5U-12F all of a 25F. Only
what the data sheet promises is tested by the maker, so designs are held to this table.
"""

from dataclasses import dataclass

from pqcore.fpga.family import ECP5, ICE40, Family


@dataclass(frozen=True)
class Device:
    family: Family
    luts: int
    brams: int
    dsps: int
    single_port_ram: bool = False
    most_that_route: int | None = None  # LUTs, if that is fewer than it has

    @property
    def available(self) -> dict[str, int]:
        return {"luts": self.luts, "ffs": self.luts, "brams": self.brams, "dsps": self.dsps}


_ECP5_SIZES = {"25F": (24_288, 56, 28), "45F": (43_848, 108, 72), "85F": (83_640, 208, 156)}

# iCE40 parts of under 3,000 cells are left out: no preset comes near fitting them.
DEVICES = {
    "LFE5U-12F": Device(ECP5, 12_000, 32, 28),
    **{
        f"{series}-{size}": Device(ECP5, *counts, most_that_route=counts[0] * 99 // 100)
        for series in ("LFE5U", "LFE5UM", "LFE5UM5G")
        for size, counts in _ECP5_SIZES.items()
    },
    "iCE40UP5K": Device(ICE40, 5280, 30, 8, single_port_ram=True),
    "iCE40HX8K": Device(ICE40, 7680, 32, 0),
    "iCE40LP8K": Device(ICE40, 7680, 32, 0),
    "iCE40HX4K": Device(ICE40, 3520, 20, 0),
    "iCE40LP4K": Device(ICE40, 3520, 20, 0),
    "iCE5LP4K": Device(ICE40, 3520, 20, 4),
}
