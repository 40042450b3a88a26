"""SamplePolyCBD (FIPS 203, algorithm 8): each coefficient is eta bits' sum less eta others'."""

from collections.abc import Callable, Iterator
from functools import partial

from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Value
from pqcore.codegen.kernel.unrolling import elementwise_kernel
from pqcore.codegen.packing import unpack
from pqcore.codegen.target import Target
from pqcore.primitives.backends import canonical
from pqcore.primitives.backends.modular import ModularBackend
from pqcore.primitives.mlkem.parameters import CANONICAL, LANE_BITS, N, Q, packed
from pqcore.primitives.mlkem.streams import COEFFICIENT_BYTES, from_words
from pqcore.primitives.ranges import library_backend
from pqcore.reference import MLKEM

RAISE = 4  # a sample plus this is positive, and has bit 2 set unless the sample is negative


def canonical_sum(name: str, target: Target) -> Kernel:
    """Adds the message to its noise. With no negative input, it can beat `mlkem_add`."""
    backend = library_backend(target, MLKEM)
    if isinstance(backend, ModularBackend) or "add" in backend.roles:
        return sum_kernel(name, backend.add, COEFFICIENT_BYTES)
    return sum_kernel(name, partial(canonical.add_halves, q=Q), WORD_BYTES)


def sum_kernel(name: str, add: Callable[[Loop, Value, Value], Value], size: int) -> Kernel:
    h, f, g = (Array(each, f"a{position}", size) for position, each in enumerate("hfg"))

    def body(loop: Loop, index: int) -> None:
        a, b = (loop.load(each, index, CANONICAL) for each in (f, g))
        loop.store(h, index, add(loop, a, b))

    summary = [f"h = f + g, on and to {CANONICAL}, in elements of {size} bytes."]
    groups = N * COEFFICIENT_BYTES // size
    return elementwise_kernel(name, summary, {h: 1, f: 1, g: 1}, body, groups=groups)


def cbd_summary(eta: int) -> str:
    return f"SamplePolyCBD_{eta}. Gives {CANONICAL}."


def cbd(name: str, target: Target, *, eta: int) -> Kernel:
    width = 2 * eta

    def elements(loop: Loop, words: Iterator[Value]) -> Iterator[Value]:
        bits = 32 - 32 % (2 * width)  # as many whole twos as a register holds
        for chunk in words if bits == 32 else unpack(loop, words, bits, junk=True):
            raised = _raised_samples(loop, chunk, eta, bits)
            for start in range(0, bits, 2 * width):
                yield _two_mod_q(loop, raised, start, width)

    return from_words(name, cbd_summary(eta), elements, width=width, lanes=2)


def bit_sums(loop: Loop, chunk: Value, eta: int, bits: int) -> Value:
    """Replaces every eta bits with their sum, all at once."""
    lowest = loop.constant("the first bit of each sum", _every(eta, 1, bits))
    sums = _masked(loop, chunk, 0, lowest)
    for shift in range(1, eta):
        sums = loop.compute("add", sums, _masked(loop, chunk, shift, lowest), "count ones")
    return sums


def _raised_samples(loop: Loop, chunk: Value, eta: int, bits: int) -> Value:
    """Replaces each coefficient's 2 eta bits with its sample plus RAISE."""
    sums = bit_sums(loop, chunk, eta, bits)
    first = loop.constant("the first sum of each sample", _every(2 * eta, (1 << eta) - 1, bits))
    raises = loop.constant("raise", _every(2 * eta, RAISE, bits))
    x = loop.compute("add", _masked(loop, sums, 0, first), raises, "x, raised")
    return loop.compute("sub", x, _masked(loop, sums, eta, first), "x - y, raised")


def _every(spacing: int, value: int, bits: int) -> int:
    return sum(value << start for start in range(0, bits, spacing))


def _masked(loop: Loop, value: Value, shift: int, mask: Value) -> Value:
    shifted = loop.compute("srli", value, shift, "next bits") if shift else value
    return loop.compute("and", shifted, mask, "keep these")


def _two_mod_q(loop: Loop, raised: Value, start: int, width: int) -> Value:
    def twice(name: str, value: int) -> Value:
        return loop.constant(f"{name}, twice", packed(value, value))

    both = loop.compute("srli", raised, start, "two samples") if start else raised
    both = loop.compute("andi", both, (2 * RAISE << width) - 1, "only those")
    spread = loop.constant("a copy in the high half", 1 + (1 << LANE_BITS - width))
    halves = loop.compute("mul", both, spread, "one for each half")
    halves = loop.compute("and", halves, twice("7", 2 * RAISE - 1), "only those")
    signs = loop.compute("srli", halves, RAISE.bit_length() - 1, "not negative?")
    signs = loop.compute("and", signs, twice("1", 1), "only that")
    plus_q = loop.compute("add", halves, twice(f"q - {RAISE}", Q - RAISE), "sample + q")
    excess = loop.compute("mul", signs, loop.constant("q", Q), "q or 0")
    return loop.compute("sub", plus_q, excess, "mod q")
