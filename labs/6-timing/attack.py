"""Lab 6: find the secret from nothing but the time of decapsulations."""

from collections.abc import Callable
from random import Random

from toy import Ciphertext, Key, N, Victim


def attack(measure: Callable[[list[Ciphertext]], list[int]]) -> list[int]:
    """Gives s, as N values that are each -1, 0 or 1."""
    print("A ciphertext of zeros takes", measure([([0] * N, [0] * N)]), "cycles")
    return [0] * N  # step 3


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
