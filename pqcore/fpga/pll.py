"""The PLL of each family: its dividers for a wanted clock, and its primitive."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from amaranth.hdl import Const, Instance, IOValue, Module, Signal, Value

from pqcore.errors import PqcoreError

TOLERANCE = 0.005


@dataclass(frozen=True)
class Dividers:
    """The output is input / reference * feedback / output."""

    input_mhz: float
    reference: int
    feedback: int
    output: int

    @property
    def compared_mhz(self) -> float:
        return self.input_mhz / self.reference

    @property
    def vco_mhz(self) -> float:
        return self.compared_mhz * self.feedback

    @property
    def mhz(self) -> float:
        return self.vco_mhz / self.output


def closest(choices: Iterable[Dividers], mhz: float) -> Dividers:
    # Of equally close settings, the first that compares phases most often has the least jitter.
    ranked = sorted(choices, key=lambda each: (round(abs(each.mhz - mhz), 6), each.reference))
    if not abs(ranked[0].mhz - mhz) <= TOLERANCE * mhz:
        below = max((each.mhz for each in ranked if each.mhz < mhz), default=None)
        above = min((each.mhz for each in ranked if each.mhz > mhz), default=None)
        nearest = " or ".join(f"--freq {each:.6g}" for each in (below, above) if each)
        raise PqcoreError(
            f"the PLL cannot make {mhz:g} MHz from {ranked[0].input_mhz:g} MHz. Use {nearest}."
        )
    return ranked[0]


def ecp5_choices(input_mhz: float) -> Iterator[Dividers]:
    for reference, feedback in product(range(1, 41), range(1, 81)):
        vco = Dividers(input_mhz, reference, feedback, 1)
        if 10 <= vco.compared_mhz <= 400 and 400 <= vco.vco_mhz <= 800:
            yield from (Dividers(input_mhz, reference, feedback, n) for n in range(2, 129))


def ecp5_pll(m: Module, dividers: Dividers, source: Value, clock: Value) -> Value:
    """Drives `clock`; returns the lock signal. CLKOP closes the loop and CLKOS is the output."""
    feedback, locked = Signal(), Signal()
    tied_low = ("RST", "STDBY", "PHASESEL0", "PHASESEL1", "PLLWAKESYNC", "ENCLKOP")
    m.submodules.pll = Instance(
        "EHXPLLL",
        *(("i", name, Const(0)) for name in tied_low),
        *(("i", name, Const(1)) for name in ("PHASEDIR", "PHASESTEP", "PHASELOADREG")),
        a_FREQUENCY_PIN_CLKI=f"{dividers.input_mhz:g}",
        a_FREQUENCY_PIN_CLKOS=f"{dividers.mhz:g}",
        a_ICP_CURRENT="12",
        a_LPF_RESISTOR="8",
        a_MFG_ENABLE_FILTEROPAMP="1",
        a_MFG_GMCREF_SEL="2",
        p_FEEDBK_PATH="CLKOP",
        p_CLKI_DIV=dividers.reference,
        p_CLKFB_DIV=1,
        p_CLKOP_ENABLE="ENABLED",
        p_CLKOP_DIV=dividers.feedback,
        p_CLKOP_CPHASE=dividers.feedback - 1,
        p_CLKOS_ENABLE="ENABLED",
        p_CLKOS_DIV=dividers.output,
        p_CLKOS_CPHASE=dividers.output - 1,
        i_CLKI=source,
        i_CLKFB=feedback,
        o_CLKOP=feedback,
        o_CLKOS=clock,
        o_LOCK=locked,
    )
    return locked


def ice40_choices(input_mhz: float) -> Iterator[Dividers]:
    for reference, feedback, shift in product(range(1, 17), range(1, 129), range(1, 7)):
        each = Dividers(input_mhz, reference, feedback, 1 << shift)
        if 10 <= each.compared_mhz <= 133 and 533 <= each.vco_mhz <= 1066 and 16 <= each.mhz <= 275:
            yield each


def ice40_pll(m: Module, dividers: Dividers, source: Value | IOValue, clock: Value) -> Value:
    """Drives `clock` from the PLL's own pad or from any signal; returns the lock signal."""
    locked = Signal()
    form, port = ("PAD", "PACKAGEPIN") if isinstance(source, IOValue) else ("CORE", "REFERENCECLK")
    m.submodules.pll = Instance(
        f"SB_PLL40_{form}",
        ("i", port, source),
        p_FEEDBACK_PATH="SIMPLE",
        p_DIVR=dividers.reference - 1,
        p_DIVF=dividers.feedback - 1,
        p_DIVQ=dividers.output.bit_length() - 1,
        p_FILTER_RANGE=1 + sum(dividers.compared_mhz >= edge for edge in (17, 26, 44, 66, 101)),
        i_RESETB=Const(1),
        i_BYPASS=Const(0),
        o_PLLOUTGLOBAL=clock,
        o_LOCK=locked,
    )
    return locked
