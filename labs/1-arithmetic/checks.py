"""Each circuit, for both standard moduli and two new ones, on edge values and random ones."""

import re
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from amaranth.back import rtlil
from amaranth.sim import Simulator

from pqcore.labs import Work
from pqcore.reference import MLDSA, MLKEM

FILES = ["arithmetic.py"]

Values = dict[str, int]  # by port


def moduli(work: Work) -> list[int]:
    new = [work.random.randrange(17, 256, 2), work.random.randrange(2**12 + 1, 2**20, 2)]
    return [MLKEM.q, MLDSA.q, *new]


def operands(work: Work, q: int, ports: str) -> Iterable[Values]:
    edges = product((0, 1, q // 2, q // 2 + 1, q - 1), repeat=len(ports))
    others = (work.random.choices(range(q), k=len(ports)) for _ in range(200))
    return (dict(zip(ports, values, strict=True)) for values in (*edges, *others))


def compare(
    work: Work, name: str, q: int, inputs: Iterable[Values], expected: Callable[..., Values]
) -> None:
    make = getattr(work.module("arithmetic.py"), name, None)
    assert make, f"arithmetic.py has no class {name}."
    cells = set(re.findall(r"cell \$(\w+)", rtlil.convert(make(q))))
    dividers = cells & {"div", "mod", "divfloor", "modfloor"}
    assert not dividers, f"{name} has % or // on a signal, which makes a divider. Do without."
    assert "dff" not in cells, f"{name} has a register. Use m.d.comb, not m.d.sync."
    circuit = make(q)

    async def testbench(ctx: Any) -> None:
        for given in inputs:
            for port, value in given.items():
                ctx.set(getattr(circuit, port), value)
            for port, value in expected(**given).items():
                found = ctx.get(getattr(circuit, port))
                shown = ", ".join(f"{key} = {number}" for key, number in given.items())
                assert found == value % q, (
                    f"{name}({q}) with {shown} gives {port} = {found}, not {value % q}."
                )

    simulator = Simulator(circuit)
    simulator.add_testbench(testbench)
    simulator.run()


def add(work: Work) -> None:
    for q in moduli(work):
        compare(work, "ModAdd", q, operands(work, q, "ab"), lambda a, b: {"out": a + b})


def sub(work: Work) -> None:
    for q in moduli(work):
        compare(work, "ModSub", q, operands(work, q, "ab"), lambda a, b: {"out": a - b})


def barrett(work: Work) -> None:
    for q in moduli(work):
        # An estimate of the quotient is most often wrong just past a large multiple of q.
        quotients = [0, 1, *range(q - 16, q), *work.random.choices(range(q), k=150)]
        values = [k * q + rest for k in quotients for rest in (0, work.random.randrange(q), q - 1)]
        compare(work, "Barrett", q, ({"x": x} for x in values), lambda x: {"out": x})


def cooley_tukey(work: Work) -> None:
    def expected(a: int, b: int, z: int) -> Values:
        return {"a_out": a + b * z, "b_out": a - b * z}

    for q in moduli(work):
        compare(work, "CooleyTukey", q, operands(work, q, "abz"), expected)


def gentleman_sande(work: Work) -> None:
    def expected(a: int, b: int, z: int) -> Values:
        return {"a_out": a + b, "b_out": (a - b) * z}

    for q in moduli(work):
        compare(work, "GentlemanSande", q, operands(work, q, "abz"), expected)


CHECKS = {add: 1, sub: 1, barrett: 4, cooley_tukey: 2, gentleman_sande: 2}
