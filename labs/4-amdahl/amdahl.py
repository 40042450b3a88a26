"""Lab 4: Amdahl's law. A share is a fraction of the original time, from 0 to 1."""


def speedup(parts: list[tuple[float, float]]) -> float:
    """Of the whole, when each (share, factor) makes that share that many times as fast."""
    return 1.0  # step 2


def limit(share: float) -> float:
    """The speed-up that no hardware for that share can beat."""
    return 1.0  # step 2


def factor_needed(share: float, wanted: float) -> float | None:
    """For that share, so that the whole has the `wanted` speed-up. None if no factor is enough."""
    return None  # step 2


if __name__ == "__main__":
    print("Half of the time made twice as fast should give 1.33:", speedup([(0.5, 2)]))
