"""The five PQ.V.ALU.E instructions for any modulus, and what they mean on any input."""

from dataclasses import dataclass

from pqcore.isa.instruction import Instruction


@dataclass(frozen=True)
class Modulus:
    """Arithmetic mod q. Sources and results are cut to q's width, so every input is defined."""

    q: int

    def cut(self, value: int) -> int:
        return value % (1 << self.q.bit_length())

    def add(self, a: int, b: int) -> int:
        total = self.cut(a) + self.cut(b)
        return self.cut(total - self.q if total >= self.q else total)

    def sub(self, a: int, b: int) -> int:
        difference = self.cut(a) - self.cut(b)
        return self.cut(difference + self.q if difference < 0 else difference)

    def mul(self, a: int, b: int) -> int:
        return self.cut(a) * self.cut(b) % self.q

    def ct(self, a: int, b: int, z: int) -> tuple[int, int]:
        return self.add(a, self.mul(b, z)), self.sub(a, self.mul(b, z))

    def gs(self, a: int, b: int, z: int) -> tuple[int, int]:
        return self.add(a, b), self.mul(self.sub(a, b), z)


@dataclass(frozen=True, kw_only=True)
class ModularInstruction(Instruction):
    """Kernel generators find these by what they compute, never by a preset's name."""

    q: int
    operation: str  # the method of `Modulus`: add, sub, mul, ct or gs


# Operation: name, funct3, summary.
_OPERATIONS = {
    "add": ("mod_add", 1, "rd = rs1 + rs2"),
    "sub": ("mod_sub", 2, "rd = rs1 - rs2"),
    "mul": ("mod_mul", 3, "rd = rs1 * rs2"),
    "ct": ("ct_btrfly", 4, "rs1, rs2 = rs1 + rs2 * rd, rs1 - rs2 * rd"),
    "gs": ("gs_btrfly", 5, "rs1, rs2 = rs1 + rs2, (rs1 - rs2) * rd"),
}
_BUTTERFLIES = ("ct", "gs")


def modular_instructions(
    q: int, suffix: str, *, opcode: int, funct7: int, butterflies: bool
) -> list[ModularInstruction]:
    return [
        ModularInstruction(
            f"pq.{name}_{suffix}",
            opcode=opcode,
            funct3=funct3,
            funct7=funct7,
            # A butterfly takes its twiddle from the rd field and overwrites its two inputs.
            reads=("rs1", "rs2", "rd") if operation in _BUTTERFLIES else ("rs1", "rs2"),
            writes=("rs1", "rs2") if operation in _BUTTERFLIES else ("rd",),
            reference=getattr(Modulus(q), operation),
            summary=f"{summary} mod {q}",
            q=q,
            operation=operation,
        )
        for operation, (name, funct3, summary) in _OPERATIONS.items()
        if butterflies or operation not in _BUTTERFLIES
    ]
