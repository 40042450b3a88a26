"""The sites of an ECP5's block RAMs, and which of them the RAM gets."""

import re

import pytest

from pqcore.fpga.devices import DEVICES
from pqcore.fpga.floorplan import place_ram, sites_of


@pytest.mark.parametrize("device", ["LFE5U-25F", "LFE5UM-45F", "LFE5UM5G-85F"])
def test_the_database_has_as_many_sites_as_the_data_sheet(device):
    assert len(sites_of(device)) == DEVICES[device].brams


def test_the_ram_is_one_patch_with_equal_bits_together():
    names = [f"system.ram.memory{bank}.0.{bit}" for bit in range(32) for bank in ("", "1")]
    cells = {name: {"type": "DP16KD"} for name in [*reversed(names), "system.soc.rom.0.0"]}
    placed = place_ram(cells | {"system.ram.lut.0.0": {"type": "LUT4"}}, "LFE5U-85F")
    assert placed.keys() == {*names} and len({*placed.values()}) == 64
    columns = [int(re.match(r"X(\d+)/Y\d+/EBR[0-3]$", placed[name])[1]) for name in names]
    assert columns == sorted(columns) and columns[-1] - columns[0] < 64  # of the chip's 126
