"""Amdahl's law on new numbers, and the answers against a profile that is made now."""

import math
from functools import cache

from pqcore import Config
from pqcore.labs import Work

FILES = ["amdahl.py", "answers.toml"]
SECONDS = 120

EXTENSIONS = {"pqvalue": ["pqvalue"], "keccak": ["keccak"], "both": ["pqvalue", "keccak"]}
WHOLE, HASHING, ARITHMETIC = "mlkem768_keygen", ["pq_keccak_f1600"], ["mlkem_ntt", "mlkem_dot3"]
HASHING_FACTOR, ARITHMETIC_FACTOR = 500, 2  # as the handout gives them


def law(work: Work) -> None:
    amdahl, draw = work.module("amdahl.py"), work.random.uniform

    def compare(name: str, *arguments: object, wanted: float | None) -> None:
        found = getattr(amdahl, name)(*arguments)
        both = isinstance(found, int | float) and wanted is not None
        assert math.isclose(found, wanted, rel_tol=1e-6) if both else found is wanted, (
            f"{name}({', '.join(map(str, arguments))}) gives {found!r}, not {wanted}."
        )

    for count in (1, 2, 3, 0):
        parts = [(round(draw(0.05, 0.3), 2), round(draw(1.5, 20), 1)) for _ in range(count)]
        left = 1 - sum(share for share, _ in parts) + sum(share / by for share, by in parts)
        compare("speedup", parts, wanted=1 / left)
    share, factor = round(draw(0.5, 0.9), 2), draw(2, 20)
    compare("limit", share, wanted=1 / (1 - share))
    compare("factor_needed", share, 1 / (1 - share + share / factor), wanted=factor)
    compare("factor_needed", share, 11, wanted=None)


@cache
def profile(work: Work, *extensions: str) -> dict[str, int]:
    core = Config.preset("rv32im", extensions=extensions)
    return work.profile(core, WHOLE, bytearray(1184), bytearray(2400), bytes(64))


def share(work: Work, functions: list[str]) -> float:
    return sum(profile(work)[name] for name in functions) / profile(work)[WHOLE]


def near(work: Work, key: str, wanted: float, *, base: float, advice: str) -> None:
    """Within 8% of its distance from `base`, since 1.0 is no answer for 1.04."""
    answer = work.answer(key)
    if answer < 1 < wanted:
        advice = "A speed-up is the old time divided by the new, so it is more than 1."
    assert abs(answer - wanted) <= 0.08 * (wanted - base), f"{key} is not {answer}. {advice}"


def shares(work: Work) -> None:
    advice = f"Add up the cycles of its functions, and divide by the `total` of {WHOLE}."
    for key in ("hashing_share", "arithmetic_share"):
        work.fraction(key)  # it has the hint for a percentage
    near(work, "hashing_share", share(work, HASHING), base=0.6, advice=advice)
    near(work, "arithmetic_share", share(work, ARITHMETIC), base=0, advice=advice)


def predictions(work: Work) -> None:
    saved = {
        "keccak": share(work, HASHING) * (1 - 1 / HASHING_FACTOR),
        "pqvalue": share(work, ARITHMETIC) * (1 - 1 / ARITHMETIC_FACTOR),
    }
    for name, extensions in EXTENSIONS.items():
        wanted = 1 / (1 - sum(saved[each] for each in extensions))
        advice = "Give `speedup` a (share, factor) for each extension, with the handout's factors."
        near(work, f"predicted_{name}", wanted, base=1, advice=advice)


def measurements(work: Work) -> None:
    for name, extensions in EXTENSIONS.items():
        wanted = profile(work)[WHOLE] / profile(work, *extensions)[WHOLE]
        advice = f"Divide the `total` of {WHOLE} on rv32im by its `total` on the new core."
        near(work, f"measured_{name}", wanted, base=1, advice=advice)


CHECKS = {shares: 2, law: 2, predictions: 3, measurements: 3}
