"""The stack guard's rule: which instructions trap before they take sp below `pqstacklimit`.

A *step* is an `add`, `addi` or `sub` whose first source is sp. It *overflows* if sp is at or above
the limit and the result is below. So a stack that lies wholly below the limit is left alone.

- A step that overflows into sp traps. The `addi` of `la sp, ...` does not, since it follows a `lui`
  or `auipc` that left only half an address in sp.
- A step may overflow into another register, as in a variable-length array. Then the `mv` that puts
  an address below the limit in sp traps, unless a jump or a trap has come in between.

A limit of zero turns the guard off.
"""

from pqcore.isa.fields import REGISTER_FIELDS, REGISTER_NAMES, Pattern
from pqcore.isa.rv32i import RV32I

STACK_POINTER = REGISTER_NAMES.index("sp")
LIMIT_ALIGNMENT = 16  # that of sp, so lower bits of the limit are not stored

STEPS = tuple(RV32I[mnemonic] for mnemonic in ("add", "addi", "sub"))


def _watched() -> list[Pattern]:
    """The words that the guard must see. `addi` from sp with an immediate of 0 or more is not
    among them, since it can never overflow."""
    rd, rs1, sign = REGISTER_FIELDS["rd"], REGISTER_FIELDS["rs1"], 1 << 31
    writes_sp, reads_sp = (Pattern(x.mask, x.insert(STACK_POINTER)) for x in (rd, rs1))
    add, addi, sub = (each.pattern for each in STEPS)
    # rs1 is another register if any one of its bits differs from sp's.
    bits = (rs1.insert(1 << n) for n in range(rs1.width))
    reads_other = [Pattern(bit, bit & ~reads_sp.match) for bit in bits]
    return [
        *(each & reads_sp for each in (add, sub, addi & Pattern(sign, sign))),
        *(addi & writes_sp & each for each in reads_other),
        *(RV32I[mnemonic].pattern & writes_sp for mnemonic in ("lui", "auipc")),
    ]


WATCHED = _watched()
