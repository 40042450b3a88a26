"""Lab 4: Amdahl's law. A share is a fraction of the original time, from 0 to 1."""


def speedup(parts: list[tuple[float, float]]) -> float:
    """The speed-up of the whole, when each (share, factor) speeds up that share by that factor."""
    return 1.0  # step 2


def limit(share: float) -> float:
    """The speed-up that no hardware for that share can beat."""
    return 1.0  # step 2


def factor_needed(share: float, wanted: float) -> float | None:
    """The share's factor that gives the whole the `wanted` speed-up, or None if none is enough."""
    return None  # step 2


if __name__ == "__main__":
    print("A three times as fast should give 1.67:", speedup([(0.6, 3)]))
    print("With B twice as fast too, it should give 2.22:", speedup([(0.6, 3), (0.3, 2)]))
    print("The limit for A should be 2.5:", limit(0.6))
    print("For a speed-up of 2, A should need a factor of 6:", factor_needed(0.6, 2))
    print("For a speed-up of 3, the answer should be None:", factor_needed(0.6, 3))
