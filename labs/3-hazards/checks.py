"""Predictions against the simulator, and three functions against their budgets."""

import struct
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path

from pqcore import Config
from pqcore.labs import Work
from pqcore.reference import MLDSA

FILES = ["hazards.S", "answers.toml"]
SECONDS = 120

CORE = Config.preset("pqvalue")
PAIRED = Config.preset("pqvalue", pairing="loads+stores")
Q = MLDSA.q


def predictions(work: Work) -> None:
    for name in ("loads", "products", "chain", "loop"):
        answer = work.answer(name)
        result = work.call(CORE, "snippets.S", name, bytearray(16), 17)
        assert answer == result.cycles - len(result.steps), (
            f"{name} does not lose {answer} cycles. Write down the cycle in which each instruction "
            "starts, as the handout does for `waiting`. Count a taken branch each time that it is "
            f"taken, and leave out what `ret` costs. Then compare with a trace of {name}."
        )


def layer(f: list[int], distance: int, twiddles: Sequence[int]) -> list[int]:
    for low in (i for i in range(len(f)) if not i & distance):
        t = f[low + distance] * twiddles[low // (2 * distance)]
        f[low], f[low + distance] = (f[low] + t) % Q, (f[low] - t) % Q
    return f


def within(
    work: Work, core: Config, name: str, shape: tuple[int, int], model: Callable, budget: int
) -> list[str]:
    """`shape` is the number of coefficients, and of twiddles. It gives the instructions."""
    for _ in range(3):
        f, z = (work.random.choices(range(Q), k=count) for count in shape)
        buffer = bytearray(struct.pack(f"<{len(f)}I", *f))
        result = work.call(core, "hazards.S", name, buffer, *z)
        pairs = zip(struct.unpack(f"<{len(f)}I", buffer), model(list(f), *z), strict=True)
        for i, (found, wanted) in enumerate(pairs):
            assert found == wanted, (
                f"For f = {f} and z = {z}, f[{i}] becomes {found}, not {wanted}.\n"
                f"Follow f[{i}] back from its store. Is it stored at all, and is a register "
                "overwritten before its last use?"
            )
    waits = [
        b for a, b in zip(result.steps, result.steps[1:], strict=False) if b.cycle > a.cycle + 1
    ]
    first = f" The first to wait is `{waits[0].instruction}` at {waits[0].line}." if waits else ""
    if core.pairing != "none":
        pairs = len(result.steps) - len({step.cycle for step in result.steps})
        first += f" Pairs so far: {pairs}. Put each multiplication beside a load or a store."
    assert result.cycles <= budget, f"{name} takes {result.cycles} cycles of {budget}.{first}"
    return [step.instruction for step in result.steps]


def scheduling(work: Work) -> None:
    def model(f: list[int], z1: int, z2: int, z3: int) -> list[int]:
        return layer(layer(f, 4, [z1]), 2, [z2, z3])

    within(work, CORE, "two_layers", (8, 3), model, budget=28)


def three_reads_two_writes(work: Work) -> None:
    used = within(work, CORE, "butterflies", (8, 1), lambda f, z: layer(f, 4, [z]), budget=31)
    for instruction in used:
        assert "btrfly" not in instruction, f"butterflies must do without `{instruction}`."
    ports = work.answer("read_ports"), work.answer("write_ports")
    assert ports == (3, 2), f"{ports} are not the ports. Count what a butterfly reads and writes."


def latency_against_clock(work: Work) -> None:
    best, time = work.answer("best_latency"), work.answer("best_microseconds")
    clocks = tomllib.loads(Path("clocks.toml").read_text(encoding="utf-8"))["mhz"]
    assert best in map(int, clocks), f"best_latency is {best}, which is not in clocks.toml."
    times = {}
    for latency, mhz in clocks.items():
        core = CORE.with_settings(butterfly_latency=int(latency))
        times[int(latency)] = work.profile(core, "mldsa_ntt", bytearray(1024))["mldsa_ntt"] / mhz
    assert times[int(best)] == min(times.values()), (
        f"Another latency beats {best}. Time is cycles divided by MHz: work it out for each."
    )
    assert abs(time / times[int(best)] - 1) < 0.02, (
        f"The NTT does not take {time} microseconds. Divide its cycles at latency {best} by the "
        "clock in MHz."
    )


def pairing(work: Work) -> None:
    within(work, PAIRED, "scale", (12, 1), lambda f, z: [x * z % Q for x in f], budget=27)


CHECKS = {
    predictions: 2,
    scheduling: 2,
    three_reads_two_writes: 2,
    latency_against_clock: 2,
    pairing: 2,
}
