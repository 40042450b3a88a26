"""Lab 6: find the secret from nothing but the time of decapsulations."""

from collections.abc import Callable
from random import Random

from toy import Ciphertext, Key, N, Q, Victim


def attack(measure: Callable[[list[Ciphertext]], list[int]]) -> list[int]:
    """Gives s, as N values that are each -1, 0 or 1.

    `measure` takes a list of ciphertexts (u, v), and gives the cycles that each one took.
    """

    # With u a small constant, coefficient i is v[i] - u s[i]. Where v is 0, the bit is 0 whatever
    # s is. With v[i] just under the threshold, it is 1 only if u and s[i] differ in sign.
    def query(u: int, i: int, v: int) -> Ciphertext:
        return [u] + [0] * (N - 1), [v * (n == i) for n in range(N)]

    known = [query(1, 0, 0), query(1, 0, Q // 2)]
    zero, one, *times = measure(known + [query(u, i, Q // 4) for i in range(N) for u in (-1, 1)])
    bits = [int(abs(time - one) < abs(time - zero)) for time in times]
    return [plus - minus for plus, minus in zip(bits[::2], bits[1::2], strict=True)]


if __name__ == "__main__":
    key = Key(Random())
    victim = Victim(key, "decapsulate.c")
    messages = [0x0000, 0x0001, 0x8000, 0x0003, 0x00FF, 0xFFFF]
    for message, cycles in zip(
        messages, victim.measure([*map(key.encrypt, messages)]), strict=True
    ):
        print(f"The message {message:016b} takes {cycles} cycles")
    print("Your guess:", attack(victim.measure))
    print("The secret:", key.s)
