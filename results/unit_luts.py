"""python -m results.unit_luts PRESET: the LUTs of each extension's units by themselves, as JSON."""

import json
import sys
from typing import Any

from pqcore.config import Config
from pqcore.fpga.unit_area import unit_area, unit_netlist
from pqcore.isa.extension import Extension
from pqcore.toolchain import yowasp
from pqcore.toolchain.versions import tool_versions

# As HORCRUX's paper has it: the six-input LUTs of an UltraScale+, and no DSP blocks.
ULTRASCALE = "synth_xilinx -family xcup -flatten -nodsp -nosrl -nowidelut -noiopad -noclkbuf"


def _row(unit: Extension) -> dict[str, Any]:
    netlist = unit_netlist(unit, ULTRASCALE)
    return {
        "name": unit.name,
        "lut6": netlist.count("LUT") + netlist.count("INV"),  # an inverter takes a LUT too
        "flip_flops": netlist.count("FD"),
        "lut4": unit_area(unit),
    }


if __name__ == "__main__":
    rows = [_row(each) for each in Config.preset(sys.argv[1]).added if each.unit]
    tools = tool_versions() | {"yosys": yowasp.package_version("yosys")}
    print(json.dumps({"rows": rows, "source": "synthesis", "tools": tools}))
