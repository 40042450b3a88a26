"""Liberty files for the tests: Debian's real one, and a small one whose delays are easy to add."""

from pathlib import Path

import pytest

OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
needs_osu018 = pytest.mark.skipif(not OSU018.exists(), reason="install qflow-tech-osu018")


def tables(rise, fall):
    """Each delay grows by 10 ps for a unit of load, and by a tenth of the input's slew. Every
    output has a slew of 20 ps."""
    delays = {"cell_rise": rise, "cell_fall": fall}
    return "".join(
        f'{kind} (grid) {{ values ("{x}, {x + 10}", \\\n "{x + 20}, {x + 30}"); }}\n'
        for kind, x in delays.items()
    ) + "".join(f'{edge}_transition (scalar) {{ values ("20"); }}\n' for edge in ("rise", "fall"))


def gate(name, area, function, inputs, sense):
    pins = "".join(f"pin ({each}) {{ direction : input; capacitance : 1; }}\n" for each in inputs)
    return f"""cell ("{name}") {{ area : {area}; {pins}
      pin (Y) {{ direction : output; function : "{function}";
        timing () {{ related_pin : "{" ".join(inputs)}"; timing_sense : {sense}_unate; {tables(30, 10)} }}
    }} }}"""


CELLS = {
    "inverter": gate("inv", 2, "A'", "A", "negative"),
    "buffer": gate("buf", 4, "A", "A", "positive"),
    "NAND": gate("big_nand", 9, "!(A B)", "AB", "negative")
    + gate("nand", 3, "(!A) | (!B)", "AB", "negative"),
    "flip-flop": f"""cell (dff) {{ area : 15;
      ff (IQ, IQN) {{ next_state : "D"; clocked_on : "C"; }}
      pin (C) {{ direction : input; capacitance : 1; }}
      pin (D) {{ direction : input; capacitance : 2;
        timing () {{ related_pin : "C"; timing_type : setup_rising;
          rise_constraint (scalar) {{ values ("5"); }} fall_constraint (scalar) {{ values ("7"); }} }} }}
      pin (Q) {{ direction : output; function : "IQ";
        timing () {{ related_pin : "C"; timing_type : rising_edge; {tables(100, 200)} }} }} }}""",
}


def small_library(without=None):
    cells = "\n".join(text for name, text in CELLS.items() if name != without)
    return f"""/* A comment, with a {{ and a é. */
library (small) {{
  time_unit : "1ps" ; capacitive_load_unit (1, ff);  // another comment
  vil : 0.3 * VDD
  lu_table_template (grid) {{
    variable_1 : total_output_net_capacitance; variable_2 : input_net_transition;
    index_1 ("0, 2"); index_2 ("0, 100");
  }}
{cells}
}}
"""
