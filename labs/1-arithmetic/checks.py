"""Each circuit, for both standard moduli and two new ones, on edge values and random ones."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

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


def rule(formulas: Callable[..., Values], *, power: int = 1) -> Callable[..., Values]:
    """What a class must give, for inputs below that power of q."""

    def outputs(circuit: Any, **inputs: int) -> Values:
        if max(inputs.values()) >= (limit := circuit.q**power):
            raise ValueError(f"its inputs must be below {limit}")
        return {port: value % circuit.q for port, value in formulas(**inputs).items()}

    return outputs


RULES = {
    "ModAdd": rule(lambda a, b, **_: {"out": a + b}),
    "ModSub": rule(lambda a, b, **_: {"out": a - b}),
    "Barrett": rule(lambda x, **_: {"out": x}, power=2),
    "CooleyTukey": rule(lambda a, b, z, **_: {"a_out": a + b * z, "b_out": a - b * z}),
    "GentlemanSande": rule(lambda a, b, z, **_: {"a_out": a + b, "b_out": (a - b) * z}),
}


def compare(work: Work, name: str, q: int, inputs: Iterable[Values]) -> None:
    kind = getattr(work.module("arithmetic.py"), name, None)
    assert kind, f"arithmetic.py has no class {name}."

    def make() -> Any:
        circuit = kind(q)
        assert getattr(circuit, "q", None) == q, f"{name} must keep its modulus in self.q."
        return circuit

    work.compare(make, inputs, RULES | {kind.__name__: RULES[name]})


def add(work: Work) -> None:
    for q in moduli(work):
        compare(work, "ModAdd", q, operands(work, q, "ab"))


def sub(work: Work) -> None:
    for q in moduli(work):
        compare(work, "ModSub", q, operands(work, q, "ab"))


def barrett(work: Work) -> None:
    for q in moduli(work):
        # An estimate of the quotient is most often wrong just past a large multiple of q.
        quotients = [0, 1, *range(q - 16, q), *work.random.choices(range(q), k=150)]
        values = [k * q + rest for k in quotients for rest in (0, work.random.randrange(q), q - 1)]
        compare(work, "Barrett", q, ({"x": x} for x in values))


def cooley_tukey(work: Work) -> None:
    for q in moduli(work):
        compare(work, "CooleyTukey", q, operands(work, q, "abz"))


def gentleman_sande(work: Work) -> None:
    for q in moduli(work):
        compare(work, "GentlemanSande", q, operands(work, q, "abz"))


CHECKS = {add: 1, sub: 1, barrett: 4, cooley_tukey: 2, gentleman_sande: 2}
