"""Tells the LUT mapper which wires are slow.

Yosys knows neither the ECP5 block RAM's delay nor the long routes to a large RAM. It would take an
instruction to be there at the clock edge, and decode it in twice the levels that there is time for.
"""

from amaranth.hdl import Instance, Module, Signal, Value

# A box that the mapper sees as one nanosecond. The flow reads it first and flattens it last.
BOX = "slow_wire"
BOX_VERILOG = f"""
(* abc9_box, lib_whitebox *)
module {BOX}(input i, output o);
    specify (i => o) = 1000; endspecify
    assign o = i;
endmodule
"""


def slow(m: Module, platform: object, value: Value, *, nanoseconds: int) -> Value:
    """`value` itself, in simulation and in the bitstream."""
    for _ in range(nanoseconds if platform else 0):
        delayed = Signal(len(value), name="slow")
        for source, result in zip(value, delayed, strict=True):
            m.submodules += Instance(BOX, i_i=source, o_o=result)
        value = delayed
    return value
