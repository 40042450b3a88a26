"""The part of `lattice` that was made for ML-DSA. docs/mldsa.md says where each is used."""

from functools import partial

from pqcore import Instruction
from pqcore.primitives.mldsa.parameters import T0_BITS
from pqcore.reference import MLDSA
from pqcore.reference.modular import Modulus

from .mlkem import OPCODE
from .units.rounding import GAMMA2_DIVISORS

Q = MLDSA.q
_MODULUS = Modulus(Q)
_cut = _MODULUS.cut
_record = partial(Instruction, opcode=OPCODE)


def _keep23(pointer: int, candidate: int) -> tuple[int, int]:
    return pointer + 4 * (_cut(candidate) < Q), _cut(candidate)


def _keep4(pointer: int, nibbles: int, limit: int) -> tuple[int, int]:
    return pointer + (nibbles % 16 < limit % 16), nibbles // 16


def _funnel(low: int, high: int, control: int) -> int:
    shift, cleared = control % 32, control // 32 % 32
    return ((high << 32 | low) >> shift) % (1 << (32 - cleared))


def _exceeds(flag: int, x: int, bound: int) -> int:
    return flag % 2 | (min(_cut(x), Q - _cut(x)) >= _cut(bound))


def _centred(value: int, modulus: int) -> int:
    """FIPS 204's mod±, for an even modulus."""
    return value % modulus - modulus * (value % modulus > modulus // 2)


def _high_bits(alpha: int, r: int) -> int:
    r = _cut(r) % Q
    multiple = r - _centred(r, alpha)
    return 0 if multiple == Q - 1 else multiple // alpha


def _power2round(a: int, b: int) -> tuple[int, int]:
    t, unit = _MODULUS.add(_cut(a), _cut(b)), 1 << T0_BITS
    t0 = _centred(t, unit)
    return (t - t0) // unit, unit // 2 - t0


KEEP23 = _record(
    "lattice.keep23",
    funct3=4,
    funct7=0,
    writes=("rd", "rs2"),
    reference=_keep23,
    summary=f"rs2 = its low 23 bits; rd = rs1, plus 4 if those are below {Q}",
)
KEEP4 = _record(
    "lattice.keep4",
    funct3=4,
    funct7=1,
    reads=("rs1", "rs2", "rd"),
    writes=("rs1", "rs2"),
    reference=_keep4,
    summary="rs1 += 1 if the low nibble of rs2 is below that of rd; rs2 >>= 4",
)
FUNNEL = _record(
    "lattice.funnel",
    funct3=5,
    funct2=0,
    reads=("rs1", "rs2", "rs3"),
    reference=_funnel,
    summary="rd = (rs2:rs1) >> rs3[4:0], with its top rs3[9:5] bits cleared",
)
EXCEEDS = _record(
    "lattice.exceeds",
    funct3=5,
    funct2=1,
    reads=("rs1", "rs2", "rs3"),
    reference=_exceeds,
    summary=f"rd = 1 if rs1 is odd or rs3 <= rs2 <= {Q} - rs3, else 0",
)
HIGH_BITS = {
    divisor: _record(
        f"lattice.highbits{divisor}",
        funct3=6,
        funct7=number,
        reads=("rs1",),
        reference=partial(_high_bits, 2 * (Q - 1) // divisor),
        summary=f"rd = ML-DSA's HighBits(rs1), for gamma2 = (q - 1) / {divisor}",
    )
    for number, divisor in enumerate(GAMMA2_DIVISORS)
}
POWER2ROUND = _record(
    "lattice.power2round",
    funct3=6,
    funct7=2,
    writes=("rs1", "rs2"),
    reference=_power2round,
    summary=f"rs1, rs2 = t1, 4096 - t0, from ML-DSA's Power2Round(rs1 + rs2 mod {Q})",
)
