import pytest

from pqcore import Config
from pqcore.fpga.board import Board
from pqcore.fpga.flow import Design

UP5K = Board(
    name="up5k",
    description="",
    platform="icebreaker.ICEBreakerPlatform",
    clock_mhz=24,
    ram_size=131072,
    single_port_ram=True,
)


@pytest.mark.slow
def test_pqvalue_packs_into_the_up5k():
    cells = Design(Config.preset("pqvalue"), UP5K).pack()
    assert cells["ICESTORM_LC"] <= 5280
    assert cells["ICESTORM_DSP"] <= 8
    assert cells["ICESTORM_RAM"] == 12  # two banks, three read ports, two 16-bit halves
