"""The part of `lattice` that was made for ML-KEM. It works on two coefficients a register."""

from collections.abc import Callable, Sequence
from functools import partial

from pqcore import Domain, Instruction
from pqcore.isa.instruction import Results
from pqcore.primitives.mlkem.parameters import COMPRESSED_WIDTHS, LANE_BITS, Q

from . import two_lanes

OPCODE = 0x5B
ARITHMETIC, COMPRESS, DECOMPRESS, SAMPLE = range(4)  # funct3

LANE_NOTES = """\
Each half is a signed operand, whose sign is its bit 15. It is treated as `pqvalue`'s instructions
treat a word: halves in (-q, q) give the right residues, in [0, q)."""


def _record(
    name: str,
    code: tuple[int, int],
    reference: Callable[..., Results],
    summary: str,
    *,
    reads: Sequence[str] = ("rs1",),
    writes: Sequence[str] = ("rd",),
    domain: Domain | None = None,
) -> Instruction:
    return Instruction(
        f"lattice.{name}",
        opcode=OPCODE,
        funct3=code[0],
        funct7=code[1],
        reads=reads,
        writes=writes,
        reference=reference,
        summary=summary,
        domain=domain,
    )


def arithmetic() -> list[Instruction]:
    # As in PQ.V.ALU.E, a third source comes from the rd field.
    two, three = ("rs1", "rs2"), ("rs1", "rs2", "rd")
    rows = [
        ("mul2", two_lanes.mul, two, ("rd",), "rd = rs1 * rs2"),
        ("ct2", two_lanes.ct, three, two, "rs1, rs2 = rs1 + rs2 * rd, rs1 - rs2 * rd"),
        ("gs2", two_lanes.gs, three, two, "rs1, rs2 = rs1 + rs2, (rs1 - rs2) * rd"),
        ("cross2", two_lanes.cross, three, ("rs1",), "rs1 += rs2 * (rd.high, rd.low)"),
        (
            "fold2",
            two_lanes.fold,
            three,
            ("rs1",),
            "rs1 = (rs1.low, rs2.low) + (rs1.high, rs2.high) * rd",
        ),
    ]
    return [
        _record(
            name,
            (ARITHMETIC, number),
            reference,
            f"{summary} mod {Q}, in each half",
            reads=reads,
            writes=writes,
            domain=Domain(Q, range(1 - Q, Q), lane_bits=LANE_BITS),
        )
        for number, (name, reference, reads, writes, summary) in enumerate(rows)
    ]


def coding() -> list[Instruction]:
    records = []
    for d in COMPRESSED_WIDTHS:
        records += [
            _record(
                f"compress{d}",
                (COMPRESS, d),
                partial(two_lanes.compress, d),
                f"rd = the halves of rs1 + rs2, compressed into two {d}-bit fields",
                reads=("rs1", "rs2"),
            ),
            _record(
                f"decompress{d}",
                (DECOMPRESS, d),
                partial(two_lanes.decompress, d),
                f"rd = the two lowest {d}-bit fields of rs1, decompressed into halves",
            ),
        ]
    return [
        *records,
        _record(
            "encode12", (COMPRESS, 12), two_lanes.encode, "rd = rs1's halves as two 12-bit fields"
        ),
        _record(
            "decode12", (DECOMPRESS, 12), two_lanes.decode, "rd = rs1's two 12-bit fields as halves"
        ),
    ]


def sampling() -> list[Instruction]:
    return [
        _record(
            "accept12",
            (SAMPLE, 0),
            two_lanes.accept,
            f"rs1 = its two 12-bit fields as halves, one below {Q} first; "
            "rd = rs2 + 2 for each that is",
            reads=("rs1", "rs2"),
            writes=("rd", "rs1"),
        ),
        _record(
            "binomial2",
            (SAMPLE, 2),
            lambda word: (two_lanes.binomial(2, word), word >> 8),
            f"rd = two centred binomial samples mod {Q}, from 8 bits of rs1; rs1 >>= 8",
            writes=("rd", "rs1"),
        ),
        _record(
            "binomial3",
            (SAMPLE, 3),
            partial(two_lanes.binomial, 3),
            f"rd = two centred binomial samples mod {Q}, from 12 bits of rs1",
        ),
    ]
