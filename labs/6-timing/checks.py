"""The attack against the starter's C, and the student's C against three kinds of leak."""

from collections.abc import Iterator
from copy import copy

from toy import CORE, SECRET_BYTES, Ciphertext, Key, N, Q, Victim, multiply, packed

from pqcore.labs import Work
from pqcore.labs.leaks import leaks_of
from pqcore.labs.oracle import call_with_oracle

FILES = ["decapsulate.c", "attack.py"]
SECONDS = 180


def attack(work: Work) -> None:
    for _ in range(2):
        key = Key(work.random)
        victim = Victim(key, work.original("decapsulate.c"))
        guess = call_with_oracle("attack.py", "attack", victim.measure)
        assert guess == key.s, (
            f"The secret was {key.s}, and attack gave {guess}. {advice(guess, key.s)}"
        )


def advice(guess: object, s: list[int]) -> str:
    if not isinstance(guess, list) or len(guess) != N or any(x not in (-1, 0, 1) for x in guess):
        return f"Return a list of {N} values, each -1, 0 or 1."
    if guess == [-x for x in s]:
        return "Every sign is wrong: the victim computes v - u s, not v + u s."
    if not any(guess):
        return "Put v[i] next to a threshold, so that s[i] decides the bit."
    return "Compare each time with the nearer of two known times, since it varies a little."


def run(work: Work, key: Key, ciphertext: Ciphertext, what: str) -> int:
    """Checks the result, and gives the cycles."""
    result = work.call(CORE, "decapsulate.c", "decapsulate", packed(ciphertext), key.packed())
    assert result.value == (wanted := key.decapsulate(ciphertext)), (
        f"For {what}, decapsulate gives {result.value:#x}, not {wanted:#x}."
    )
    return result.cycles


def try_forgeries(work: Work, key: Key) -> None:
    """A comparison must miss no coefficient, and two differences must not cancel."""
    u, v = key.encrypt(work.random.getrandbits(N))
    even = [at for at, x in enumerate([*u, *v]) if x % 2 == 0]
    for places in [*([at] for at in range(2 * N)), even[:2]]:
        words = [x + (at in places) for at, x in enumerate([*u, *v])]
        names = " and ".join(f"{'uv'[at // N]}[{at % N}]" for at in places)
        forged = [x % Q for x in words]
        run(work, key, (forged[:N], forged[N:]), f"a true ciphertext with 1 added to {names}")


def try_thresholds(work: Work, key: Key) -> None:
    """A forgery gives the hash of z whatever it decrypts to, so only a true ciphertext can show a
    wrong threshold. These keys have just enough noise to put w on the thresholds."""
    key, product = copy(key), multiply(key.a, key.s)
    for one, zero in ((Q // 4 + 1, Q // 4), (3 * Q // 4, 3 * Q // 4 + 1)):
        noise = [one - Q // 2, zero] + [0] * (N - 2)
        key.b = [(x + e) % Q for x, e in zip(product, noise, strict=True)]
        what = f"a true ciphertext with w[0] = {one}, a 1 bit, and w[1] = {zero}, a 0 bit"
        run(work, key, key.encrypt(1), what)


def ciphertexts(work: Work, key: Key) -> Iterator[tuple[str, Ciphertext]]:
    """True ones, spoilt ones and an attacker's, each with its description."""
    for message in (0, 2**N - 1, work.random.getrandbits(N)):
        u, v = key.encrypt(message)
        yield (what := f"the ciphertext of {message:#06x}"), (u, v)
        yield f"{what} with v[{N - 1}] changed", (u, [*v[:-1], (v[-1] + 1) % Q])
    edges = [Q // 4, Q // 4 + 1, 3 * Q // 4, 3 * Q // 4 + 1] * (N // 4)
    for constant in (0, 1):
        yield f"u = {constant}, and v at the thresholds", ([constant] + [0] * (N - 1), edges)


def same_cycles(work: Work) -> str:
    """Of two runs that differ only in the secrets."""
    try_forgeries(work, key := Key(work.random))
    try_thresholds(work, key)
    other, stranger = copy(key), Key(work.random)
    other.s, other.z = stranger.s, stranger.z
    for what, ciphertext in ciphertexts(work, key):
        first, second = (run(work, x, ciphertext, f"{what}, s = {x.s}") for x in (key, other))
        assert first == second, (
            f"On {what}, it takes {first:,} cycles with s = {key.s}, and {second:,} with "
            f"s = {other.s}."
        )
    return f"{first:,} cycles"


def leaks(work: Work) -> Iterator[tuple[str, str]]:
    """The kind of each leak, and a hint. Without -O0, a compiler could hide a secret `if`."""
    key = Key(work.random)
    try_forgeries(work, key)
    try_thresholds(work, key)
    for level in ("-O2", "-O0"):
        for _, ciphertext in ciphertexts(work, key):
            arguments, secret = (packed(ciphertext), key.packed()), (1, SECRET_BYTES)
            for leak in leaks_of(
                CORE, "decapsulate.c", "decapsulate", arguments, secret=secret, level=level
            ):
                place = leak.source_line or f"{leak.address:#x}"
                cause = " The compiler made it: hide your mask." * leak.made_by_compiler
                hint = (
                    f"With {level}, `{leak.instruction}` at {place} has a secret-dependent "
                    f"{leak.kind}."
                    f"{cause}\nSee them all with `pqcore leak secret.c decapsulate.c "
                    f"--config rv32im --cc zig {level}`. The check ignores PQ_PUBLIC and its like."
                )
                yield leak.kind, hint


def same_branches(work: Work) -> None:
    for kind, hint in leaks(work):
        assert kind == "address", hint


def same_addresses(work: Work) -> None:
    """A secret branch chooses which loads run, so it fails this check too."""
    for kind, hint in leaks(work):
        raise AssertionError(hint if kind == "address" else f"Mend the branches first. {hint}")


CHECKS = {attack: 4, same_cycles: 2, same_branches: 2, same_addresses: 2}
