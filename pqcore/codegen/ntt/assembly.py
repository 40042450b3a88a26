"""Writes a kernel as assembly text: its heading, stack frame, loops and tables."""

from collections.abc import Iterator, Mapping, Sequence

from pqcore.codegen.ntt.bounds import IMMEDIATE
from pqcore.codegen.ntt.loop import WORD_BYTES, Address, Advance, Kernel, Op, Value
from pqcore.codegen.ntt.planner import Plan, plan_loop
from pqcore.codegen.ntt.registers import END_POINTER, PRESERVED, TABLE_POINTER
from pqcore.timing import Timing

STACK_ALIGNMENT = 16
BRANCH_REACH = 1024  # instructions
WORDS_PER_LINE = 7


def function_text(kernel: Kernel, timing: Timing, *, weak: bool) -> str:
    plans: list[Plan] = []
    saved = 0
    for loop in kernel.loops:
        plans.append(plan_loop(loop, timing, saved))
        saved = max(saved, plans[-1].preserved)

    name = kernel.name
    labels = [f".L{name}_pass{number}" for number in range(1, len(plans) + 1)]
    body = []
    moved = 0  # bytes by which the argument pointers have advanced
    for plan, label in zip(plans, labels, strict=True):
        body += _loop(plan, label, moved)
        moved = plan.loop.origin + plan.loop.count * plan.loop.step

    lines = [
        *_heading(kernel),
        f'    .section .text.{name}, "ax", @progbits',
        "    .balign 4",
        f"    {'.weak' if weak else '.globl'} {name}",
        f"    .type {name}, @function",
        "    .option push",
        "    .option norelax  /* so that every linker keeps these instructions, and gp unused */",
        f"{name}:",
        *_in_frame(body, PRESERVED[:saved]),
        _line("ret"),
        "    .option pop",
        f"    .size {name}, . - {name}",
    ]
    if any(plan.constants.columns for plan in plans):
        lines += ["", f'    .section .rodata.{name}, "a", @progbits', "    .balign 4"]
        for plan, label in zip(plans, labels, strict=True):
            lines += _table(plan, label)
    return "\n".join(lines) + "\n"


def _heading(kernel: Kernel) -> Iterator[str]:
    pointers = ", ".join(f"{array.name} in {array.pointer}" for array in kernel.arguments)
    yield f"/* {kernel.name}({pointers})"
    yield " *"
    yield from (f" * {line}" for line in kernel.summary)
    yield " * Indices in the comments are those of a loop's first iteration."
    yield " */"


def _in_frame(body: Sequence[str], saved: Sequence[str]) -> list[str]:
    if not saved:
        return list(body)
    size = -(-len(saved) * WORD_BYTES // STACK_ALIGNMENT) * STACK_ALIGNMENT
    # ra goes first, so that its load is over before ret needs it.
    slots = [f"{name}, {WORD_BYTES * slot}(sp)" for slot, name in enumerate(reversed(saved))]
    return [
        _line("addi", f"sp, sp, -{size}"),
        *(_line("sw", slot) for slot in slots),
        *body,
        "",
        *(_line("lw", slot) for slot in slots),
        _line("addi", f"sp, sp, {size}"),
    ]


def _loop(plan: Plan, label: str, moved: int) -> Iterator[str]:
    loop, ops = plan.loop, plan.body.ops
    branch = ops.pop() if ops[-1].is_branch else None
    pairs = len(plan.body.ops) - len(plan.body.bundles)
    yield ""
    yield (
        f"    /* {loop.title}. Iterations: {loop.count}. Instructions: {len(ops)}. "
        + f"Pairs: {pairs}. " * bool(pairs)
        + f"Stalls: {plan.body.cycles - len(plan.body.bundles)}. */"
    )
    for pointer in loop.pointers:
        yield from _add(pointer, pointer, loop.origin - moved, "start of this pass")
    if not branch:
        yield from _add(END_POINTER, loop.pointers[0], loop.count * loop.step, "end of this pass")
    if plan.constants.columns:
        yield _line("lla", f"{TABLE_POINTER}, {label}_table")
    for constant in plan.constants.residents:
        yield _line("li", f"{plan.registers[constant]}, {constant.words[0]}", constant.name)

    body = list(_body(plan, ops))
    test = _operands(branch, plan.registers, {}) if branch else f"{loop.pointers[0]}, {END_POINTER}"
    yield f"{label}:"
    yield from body
    if len(body) < BRANCH_REACH:
        yield _line("bne", f"{test}, {label}")
    else:
        yield _line("beq", f"{test}, {label}_end")
        yield _line("j", label)
        yield f"{label}_end:"


def _body(plan: Plan, ops: Sequence[Op]) -> Iterator[str]:
    """The instructions, and then the pointer updates that are not among them."""
    loop = plan.loop
    steps = dict.fromkeys(loop.pointers, loop.step) | {TABLE_POINTER: plan.constants.table_step}
    origins = dict.fromkeys(loop.pointers, loop.origin) | {TABLE_POINTER: 0}
    for op in ops:
        yield _line(op.mnemonic, _operands(op, plan.registers, origins), op.comment)
        if isinstance(op, Advance):
            origins[op.pointer] += steps.pop(op.pointer)
    for pointer, step in steps.items():
        yield from _add(pointer, pointer, step)


def _table(plan: Plan, label: str) -> Iterator[str]:
    rows = plan.constants.rows
    if rows:
        yield f"{label}_table:"
    for number, row in enumerate(rows):
        yield f"    /* {f'Iteration {number}' if len(rows) > 1 else 'Every iteration'} */"
        for start in range(0, len(row), WORDS_PER_LINE):
            yield "    .word " + ", ".join(map(str, row[start : start + WORDS_PER_LINE]))


def _operands(op: Op, registers: Mapping[Value, str], origins: Mapping[str, int]) -> str:
    def spell(operand: Value | Address | int | str) -> str:
        if isinstance(operand, Address):
            return f"{operand.offset - origins[operand.pointer]}({operand.pointer})"
        return registers[operand] if isinstance(operand, Value) else str(operand)

    return ", ".join(map(spell, op.operands))


def _add(target: str, source: str, amount: int, comment: str = "") -> Iterator[str]:
    """target = source + amount, in as many steps as the immediate needs."""
    while amount:
        part = max(IMMEDIATE.low, min(amount, IMMEDIATE.high))
        yield _line("addi", f"{target}, {source}, {part}", comment)
        source, amount = target, amount - part


def _line(mnemonic: str, operands: str = "", comment: str = "") -> str:
    code = f"    {mnemonic:<7} {operands}"
    return f"{code:<40} /* {comment} */" if comment else code.rstrip()
