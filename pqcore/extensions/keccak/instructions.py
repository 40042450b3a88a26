"""The Keccak unit's instructions: a state of 200 bytes, and a position in it.

The position counts modulo 256. Bytes 200 to 255 read as zero and cannot be changed. In the wide
unit, a second, smaller store holds the prefix that the hashes of a Winternitz chain share, and a
tally counts the coefficients that its samplers have kept.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pqcore import BackgroundInstruction, Extension, Instruction
from pqcore.isa.instruction import Results
from pqcore.reference import MLDSA, MLKEM
from pqcore.reference.keccak import (
    ADDRESS_BYTES,
    CHAIN_VALUE_BYTES,
    LANE_BITS,
    LAST_PADDING_BYTE,
    PREFIX_BYTES,
    ROUNDS,
    SHAKE256_RATE,
    SHAKE_DOMAIN,
    STATE_BYTES,
    permuted,
)

from .narrow.timing import Shape
from .narrow.unit import NarrowUnit
from .samplers import MLDSA_BITS, MLKEM_BITS, TALLY
from .unit import POSITION_BITS, KeccakUnit

_OPCODE, _FUNCT3 = 0x2B, 0
_POSITIONS = 1 << POSITION_BITS


class _State:
    def __init__(self) -> None:
        self.clear()
        self.keep()

    def clear(self) -> None:
        self.bytes, self.position = bytearray(STATE_BYTES), 0
        self.count = self.spare = 0

    def seek(self, position: int) -> None:
        self.position = position % _POSITIONS

    def tell(self) -> int:
        return self.position

    def absorb(self, word: int) -> None:
        for at, shift in self._pass_over(4):
            self.bytes[at] ^= word >> shift & 0xFF

    def squeeze(self) -> int:
        return sum(self.bytes[at] << shift for at, shift in self._pass_over(4))

    def squeeze3(self) -> int:
        return sum(self.bytes[at] << shift for at, shift in self._pass_over(3))

    def permute(self) -> None:
        self.bytes, self.position = bytearray(permuted(self.bytes)), 0

    def keep(self) -> None:
        self.prefix = bytes(self.bytes[:PREFIX_BYTES])

    def recall(self) -> None:
        self.bytes, self.position = bytearray(self.prefix.ljust(STATE_BYTES, b"\0")), 0

    def chain(self, step: int, *, n: int) -> None:
        block = bytearray(self.prefix[: n + ADDRESS_BYTES]) + self.bytes[:n] + bytes([SHAKE_DOMAIN])
        self.bytes = block.ljust(STATE_BYTES, b"\0")
        self.bytes[n + ADDRESS_BYTES - 1] ^= step & 0xFF
        self.bytes[SHAKE256_RATE - 1] = LAST_PADDING_BYTE
        self.permute()

    def uniform12(self, base: int) -> tuple[int, int]:
        second, first = divmod(self.squeeze3(), 1 << MLKEM_BITS)
        leading, address = first if first < MLKEM.q else second, base + self.count // 2 * 4
        if self.count % 2:
            low, high = self.spare, leading
            self.spare = second if first < MLKEM.q else self.spare
        else:
            low, high, self.spare = leading, second, leading
        self._count((first < MLKEM.q) + (second < MLKEM.q))
        return high << 16 | low, address

    def uniform23(self, base: int) -> tuple[int, int]:
        candidate, address = self.squeeze3() % (1 << MLDSA_BITS), base + 4 * self.count
        self._count(candidate < MLDSA.q)
        return candidate, address

    def tally(self, word: int) -> int:
        before, given = (
            TALLY.const({"count": self.count, "spare": self.spare}),
            TALLY.from_bits(word),
        )
        self.count, self.spare = given["count"], given["spare"]
        return before.as_bits()

    def _count(self, kept: int) -> None:
        self.count = (self.count + kept) % (1 << TALLY["count"].width)

    def _pass_over(self, count: int) -> list[tuple[int, int]]:
        """Moves on. Gives each byte that exists, and where it lies in a register."""
        places = [((self.position + step) % _POSITIONS, 8 * step) for step in range(count)]
        self.seek(self.position + count)
        return [(at, shift) for at, shift in places if at < STATE_BYTES]


def _port(busy_cycles: Mapping[str, int]) -> list[Instruction]:
    """The instructions that every width has."""
    rows = [
        ("clear", [], [], "zeroes the state and the position"),
        ("seek", ["rs1"], [], "sets the position to byte rs1 mod 256"),
        ("tell", [], ["rd"], "rd = the position"),
        ("absorb", ["rs1"], [], "xors rs1 into the 4 bytes at the position, which moves on 4"),
        ("squeeze", [], ["rd"], "rd = the 4 bytes at the position, which moves on 4"),
        ("squeeze3", [], ["rd"], "rd = the 3 bytes at the position, which moves on 3"),
        ("permute", [], [], "starts Keccak-f[1600] on the state, and zeroes the position"),
    ]
    return [
        _record(name, funct7, getattr(_State, name), summary, busy_cycles.get(name, 0), *fields)
        for funct7, (name, *fields, summary) in enumerate(rows)
    ]


def _chains() -> list[Instruction]:
    """Those that only the wide unit has."""
    copies = f"copies the state's first {PREFIX_BYTES} bytes to the prefix"
    sets = "sets the state to the prefix and zeros, and zeroes the position"
    records = [
        _record("keep", 7, _State.keep, copies, 0, [], []),
        _record("recall", 8, _State.recall, sets, 1, [], []),
    ]
    for funct7, n in enumerate(CHAIN_VALUE_BYTES, 9):
        summary = (
            f"starts SHAKE256 of {n + ADDRESS_BYTES} bytes of the prefix, the last xored with rs1, "
            f"and {n} of the state"
        )
        step = partial(_State.chain, n=n)
        records.append(_record(f"chain{n}", funct7, step, summary, 1 + ROUNDS, ["rs1"], []))
    return records


def _samplers() -> list[Instruction]:
    """Only the wide unit has these either."""
    summaries = {
        "uniform12": f"adds those of the next two 12-bit fields that are below {MLKEM.q} to the "
        "tally; rd = the halves of the word being filled, rs2 = rs1 + that word's offset",
        "uniform23": f"rd = the next 3 bytes, cut to {MLDSA_BITS} bits; rs2 = rs1 + 4 x the tally, "
        f"which then counts rd if that is below {MLDSA.q}",
        "tally": "exchanges the samplers' tally, which `keccak.clear` zeroes: rd = it, it = rs1",
    }
    return [
        _record(name, funct7, getattr(_State, name), summary, 0, ["rs1"], writes)
        for funct7, ((name, summary), writes) in enumerate(
            zip(summaries.items(), (["rd", "rs2"], ["rd", "rs2"], ["rd"]), strict=True), 12
        )
    ]


def _record(
    name: str,
    funct7: int,
    reference: Callable[..., Results],
    summary: str,
    busy_cycles: int,
    reads: Sequence[str],
    writes: Sequence[str],
) -> Instruction:
    in_background = partial(BackgroundInstruction, steps=lambda *_: bytes(busy_cycles))
    return (in_background if busy_cycles else Instruction)(
        f"keccak.{name}",
        opcode=_OPCODE,
        funct3=_FUNCT3,
        funct7=funct7,
        reads=reads,
        writes=writes,
        reference=reference,
        summary=summary,
    )


def keccak(slices: int = LANE_BITS) -> Extension:
    """`slices` is the bits of each lane that a round works on in a cycle."""
    if slices == LANE_BITS:
        records = [*_port({"permute": ROUNDS}), *_chains(), *_samplers()]
        return Extension("keccak", records, unit=KeccakUnit, state=_State)

    class Unit(NarrowUnit):
        shape = Shape(slices)

    busy = Unit.shape.busy_cycles
    return Extension("keccak", _port(busy), unit=Unit, state=_State, start_up=busy["clear"])
