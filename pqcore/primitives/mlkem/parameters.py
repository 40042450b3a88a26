"""What the primitives need of FIPS 203."""

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.reference import MLKEM

Q, N = MLKEM.q, MLKEM.n
COEFFICIENT_BITS = Q.bit_length()
LANE_BITS = 16  # of a coefficient in memory
MESSAGE_WIDTH = 1
COMPRESSED_WIDTHS = (MESSAGE_WIDTH, 4, 5, 10, 11)  # and d_v and d_u of every parameter set
RANKS = (2, 3, 4)
ETAS = (2, 3)

CANONICAL = Bounds(0, Q - 1)
DECODED = Bounds.unsigned(COEFFICIENT_BITS)  # a key need not be reduced


def packed(low: int, high: int) -> int:
    """Two coefficients, as a word of memory holds them."""
    return low | high << LANE_BITS
