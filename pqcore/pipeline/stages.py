"""What passes from each stage to the next, and the signals that move or stop them all.

fetch --FETCHED--> decode --decoded_layout--> execute --EXECUTED--> commit --RESULT--> ...
"""

from collections.abc import Sequence
from dataclasses import dataclass

from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from pqcore.isa.extension import Extension
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.isa.rv32i import Kind
from pqcore.pipeline.csr import CSR_ACCESS, TRAP_CAUSE
from pqcore.units.alu import ALU_CONTROL


@dataclass(frozen=True)
class Repertoire:
    """The instructions that one pipe can run. A single-issue core's only pipe runs them all."""

    instructions: Sequence[Instruction]
    extensions: Sequence[Extension] = ()  # those whose units it feeds

    @property
    def source_count(self) -> int:
        return 1 + max(READ_PORT[field] for each in self.instructions for field in each.reads)

    @property
    def result_count(self) -> int:
        return max(len(each.writes) for each in self.instructions)


# hazards.py says when each of these is high.
FLOW = data.StructLayout(
    {
        "advance": 1,  # while this is low the pipeline is frozen, and nothing moves
        "stall": 1,  # execute and the stages before it wait, while the later stages move on
        "flush": 1,  # everything younger than the instruction in commit is cancelled
        "discard": 1,  # fetch starts again, so what has not yet reached execute is cancelled
    }
)

FETCHED = data.StructLayout(
    {
        "valid": 1,  # low for a bubble
        "error": 1,  # memory refused the address, so `word` means nothing
        "predicted": 1,  # it is a jal or a branch, and fetch has gone on at its target
        "pc": 32,
        "word": 32,
    }
)

REGISTER = data.StructLayout({"used": 1, "number": 5})  # x0 is never `used`
KINDS = data.StructLayout({kind.name.lower(): 1 for kind in Kind})  # all low for a unit's


def decoded_layout(repertoire: Repertoire) -> data.StructLayout:
    extensions = repertoire.extensions
    return data.StructLayout(
        {
            **FETCHED.members,
            "legal": 1,  # if it is not, the fields below mean nothing
            "kind": KINDS,
            "sources": data.ArrayLayout(REGISTER, repertoire.source_count),
            "destinations": data.ArrayLayout(REGISTER, repertoire.result_count),
            "immediate": 32,
            "b_is_immediate": 1,  # the ALU's second operand is `immediate`
            "alu": ALU_CONTROL,
            "unit": len(extensions),  # one-hot; zero for a base instruction
            "op": range(max((len(each.instructions) for each in extensions), default=1)),
        }
    )


# These fields of EXECUTED are all low for a bubble.
EXECUTED_CONTROL = data.StructLayout(
    {
        "valid": 1,
        "traps": 1,
        "redirects": 1,  # fetch must start again, as after a jalr
        "awaits_bus": 1,
        "awaits_unit": 1,
    }
)
EXECUTED = data.StructLayout(
    {
        **EXECUTED_CONTROL.members,
        "is_mret": 1,
        "is_fence_i": 1,
        "is_csr": 1,
        "csr": CSR_ACCESS,
        "cause": TRAP_CAUSE,  # if it traps
        "funct3": 3,
        "pc": 32,
        "address": 32,  # of a load or store, or where to redirect to
    }
)

# What an instruction that has left execute will write to one register.
RESULT = data.StructLayout(
    {
        "register": REGISTER,
        "pending": 1,  # memory or a unit has yet to give `value`
        "value": 32,
    }
)


def in_flight_signature(slots: int, lanes: int) -> wiring.Signature:
    results = Out(RESULT).array(slots, lanes)
    return wiring.Signature({"now": results, "next": results})


class InFlight(wiring.PureInterface):
    """The results between execute and the register file, as `now[slot][lane]`.

    Slot 0 is the commit stage, and each later slot is one cycle further on. A lane is one write
    port of the register file. Plain RV32IM has one lane, and an instruction with two results uses
    two.
    """

    now: list[list[data.View]]
    next: list[list[data.View]]  # what `now` will be, unless an instruction stalls or is cancelled
