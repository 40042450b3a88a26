"""The findings of the constant-time check, as text."""

from collections.abc import Sequence

from pqcore.leak.findings import Dependence, Leak

_SHOWN = 20

_SUBJECTS = {
    Dependence.BRANCH: "A branch",
    Dependence.JUMP: "A jump's target",
    Dependence.ADDRESS: "An address",
    Dependence.WAIT: "A wait",
    Dependence.TRAP: "Whether an instruction traps",
}


def leak_report(leaks: Sequence[Leak]) -> str:
    if not leaks:
        return "No leak: no branch, jump, address or wait depends on a secret."
    summary = f"{len(leaks):,} leak{'s' * (len(leaks) > 1)} found."
    if len(leaks) > _SHOWN:
        summary += f" The first {_SHOWN} are shown, and --json gives them all."
    return "\n\n".join([*map(_paragraph, leaks[:_SHOWN]), summary])


def _paragraph(leak: Leak) -> str:
    place = leak.source_line or f"{leak.address:#010x}"
    times = f", {leak.times:,} times" if leak.times > 1 else ""
    lines = [f"{place}: {_SUBJECTS[leak.kind]} depends on a secret{times}: {leak.instruction}"]
    if leak.made_by_compiler:
        lines.append("  The source has no branch on that line, so the compiler made this one.")
    innermost, *callers = leak.call_stack
    lines += [f"  in {innermost}", *(f"  called from {each}" for each in callers)]
    lines += [f"  The secret was marked in {each}." for each in leak.marks]
    return "\n".join(lines)
