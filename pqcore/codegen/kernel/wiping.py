"""The end of a kernel that leaves none of its values behind, in registers or below the stack.

Nothing spills, so a value reaches the stack only in the frame of an interrupt.
"""

from collections.abc import Iterable, Iterator, Sequence

from pqcore.codegen.kernel.ops import WORD_BYTES, Constant, Op, Value
from pqcore.codegen.kernel.planner import Plan
from pqcore.codegen.kernel.registers import SCRATCH
from pqcore.codegen.kernel.text import line
from pqcore.isa.privileged import MSTATUS_MIE_BIT
from pqcore.timing import Timing

INCLUDE = "#include <pqcore/interrupts.h>\n"
STEP = 16  # bytes that the wiping loop clears at once


def used_scratch(plans: Iterable[Plan]) -> list[str]:
    """The registers that hold values at some time, and are not restored anyway."""
    used = {
        register
        for plan in plans
        for value, register in plan.registers.items()
        if not isinstance(value, Constant)
    }
    return [register for register in SCRATCH if register in used]


def free_clears(plan: Plan, timing: Timing) -> dict[Op, str]:
    """Lone instructions of the loop, and a finished register that can be cleared beside each.

    No value outlives an iteration, so clearing one in every iteration does no harm.
    """
    last_use = {
        plan.registers[value]: position
        for position, bundle in enumerate(plan.body.bundles)
        for op in bundle
        for value in op.operands
        if isinstance(value, Value)
    }
    waiting, clears = sorted(used_scratch([plan]), key=last_use.__getitem__), {}
    for position, (op, *partner) in enumerate(plan.body.bundles):
        has_room = op.address and not partner and timing.may_pair(op.mnemonic, "addi")
        if has_room and waiting and last_use[waiting[0]] <= position:
            clears[op] = waiting.pop(0)
    return clears


def clear(register: str) -> str:
    return line("li", f"{register}, 0", "wipe")


def temporaries(dirty: Sequence[str]) -> list[str]:
    """Two registers for `interrupt_frames` to overwrite, which saves clearing them."""
    return [each for each in dict.fromkeys([*dirty, *SCRATCH]) if each != "t1"][:2]


def interrupt_frames(
    name: str, body: Sequence[str], frame_bytes: int, registers: Sequence[str]
) -> Iterator[str]:
    """Follows `body`, and wipes below sp if that was interrupted.

    Every way back into interrupted code is an mret, after a task switch too, so mepc then points
    into the body. The test errs only towards wiping. A host may have no mepc, and always wipes.
    """
    length, mepc = registers
    most_bytes = 2 * WORD_BYTES * len(body)  # no line is more than two instructions
    yield ""
    yield "#if !PQ_ON_HOST"
    yield line("lui", f"{length}, {(most_bytes >> 12) + 1}", "at least this function's length")
    yield line("csrr", f"{mepc}, mepc")
    yield line("auipc", "t1, 0")
    yield line("sub", f"t1, t1, {mepc}")
    yield line("bltu", f"t1, {length}, .L{name}_interrupted")
    yield line("ret")
    yield "#else"
    yield from map(clear, (*registers, "t1"))
    yield "#endif"
    yield f".L{name}_interrupted:"
    depth = f"{frame_bytes} + PQ_INTERRUPT_FRAME_BYTES"
    yield line("mv", "t0, sp")
    yield line("addi", f"sp, sp, -({depth})")
    yield f".L{name}_wipe:"
    yield line("addi", f"t0, t0, -{STEP}")
    yield from (line("sw", f"zero, {offset}(t0)") for offset in range(0, STEP, WORD_BYTES))
    yield line("bne", f"t0, sp, .L{name}_wipe")
    yield line("addi", f"sp, sp, {depth}")
    yield "#if !PQ_ON_HOST"
    yield line("csrr", "t0, mstatus")
    yield line("andi", f"t0, t0, {1 << MSTATUS_MIE_BIT}")
    yield line("beqz", f"t0, .L{name}_wiped", "a handler still needs its mepc")
    yield line("auipc", "t0, 0")
    yield line("csrw", "mepc, t0", "so that the next call need not wipe")
    yield "#endif"
    yield f".L{name}_wiped:"
