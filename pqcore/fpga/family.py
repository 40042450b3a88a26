"""What differs between FPGA families: the tools, their options and the names of resources."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from amaranth.hdl import Module, Value

from pqcore.fpga import pll


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    synthesis: str
    constraints: str  # the suffix of the pin file, which is also nextpnr's option for it
    routed_option: str
    device_options: Callable[[Any], list[str]]  # from an Amaranth platform
    resources: dict[str, str]  # report.json's keys, and nextpnr's cell types
    pll_choices: Callable[[float], Iterator[pll.Dividers]]
    make_pll: Callable[[Module, pll.Dividers, Any, Value], Value]
    pack: tuple[str, ...]
    bitstream: str


def _ecp5_device(platform: Any) -> list[str]:
    package = platform._nextpnr_package_options[platform.package].upper()
    device = platform._nextpnr_device_options[platform.device]
    return [device, "--package", package, "--speed", platform.speed]


ECP5 = Family(
    name="ecp5",
    synthesis="synth_ecp5 -nowidelut",
    constraints="lpf",
    routed_option="--textcfg",
    device_options=_ecp5_device,
    resources={
        "luts": "TRELLIS_COMB",
        "ffs": "TRELLIS_FF",
        "brams": "DP16KD",
        "dsps": "MULT18X18D",
    },
    pll_choices=pll.ecp5_choices,
    make_pll=pll.ecp5_pll,
    pack=("ecppack", "--compress"),
    bitstream="pqcore.bit",
)


def _ice40_device(platform: Any) -> list[str]:
    package = platform.package.lower() + platform._nextpnr_package_options.get(platform.device, "")
    return [platform._nextpnr_device_options[platform.device], "--package", package]


ICE40 = Family(
    name="ice40",
    synthesis="synth_ice40 -dsp",
    constraints="pcf",
    routed_option="--asc",
    device_options=_ice40_device,
    resources={"luts": "ICESTORM_LC", "brams": "ICESTORM_RAM", "dsps": "ICESTORM_DSP"},
    pll_choices=pll.ice40_choices,
    make_pll=pll.ice40_pll,
    pack=("icepack",),
    bitstream="pqcore.bin",
)


def family_of(platform: Any) -> Family:
    return ICE40 if platform.device.startswith("iCE") else ECP5
