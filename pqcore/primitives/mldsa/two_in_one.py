"""Two of ML-DSA's small secret polynomials in one, so that one product with c serves both.

The coefficients of c s1 and c s2 are below 256 in magnitude. So 16 a + 2^14 b keeps a and b apart,
even after q is added to a negative sum. q is 2^23 - 2^13 + 1: its 1 falls below a, and its 2^13
falls in the gap between a and b.
"""

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import WORD_BITS, Value

PART_BITS = 9
PLACES = (4, 14)  # of a and b
SHIFTS = tuple(WORD_BITS - PART_BITS - place for place in PLACES)  # that bring each to the top

# With b at the top, this covers the most that a and q's 2^13 can borrow from it. With a there, it
# carries nothing into a.
_ROUNDING = 3 << WORD_BITS - PART_BITS - 2


def combined(a: int, b: int) -> int:
    return (a << PLACES[0]) + (b << PLACES[1])


def part(loop: Loop, both: Value, shift: str) -> Value:
    """a or b, from `both` in [0, q). The register `shift` holds one of SHIFTS."""
    raised = loop.compute("sll", both, shift, "one of the two to the top")
    rounded = loop.compute("add", raised, loop.constant("rounding", _ROUNDING), "round")
    return loop.compute(
        "srai", rounded, WORD_BITS - PART_BITS, "it alone", Bounds.signed(PART_BITS)
    )
