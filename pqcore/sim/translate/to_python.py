"""A circuit as a Python generator, which runs a cycle for each set of inputs that it is sent."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

from amaranth.lib import wiring

from pqcore.sim.translate.checks import failure
from pqcore.sim.translate.circuit import Circuit
from pqcore.sim.translate.terms import CHOICE, Term, printer

Cycles = Generator[tuple[int, ...], tuple[int, ...], None]
Stepper = Callable[[], Cycles]


def python_text(component: wiring.Component, inputs: Sequence[str], outputs: Sequence[str]) -> str:
    circuit = Circuit(component, inputs, outputs, word_bits=0)  # a variable is cheaper than a cut
    lines, stores = [f"({''.join(f'i_{name}, ' for name in inputs)}) = yield outputs"], []
    text = printer(circuit.roots, _spell, lambda name, _, value: lines.append(f"{name} = {value}"))
    for n, (memory, *terms, _) in enumerate(circuit.writes):
        lines.append(f"mask{n}, at{n}, word{n} = {', '.join(map(text, terms))}")
        word = f"{memory}[at{n}]"
        stores.append(f"if mask{n}: {word} ^= ({word} ^ word{n}) & mask{n}")
    for fails, template, values in circuit.checks:
        condition, shown = text(fails), ", ".join(map(text, values))
        lines.append(f"if {condition}: raise failure({template!r}, [{shown}])")
    lines.append(f"outputs = ({', '.join(map(text, circuit.outputs.values()))},)")
    for variable, _, value, *_ in circuit.registers:
        lines.append(f"next_{variable.name} = {text(value)}")
        stores.append(f"{variable.name} = next_{variable.name}")

    body = [
        f"{name} = [{', '.join(map(hex, words))}]" for name, (_, words) in circuit.memories.items()
    ]
    body += [f"{variable.name} = {reset:#x}" for variable, reset, *_ in circuit.registers]
    body += ["outputs = ()", "while True:", *(f"    {each}" for each in lines + stores)]
    return "\n    ".join(["def cycles():", *body])


def load(text: str) -> Stepper:
    scope: dict[str, Any] = {"failure": failure}
    exec(compile(text, "<netlist>", "exec"), scope)
    return scope["cycles"]


def _spell(term: Term, arguments: list[str]) -> str:
    if isinstance(term, int):
        return hex(term)
    if term.name == CHOICE:
        return "({1} if {0} else {2})".format(*arguments)
    if term.is_binary:
        return f"({arguments[0]} {term.name} {arguments[1]})"
    return term.name + "".join(f"[{address}]" for address in arguments)
