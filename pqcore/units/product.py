"""A product, split to suit the DSP blocks of both FPGA families."""

from amaranth.hdl import Cat, Module, Signal, Value

from pqcore.units.logic import named, registered_if

DSP_WIDTH = 16  # iCE40 has 16 x 16 multipliers, ECP5 18 x 18


def partial_products(m: Module, x: Value, y: Value, *, is_cut: bool) -> list[Signal]:
    """Low x low, low x high, high x low and high x high, for factors of up to 32 bits.

    A signed factor has a signed high half. Registering each product on its own lets it stay inside
    its DSP block.
    """
    return [
        registered_if(is_cut, m, f"partial_{x_name}_{y_name}", x_half * y_half)
        for x_name, x_half in (("low", x[:DSP_WIDTH]), ("high", x.shift_right(DSP_WIDTH)))
        for y_name, y_half in (("low", y[:DSP_WIDTH]), ("high", y.shift_right(DSP_WIDTH)))
    ]


def sum_partial_products(m: Module, partials: list[Signal]) -> Value:
    low, cross_a, cross_b, high = partials
    cross = named(m, "cross", cross_a + cross_b)
    return Cat(low[:DSP_WIDTH], Cat(low[DSP_WIDTH:], high) + cross)
