"""The instructions of the sparse product, mod X^n - 1, which comes out 64 bits at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from pqcore import BackgroundInstruction, Instruction
from pqcore.isa.instruction import Results

from .sparse_unit import DENSE_WORDS, DRAINING_CYCLES, POSITION_BITS, TERMS, WINDOW_BITS

NOTES = f"""\
The unit keeps a dense polynomial of up to {DENSE_WORDS:,} words, and up to {TERMS - 1} terms, in
RAM of its own. A term is a position p of the sparse factor, and a position e of a bit to flip in
the product. Positions have {POSITION_BITS} bits. Window j of the product is the xor, over the
terms, of the 64 dense bits from (64 j - p) mod n on, and of bit e if that lies in the window. So
the dense polynomial is loaded with its first 64 bits repeated after its last.

`sparse.window` works in the background for rs1 + {DRAINING_CYCLES} cycles, whatever the positions
are."""

_POSITIONS = 1 << POSITION_BITS


class State:
    def __init__(self) -> None:
        self.dense, self.terms = [0] * DENSE_WORDS, [(0, 0)] * TERMS
        self.is_owned, self.sum = False, 0
        self.start(0)

    def claim(self) -> int:
        was_free, self.is_owned = not self.is_owned, True
        return int(was_free)

    def release(self) -> None:
        self.is_owned = False

    def start(self, n: int) -> None:
        self.n = n % _POSITIONS
        self.words_loaded = self.terms_loaded = self.offset = 0

    def load_dense(self, word: int) -> None:
        self.dense[self.words_loaded % DENSE_WORDS] = word
        self.words_loaded += 1

    def load_term(self, position: int, flip: int) -> None:
        self.terms[self.terms_loaded % TERMS] = (position % _POSITIONS, flip % _POSITIONS)
        self.terms_loaded += 1

    def window(self, weight: int) -> None:
        self.sum = 0
        for position, flip in self.terms[: weight % TERMS]:
            first = self.offset - position + (self.n if position > self.offset else 0)
            self.sum ^= self._dense_from(first % _POSITIONS)
            if 0 <= flip - self.offset < WINDOW_BITS:
                self.sum ^= 1 << flip - self.offset
        self.offset = (self.offset + WINDOW_BITS) % _POSITIONS

    def low(self) -> int:
        return self.sum % (1 << 32)

    def high(self) -> int:
        return self.sum >> 32

    def _dense_from(self, first: int) -> int:
        word, shift = divmod(first, 32)
        a, b, c = (self.dense[(word + n) % DENSE_WORDS] for n in range(3))
        return ((c << 64 | b << 32 | a) >> shift) % (1 << WINDOW_BITS)


def _record(
    funct7: int,
    name: str,
    reference: Callable[..., Results],
    summary: str,
    *,
    reads: Sequence[str] = (),
    writes: Sequence[str] = (),
    kind: Callable[..., Instruction] = Instruction,
) -> Instruction:
    return kind(
        f"sparse.{name}",
        opcode=0x2B,
        funct3=2,
        funct7=funct7,
        reads=reads,
        writes=writes,
        reference=reference,
        summary=summary,
    )


_in_background = partial(
    BackgroundInstruction, steps=lambda weight: bytes(weight % TERMS + DRAINING_CYCLES)
)

RECORDS = [
    _record(0, "claim", State.claim, "rd = 1 if the unit was free; it is now taken", writes=["rd"]),
    _record(1, "release", State.release, "makes the unit free"),
    _record(
        2,
        "start",
        State.start,
        "sets n to rs1, and goes back to the first dense word, term and window",
        reads=["rs1"],
    ),
    _record(3, "dense", State.load_dense, "loads rs1 as the next dense word", reads=["rs1"]),
    _record(
        4, "term", State.load_term, "loads the next term: p = rs1, e = rs2", reads=["rs1", "rs2"]
    ),
    _record(
        5,
        "window",
        State.window,
        "starts on the next window, with the first rs1 terms",
        reads=["rs1"],
        kind=_in_background,
    ),
    _record(6, "low", State.low, "rd = the low word of the latest window", writes=["rd"]),
    _record(7, "high", State.high, "rd = its high word", writes=["rd"]),
]


def random_use(random: Random, buffers: object, reach: object) -> list[tuple[object, ...]]:
    """A product so small that its terms reach the words that it loads."""
    n, weight = random.randint(33, 128), random.randint(1, 3)
    results = [("sparse.window", weight), ("sparse.low",), ("sparse.high",)]
    return [
        ("sparse.start", n),
        *(("sparse.dense", random.getrandbits(32)) for _ in range(6)),
        *(("sparse.term", random.randrange(n), random.randrange(n)) for _ in range(weight)),
        *results,
        *results,
    ]
