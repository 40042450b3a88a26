"""Lab 6: find the secret from nothing but the time of decapsulations."""

from collections.abc import Callable
from random import Random

from toy import Ciphertext, Key, N, Q, Victim


def attack(measure: Callable[[list[Ciphertext]], list[int]]) -> list[int]:
    """Gives s, as N values that are each -1, 0 or 1.

    `measure` takes a list of ciphertexts (u, v), and gives the cycles that each one took.
    """
    u = [1] + [0] * (N - 1)  # the constant polynomial 1
    v = [Q // 2] + [0] * (N - 1)
    print("Two forged ciphertexts take", measure([(u, [0] * N), (u, v)]), "cycles")
    return [0] * N  # steps 3 and 4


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
