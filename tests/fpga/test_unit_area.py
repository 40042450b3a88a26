import pytest

from pqcore import Config
from pqcore.fpga.family import ECP5
from pqcore.fpga.unit_area import unit_netlist


@pytest.mark.slow
def test_a_stateful_unit_keeps_its_state():
    """The divider's remainder, quotient and divisor would go if nothing could start it."""
    divider = Config.preset("rv32im").owners["div"]
    assert unit_netlist(divider, ECP5.synthesis).count(ECP5.flip_flop) > 3 * 32
