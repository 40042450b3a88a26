"""The NTT on the pqvalue core: first right, then within three budgets."""

import struct
from collections.abc import Sequence

from pqcore import Config
from pqcore.labs import Work
from pqcore.reference import MLDSA

FILES = ["ntt.S"]

CORE = Config.preset("pqvalue")
Q, N = MLDSA.q, MLDSA.n
WORDS = struct.Struct(f"<{N}I")


def transformed(f: Sequence[int], twiddles: Sequence[int]) -> list[int]:
    f = list(f)
    for layer in range(MLDSA.layers):
        distance = N >> (layer + 1)
        for low in (i for i in range(N) if not i & distance):
            t = f[low + distance] * twiddles[2**layer + low // (2 * distance)]
            f[low], f[low + distance] = (f[low] + t) % Q, (f[low] - t) % Q
    return f


def cycles_of(work: Work, f: list[int], twiddles: Sequence[int], described: str) -> int:
    buffer = bytearray(WORDS.pack(*f))
    result = work.call(CORE, "ntt.S", "ntt", buffer, WORDS.pack(*twiddles))
    pairs = zip(WORDS.unpack(buffer), transformed(f, twiddles), strict=True)
    for i, (found, wanted) in enumerate(pairs):
        assert found == wanted, f"For {described}, f[{i}] becomes {found}, not {wanted}."
    return result.cycles


def cycles(work: Work) -> int:
    """The most that any input takes. The simplest come first, since they make the best hints."""
    counts = []
    for i in (0, 1, work.random.randrange(2, N)):
        f = [int(n == i) for n in range(N)]
        counts.append(cycles_of(work, f, MLDSA.twiddles, f"f[{i}] = 1 and all others 0"))
    f, table = (work.random.choices(range(Q), k=N) for _ in range(2))
    random_f = f"a random f = [{f[0]}, {f[1]}, ...]"
    counts.append(cycles_of(work, f, MLDSA.twiddles, random_f))
    counts.append(cycles_of(work, f, table, f"{random_f} and twiddles = [{table[0]}, ...]"))
    return max(counts)


def within(work: Work, budget: int, advice: str) -> None:
    assert (taken := cycles(work)) <= budget, f"It takes {taken:,} cycles of {budget:,}. {advice}"


def correct(work: Work) -> str:
    return f"{cycles(work):,} cycles"


def first_budget(work: Work) -> None:
    within(work, 7_500, "Do two layers in each pass over memory.")


def second_budget(work: Work) -> None:
    within(work, 5_000, "Do three layers in a pass, and look for stalls with `pqcore trace`.")


def third_budget(work: Work) -> None:
    within(work, 3_000, "Do four layers in a pass, and load each twiddle early.")


CHECKS = {correct: 4, first_budget: 2, second_budget: 2, third_budget: 2}
