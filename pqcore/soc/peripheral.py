"""The register bus that all peripherals share."""

from amaranth.hdl import Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

PERIPHERAL_BUS = wiring.Signature(
    {
        "selected": Out(1),
        "offset": Out(16),
        "write": Out(1),
        "byte_enables": Out(4),
        "write_data": Out(32),
        "read_data": In(32),
    }
)


class PeripheralBus(wiring.PureInterface):
    """An access takes one cycle, and `read_data` answers in that same cycle."""

    selected: Signal
    offset: Signal
    write: Signal
    byte_enables: Signal
    write_data: Signal
    read_data: Signal
