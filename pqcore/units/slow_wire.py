"""Hints for the LUT mapper. Neither changes what the circuit does, or leaves a cell behind.

Yosys knows neither the ECP5 block RAM's delay nor the long routes to a large RAM, and to save a LUT
it will put a late signal at the bottom of a deep tree.
"""

from amaranth.hdl import Instance, Module, Signal, Value

# The mapper sees a box of one nanosecond, which the flow then replaces with a wire.
BOX = "slow_wire"
_PORTS = f"module {BOX}(input i, output o);"
BOX_FOR_MAPPING = f"(* abc9_box, blackbox *) {_PORTS} specify (i => o) = 1000; endspecify endmodule"
BOX_AS_WIRE = f"{_PORTS} assign o = i; endmodule"


def slow(m: Module, platform: object, value: Value, *, nanoseconds: int) -> Value:
    """`value`, which the mapper takes to arrive that much later."""
    for _ in range(nanoseconds if platform else 0):
        delayed = Signal(len(value), name="slow")
        for source, result in zip(value, delayed, strict=True):
            m.submodules += Instance(BOX, i_i=source, o_o=result)
        value = delayed
    return value


def finished(m: Module, platform: object, value: Value) -> Value:
    """`value`, whose logic the mapper may not mix with what follows."""
    return slow(m, platform, value, nanoseconds=1)
