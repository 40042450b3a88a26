"""A component as plain Verilog, with a module for each of its parts."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from amaranth.back import rtlil  # pyright: ignore[reportAttributeAccessIssue]
from amaranth.hdl import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import cached
from pqcore.toolchain.progress import log

Ports = Mapping[str, tuple[wiring.Flow, Value]]  # by their names in the Verilog

# Only the nameless modules, which are mapper hints and so just wires, are flattened. A full `proc`
# leaves no `always @*`, which a simulator may not run until an input changes.
_SCRIPT = (
    "read_rtlil top.il; hierarchy -top {name}; proc -norom; setattr -mod -set keep_hierarchy 1; "
    "setattr -mod -unset keep_hierarchy *$*; flatten; delete t:$check t:$print {left_out}; "
    "memory_collect; opt_expr -keepdc; opt_clean -purge; hierarchy -top {name}; "
    "write_verilog -noattr top.v"
)
# Yosys relies on Verilog's own widening, and on the first match of a case.
_HARMLESS_WARNINGS = ("WIDTH", "CASEOVERLAP", "CASEINCOMPLETE", "UNOPTFLAT", "UNSIGNED", "CMPCONST")


class _Top(wiring.Component):
    """The same logic as `inner`, with a port of its own for each signal."""

    def __init__(self, inner: Any, ports: Ports) -> None:
        self._inner, self._ports = inner, ports
        super().__init__({name: flow(len(value)) for name, (flow, value) in ports.items()})

    def elaborate(self, platform: object) -> Module:
        self._inner._MustUse__used = True  # or Amaranth warns that it was never elaborated
        m = self._inner.elaborate(platform)
        for name, (flow, value) in self._ports.items():
            port = getattr(self, name)
            m.d.comb += port.eq(value) if flow == Out else value.eq(port)
        return m


def modules(
    component: wiring.Component, ports: Ports, *, name: str, unfilled: Sequence[str] = ()
) -> str:
    """Every module's name begins with `name`, so that none can clash in the user's design.

    The memories of the parts in `unfilled` get no initial contents.
    """
    design = rtlil.convert(_Top(component, ports), name=name, emit_src=False)
    design = re.sub(
        rf"^( *(?:module|cell) \\{name})(\.\S+)",
        lambda found: found[1] + re.sub(r"[^\w$]", "_", found[2], flags=re.ASCII),
        design,
        flags=re.MULTILINE,
    )
    left_out = " ".join(f"{name}_{part}/t:$meminit_v2" for part in unfilled)
    script = _SCRIPT.format(name=name, left_out=left_out)

    def build(folder: Path) -> None:
        log.info("Writing the Verilog")
        (folder / "top.il").write_text(design, encoding="utf-8", newline="\n")
        yowasp.run("yosys", ["-q", "-p", script], folder)
        (folder / "top.il").unlink()

    folder = cached("verilog", [design, script, yowasp.package_version("yosys")], build)
    text = (folder / "top.v").read_text(encoding="utf-8")
    return text[text.index("\nmodule ") :]  # Yosys's banner has a path from its own build


def verilog_file(header: Sequence[str], text: str) -> str:
    return "\n".join(
        [
            *(f"// {line}".rstrip() for line in header),
            "\n/* verilator lint_save */",
            *(f"/* verilator lint_off {warning} */" for warning in _HARMLESS_WARNINGS),
            text,
            "/* verilator lint_restore */\n",
        ]
    )


def direction(flow: wiring.Flow) -> str:
    return "in" if flow == In else "out"
