"""Builds a unit, with its shadow and unit_bench.c, as a shared library.

Secrets are followed through the unit's own RTL, so an extension need declare nothing about them.
"""

from pathlib import Path

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.isa.extension import Extension
from pqcore.leak.shadow import SHADOW, SPOILS, with_shadow
from pqcore.sim import builders
from pqcore.sim.remembered import remembered
from pqcore.sim.translate.circuit import Circuit
from pqcore.sim.translate.terms import Node, uses_of
from pqcore.sim.translate.to_c import c_of, circuit_for_c
from pqcore.toolchain.cache import source_digest
from pqcore.toolchain.progress import log
from pqcore.units.coprocessor import Coprocessor
from pqcore.units.interface import StatefulUnit, Unit
from pqcore.units.logic import delayed

MAX_CYCLES = 10_000_000  # of one instruction, with its work in the background

_INPUTS = {"valid": 1, **dict.fromkeys(("op", "immediate", "a", "b", "c", "read_data"), 32)}
_HANDSHAKE = ("ready", "illegal", "done", "busy", "request")
_OUTPUTS = {
    **dict.fromkeys((*_HANDSHAKE, "write"), 1),
    **dict.fromkeys(("first", "second", "address", "write_data"), 32),
}


class Socket(wiring.Component):
    """Any kind of unit, behind one set of ports."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        inputs = {name: In(width) for name, width in _INPUTS.items()}
        super().__init__(inputs | {name: Out(width) for name, width in _OUTPUTS.items()})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.unit = unit = self._unit
        port: dict[str, Signal] = {name: getattr(self, name) for name in _INPUTS | _OUTPUTS}
        m.d.comb += unit.op.eq(port["op"])
        m.d.comb += [x.eq(port[name]) for name, x in zip("abc", unit.sources, strict=False)]
        for name, result in zip(("first", "second"), unit.results, strict=False):
            m.d.comb += port[name].eq(result)
        if any(record.has_immediate for record in unit.extension.instructions):
            m.d.comb += unit.immediate.eq(port["immediate"])

        if not isinstance(unit, StatefulUnit):
            done = delayed(m, "valid", port["valid"], unit.extension.latency - 1)
            m.d.comb += [port["ready"].eq(1), port["done"].eq(done)]
            return m
        m.d.comb += unit.valid.eq(port["valid"] & ~unit.illegal)
        m.d.comb += [port[x].eq(getattr(unit, x)) for x in ("ready", "illegal", "done", "busy")]
        if isinstance(unit, Coprocessor):
            names = ("request", "write", "address", "write_data")
            m.d.comb += [port[name].eq(getattr(unit.memory, name)) for name in names]
            m.d.comb += unit.memory.read_data.eq(port["read_data"])
        return m


def library_of(extension: Extension, config: Config) -> Path:
    """It raises UntranslatableError for a unit that only CXXRTL can simulate."""

    def make() -> str:
        socket = Socket(extension.make_unit(config.ram))
        circuit = circuit_for_c(socket, [*_INPUTS], [*_OUTPUTS], prints=False)
        return c_of(with_shadow(circuit)) + _helpers(circuit)

    def write(folder: Path) -> list[str]:
        log.info("Building a simulator that follows secrets through the %s unit", extension.name)
        (folder / "top.c").write_text(text, encoding="utf-8", newline="\n")
        return []

    text = remembered("shadow", config, None, make, extension.name, source_digest("leak"))
    command = [*builders.C_COMMAND, f"-DMAX_CYCLES={MAX_CYCLES}"]
    sources = [Path(__file__).with_name(name) for name in ("unit_bench.c", "unit_bench.h")]
    return builders.shared_library(sources, command, [text], write)


def _helpers(circuit: Circuit) -> str:
    """The functions of unit_bench.c that must name each register and memory."""
    spoil, forget, find = [], [], []
    for name in dict.fromkeys(each.memory for each in circuit.writes):
        width, words = circuit.memories[name]
        each_word = f"for (int n = 0; n < {len(words)}; n++)"
        all_ones = f"{(1 << width) - 1:#x}uwb"
        spoil.append(f"if (c->o_{SPOILS}{name}) {each_word} c->{SHADOW}{name}[n] = {all_ones};")
        find.append(f"{each_word} if (c->{SHADOW}{name}[n]) return 1;")
    control = _behind_handshake(circuit)
    for variable, reset, *_ in circuit.registers:
        find.append(f"if (c->{SHADOW}{variable.name}) return 1;")
        # Once a wait has been reported, a counter that is back at rest must not blame the next
        # instruction too.
        if variable in control:
            forget.append(
                f"if (c->{variable.name} == {reset:#x}uwb) c->{SHADOW}{variable.name} = 0;"
            )
    bodies = {
        "void spoil_memories": spoil,
        "void forget_control": forget,
        "int has_a_secret": [*find, "return 0;"],
    }
    return "".join(
        "\n".join([f"static {heading}(struct circuit *c) {{", *lines, "}\n"])
        for heading, lines in bodies.items()
    )


def _behind_handshake(circuit: Circuit) -> set[Node]:
    """The terms that the handshake depends on, over any number of cycles."""
    following = {each.variable: each.next for each in circuit.registers}
    found, roots = set[Node](), [circuit.outputs[name] for name in _HANDSHAKE]
    while new := uses_of(roots).keys() - found:
        found |= new
        roots = [following[each] for each in new if each in following]
    return found
