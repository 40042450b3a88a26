"""The Keccak unit's instructions: a state of 200 bytes, and a position in it.

The position counts modulo 256. Bytes 200 to 255 read as zero and cannot be changed.
"""

from typing import Any

from pqcore.isa.background import BackgroundInstruction
from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.isa.keccak import ROUNDS, STATE_BYTES, permuted
from pqcore.units.keccak import POSITION_BITS, KeccakUnit

_OPCODE, _FUNCT3 = 0x2B, 0
_POSITIONS = 1 << POSITION_BITS


class _State:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.bytes, self.position = bytearray(STATE_BYTES), 0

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

    def _pass_over(self, count: int) -> list[tuple[int, int]]:
        """Moves on. Gives each byte that exists, and where it lies in a register."""
        places = [((self.position + step) % _POSITIONS, 8 * step) for step in range(count)]
        self.seek(self.position + count)
        return [(at, shift) for at, shift in places if at < STATE_BYTES]


def keccak() -> Extension:
    def fields(funct7: int, *, reads: bool = False, writes: bool = False) -> dict[str, Any]:
        registers = {"reads": ["rs1"] * reads, "writes": ["rd"] * writes}
        return {"opcode": _OPCODE, "funct3": _FUNCT3, "funct7": funct7, **registers}

    records = [
        Instruction(
            "keccak.clear",
            **fields(0),
            reference=_State.clear,
            summary="zeroes the state and the position",
        ),
        Instruction(
            "keccak.seek",
            **fields(1, reads=True),
            reference=_State.seek,
            summary="sets the position to byte rs1 mod 256",
        ),
        Instruction(
            "keccak.tell",
            **fields(2, writes=True),
            reference=_State.tell,
            summary="rd = the position",
        ),
        Instruction(
            "keccak.absorb",
            **fields(3, reads=True),
            reference=_State.absorb,
            summary="xors rs1 into the 4 bytes at the position, which moves on 4",
        ),
        Instruction(
            "keccak.squeeze",
            **fields(4, writes=True),
            reference=_State.squeeze,
            summary="rd = the 4 bytes at the position, which moves on 4",
        ),
        Instruction(
            "keccak.squeeze3",
            **fields(5, writes=True),
            reference=_State.squeeze3,
            summary="rd = the 3 bytes at the position, which moves on 3",
        ),
        BackgroundInstruction(
            "keccak.permute",
            **fields(6),
            reference=_State.permute,
            steps=lambda: bytes(ROUNDS),
            summary="starts Keccak-f[1600] on the state, and zeroes the position",
        ),
    ]
    return Extension("keccak", records, unit=KeccakUnit, state=_State)
