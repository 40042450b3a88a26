"""The NTT on the pqvalue core: first right, then within three budgets."""

import struct
from collections.abc import Sequence
from typing import Any

from pqcore import Config
from pqcore.labs import Work
from pqcore.reference import MLDSA

FILES = ["ntt.S"]

CORE = Config.preset("pqvalue")
Q, N = MLDSA.q, MLDSA.n
WORDS = struct.Struct(f"<{N}I")
BUTTERFLY = "pq.ct_btrfly_dil"


def after_each_layer(f: Sequence[int], twiddles: Sequence[int]) -> list[list[int]]:
    states, f = [], list(f)
    for layer in range(MLDSA.layers):
        distance = N >> (layer + 1)
        for low in (i for i in range(N) if not i & distance):
            t = f[low + distance] * twiddles[2**layer + low // (2 * distance)]
            f[low], f[low + distance] = (f[low] + t) % Q, (f[low] - t) % Q
        states.append(f.copy())
    return states


def count(run: Any, mnemonic: str) -> int:
    return sum(step.instruction.startswith(mnemonic) for step in run.steps)


def progress(run: Any, found: list[int], states: list[list[int]]) -> str:
    """What a wrong result says about its cause."""
    if found in states:
        return f"All is right up to layer {states.index(found)}. Add the layers after it."
    if (done := count(run, BUTTERFLY)) != (needed := MLDSA.layers * N // 2):
        return f"It runs {done:,} butterflies of {needed:,}. Look at where each loop ends."
    return "The number of butterflies is right, so look at their registers and their twiddles."


def checked_run(work: Work, f: list[int], twiddles: Sequence[int], described: str) -> Any:
    buffer = bytearray(WORDS.pack(*f))
    run = work.call(CORE, "ntt.S", "ntt", buffer, WORDS.pack(*twiddles))
    found, states = list(WORDS.unpack(buffer)), after_each_layer(f, twiddles)
    for i, wanted in enumerate(states[-1]):
        assert found[i] == wanted, (
            f"For {described}, f[{i}] becomes {found[i]}, not {wanted}.\n"
            + progress(run, found, states)
        )
    return run


def slowest_run(work: Work) -> Any:
    """A random f comes first, since only that shows how many layers are right."""
    f, table = (work.random.choices(range(Q), k=N) for _ in range(2))
    random_f = f"a random f = [{f[0]}, {f[1]}, ...]"
    runs = [
        checked_run(work, f, MLDSA.twiddles, random_f),
        checked_run(work, f, table, f"{random_f} and twiddles = [{table[0]}, ...]"),
    ]
    for i in (0, 1, work.random.randrange(2, N)):
        f = [int(n == i) for n in range(N)]
        runs.append(checked_run(work, f, MLDSA.twiddles, f"f[{i}] = 1 and all others 0"))
    return max(runs, key=lambda run: run.cycles)


def spent(run: Any) -> str:
    kinds = {"butterflies": BUTTERFLY, "loads": "lw", "stores": "sw"}
    counts = {kind: count(run, mnemonic) for kind, mnemonic in kinds.items()}
    counts["other instructions"] = len(run.steps) - sum(counts.values())
    counts["lost cycles"] = run.cycles - len(run.steps)
    return ", ".join(f"{number:,} {kind}" for kind, number in counts.items())


def within(work: Work, budget: int, advice: str) -> None:
    run = slowest_run(work)
    assert run.cycles <= budget, f"It takes {run.cycles:,} cycles of {budget:,}. {advice}"


def correct(work: Work) -> str:
    run = slowest_run(work)
    return f"{run.cycles:,} cycles: {spent(run)}"


def first_budget(work: Work) -> None:
    within(work, 7_500, "Do two layers in each pass, and load twiddles where it waits.")


def second_budget(work: Work) -> None:
    within(work, 5_000, "Do three layers in a pass, and look for stalls with `pqcore trace`.")


def third_budget(work: Work) -> None:
    within(work, 3_000, "Do four layers in a pass, and load each twiddle early.")


CHECKS = {correct: 4, first_budget: 2, second_budget: 2, third_budget: 2}
