"""Simulates a student's combinational circuit, and traces a wrong output to the class at fault."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from amaranth.sim import Simulator

from pqcore.errors import PqcoreError
from pqcore.labs.slips import Built, Make, Part, PortPath, spelt, where
from pqcore.units.netlist import ir, nir

Values = dict[str, int]  # by port

# It takes a component and its inputs by name, and gives the right outputs. If that component
# need not cope with such inputs, it raises a ValueError that says what they must be.
Rule = Callable[..., Values]

_DIVIDERS = ("u//", "s//", "u%", "s%")


class Circuit:
    def __init__(self, make: Make, rules: Mapping[str, Rule]) -> None:
        self._built, self._rules = Built(make), rules
        self._check_cells()

    def compare(self, inputs: Iterable[Values]) -> None:
        top = self._built.top
        ports = {spelt(path): port for path, port in top.inputs.items()}

        async def testbench(ctx: Any) -> None:
            for given in inputs:
                for name, value in given.items():
                    ctx.set(_port(top, ports, name), value)
                if wrong := self._wrong_output(ctx, top):
                    raise PqcoreError("\n".join([wrong, *self._causes(ctx)]))

        simulator = Simulator(self._built.fragment)
        simulator.add_testbench(testbench)
        simulator.run()

    def _check_cells(self) -> None:
        design = self._built.fragment.prepare(list(self._built.top.ports.values()))
        try:
            netlist = ir.build_netlist(design)
        except nir.CombinationalCycle as error:  # the simulator might never settle
            raise PqcoreError(
                "a signal is computed from itself. A wire has one value, not an old and a new "
                f"one, so give the new value a Signal of its own.\n{error}"
            ) from None
        except ir.DriverConflict as error:
            raise PqcoreError(
                "a signal is driven from two places. Connect to a part's inputs and from its "
                f"outputs: in `x.eq(y)`, the value goes from y to x.\n{error}"
            ) from None
        owners = {info.name: _owner(fragment) for fragment, info in design.fragments.items()}
        for cell in netlist.cells:
            if getattr(cell, "operator", None) in _DIVIDERS:
                problem = "% or // on a signal makes a divider. Do without."
            elif isinstance(cell, nir.FlipFlop):
                problem = "this signal is a register. Use m.d.comb, not m.d.sync."
            else:
                continue
            file, line = cell.src_loc
            owner = owners[netlist.modules[cell.module_idx].name]
            raise PqcoreError(where(file, line, owner) + problem)

    def _wrong_output(self, ctx: Any, part: Part) -> str:
        given, found = _values(ctx, part.inputs), _values(ctx, part.outputs)
        for name, wanted in self._rules[part.name](part.component, **given).items():
            if _port(part, found, name) != wanted:
                return f"{_shown(part, given)} gives {name} = {found[name]}, not {wanted}."
        return ""

    def _causes(self, ctx: Any) -> list[str]:
        """The likeliest kind of cause alone, since one slip brings on the later kinds."""
        return (
            self._built.slips()
            or [*self._faulty_parts(ctx), *self._overflows(ctx)]
            or list(self._open_ports())
        )

    def _inner_parts(self) -> list[Part]:
        return [part for part in self._built.parts if part is not self._built.top]

    def _faulty_parts(self, ctx: Any) -> list[str]:
        """A part that is wrong may feed nonsense to the next, so such a part comes first."""
        wrong, misused = [], []
        for part in (each for each in self._inner_parts() if each.name in self._rules):
            try:
                if fault := self._wrong_output(ctx, part):
                    wrong.append(f"The fault is in {part.name}, so mend that first: {fault}")
            except ValueError as limit:
                shown = _shown(part, _values(ctx, part.inputs))
                misused.append(f"{part.made_at}this part is used as {shown}, but {limit}.")
        return wrong or misused

    def _overflows(self, ctx: Any) -> Iterator[str]:
        for fragment, each, always in self._built.assignments():
            if not self._built.is_wire(each.lhs):
                continue
            given, kept = ctx.get(each.rhs), ctx.get(each.lhs)
            # Under an m.If, equal low bits are the sign that this assignment is the one in force.
            if given != kept and (given - kept) % 2 ** len(each.lhs) == 0 and (always or kept):
                is_sign = given < 0 and not each.lhs.shape().signed
                kind = "unsigned" if is_sign else "too narrow"
                file, line = each.src_loc
                yield (
                    f"{where(file, line, _owner(fragment))}`{each.lhs.name}` is {kind}: its "
                    f"{len(each.lhs)} bits turn {given} into {kept}. Unless you meant that, "
                    "declare it as Signal(range(lowest, highest + 1))."
                )

    def _open_ports(self) -> Iterator[str]:
        driven = {
            id(x) for _, each, _ in self._built.assignments() for x in each.lhs._lhs_signals()
        }
        top = self._built.top
        for path, port in top.outputs.items():
            if id(port) not in driven:
                name = spelt(path)
                yield f"{top.name} never drives {name}. Write `m.d.comb += self.{name}.eq(...)`."
        for part in self._inner_parts():
            for path, port in part.inputs.items():
                if id(port) not in driven:
                    yield f"{part.made_at}nothing drives input {spelt(path)} of this {part.name}."


def _owner(fragment: Any) -> str:
    return type(fragment.origins[0]).__name__ if fragment.origins else "the circuit"


def _port(part: Part, ports: Mapping[str, Any], name: str) -> Any:
    if name not in ports:
        raise PqcoreError(f"{part.name} has lost its port {name}. Keep the starter's ports.")
    return ports[name]


def _values(ctx: Any, ports: Mapping[PortPath, Any]) -> Values:
    return {spelt(path): ctx.get(port) for path, port in ports.items()}


def _shown(part: Part, given: Values) -> str:
    """As in `ModAdd(3329) with a = 1, b = 2`."""
    modulus = f"({q})" if (q := getattr(part.component, "q", None)) else ""
    return f"{part.name}{modulus} with " + ", ".join(f"{x} = {n}" for x, n in given.items())
