"""Which of ML-DSA's two forms a RAM has room for. docs/mldsa.md describes the forms."""

from pqcore.memory_map import BANK_SIZE, KIB

CHOICES = ("auto", "fast", "small")

# For each parameter set: the fast form's stack for signing, a key pair, a signature and the
# library's tables, with a few KiB left for the program's own variables.
FAST_DATA_BYTES = {"44": 48 * KIB, "65": 68 * KIB, "87": 104 * KIB}
CODE_BYTES = 60 * KIB  # of one set's three functions, the runtime and a short program


def forms(choice: str, *, ram_size: int, single_port_ram: bool) -> dict[str, str]:
    """The form of each set. With "auto", a set has the fast form if it can sign in that form."""
    if choice != "auto":
        return dict.fromkeys(FAST_DATA_BYTES, choice)
    room = BANK_SIZE if single_port_ram else ram_size - CODE_BYTES
    return {name: "fast" if needs <= room else "small" for name, needs in FAST_DATA_BYTES.items()}
