"""The attack against the starter's C, and the student's C against three kinds of leak."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from toy import CORE, Ciphertext, Key, N, Q, Victim, packed

from pqcore.labs import Work

FILES = ["decapsulate.c", "attack.py"]
SECONDS = 180


def attack(work: Work) -> None:
    for _ in range(2):
        key = Key(work.random)
        victim = Victim(key, work.original("decapsulate.c"))
        guess = list(work.module("attack.py").attack(victim.measure))
        assert guess == key.s, f"The secret was {key.s}, and attack gave {guess}."


def run(work: Work, key: Key, ciphertext: Ciphertext, what: str) -> Any:
    result = work.call(CORE, "decapsulate.c", "decapsulate", packed(ciphertext), key.packed())
    assert result.value == (wanted := key.decapsulate(ciphertext)), (
        f"For {what}, decapsulate gives {result.value:#x}, not {wanted:#x}."
    )
    return result


def try_forgeries(work: Work, key: Key) -> None:
    """A comparison must miss no coefficient, and two differences must not cancel."""
    u, v = key.encrypt(work.random.getrandbits(N))
    even = [at for at, x in enumerate([*u, *v]) if x % 2 == 0]
    for places in [*([at] for at in range(2 * N)), even[:2]]:
        words = [x + (at in places) for at, x in enumerate([*u, *v])]
        names = " and ".join(f"{'uv'[at // N]}[{at % N}]" for at in places)
        forged = [x % Q for x in words]
        run(work, key, (forged[:N], forged[N:]), f"a true ciphertext with 1 added to {names}")


def pairs(work: Work) -> Iterator[tuple[Any, Any, str]]:
    """Two runs that differ only in the secrets, with what they were given."""
    try_forgeries(work, key := Key(work.random))
    other, stranger = copy(key), Key(work.random)
    other.s, other.z = stranger.s, stranger.z
    for message in (0, 2**N - 1, work.random.getrandbits(N)):
        u, v = key.encrypt(message)
        what, last = f"the ciphertext of {message:#06x}", (v[-1] + 1) % Q
        cases = {what: (u, v), f"{what} with v[{N - 1}] changed": (u, [*v[:-1], last])}
        if message == 0:  # coefficients on each side of both thresholds
            edges = [Q // 4, Q // 4 + 1, 3 * Q // 4, 3 * Q // 4 + 1] * (N // 4)
            cases["u = 1, and v at the thresholds"] = ([1] + [0] * (N - 1), edges)
        for what, ciphertext in cases.items():
            first, second = (run(work, x, ciphertext, f"{what}, s = {x.s}") for x in (key, other))
            yield first, second, f"On {what}, with s = {key.s} and with s = {other.s},"


def same_cycles(work: Work) -> str:
    for first, second, what in pairs(work):
        assert first.cycles == second.cycles, (
            f"{what} it takes {first.cycles:,} and {second.cycles:,} cycles."
        )
    return f"{first.cycles:,} cycles"


def same_branches(work: Work) -> None:
    for first, second, what in pairs(work):
        for before, one, two in zip(first.steps, first.steps[1:], second.steps[1:], strict=False):
            assert one.pc == two.pc, (
                f"{what} the runs part after `{before.instruction}` at {before.line}."
            )


def same_addresses(work: Work) -> None:
    for first, second, what in pairs(work):
        for one, two in zip(first.steps, second.steps, strict=False):
            assert one.pc == two.pc, "Mend the branches first."
            assert one.address == two.address, (
                f"{what} `{one.instruction}` at {one.line} goes to {one.address:#x} and to "
                f"{two.address:#x}."
            )


CHECKS = {attack: 4, same_cycles: 2, same_branches: 2, same_addresses: 2}
