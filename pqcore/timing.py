"""The issue and latency rules, shared by the pipeline, the model and the kernel scheduler.

Instructions issue in order, once their sources are ready. A result is ready `latency` cycles after
its instruction issues. All results are written back from one stage, so nothing waits for a write
port, and overwriting a register never stalls. No rule depends on a value.

With paired issue, `issue_together` says whether the next two instructions are a pair. A pair waits
as a whole.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pqcore.isa import stack_guard
from pqcore.isa.extension import Extension
from pqcore.isa.fields import Pattern
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import RV32I, Kind

ALU_LATENCY = 1
COMMIT_LATENCY = 2  # results that arrive at the commit point: loads, CSRs and stateful units
QUEUE_WORDS = 8  # that wait between fetch and the pair stage

Pairs = tuple[tuple[str, str], ...]  # groups of instructions: the older, then the younger


def either_order(group: str, *others: str) -> Pairs:
    return tuple(pair for other in others for pair in ((group, other), (other, group)))


# The values of the config key `pairing`. A board's greeting has the place of its own.
PAIRINGS: dict[str, Pairs] = {
    "none": (),
    "loads": either_order("compute", "load"),
    "loads+stores": either_order("compute", "load", "store"),
    "general": (
        *either_order("compute", "load", "store", "alu"),
        *either_order("branch", "load", "alu"),
        *either_order("prompt", "alu"),
        # What cannot be undone is never the younger beside what might cancel it.
        ("store", "branch"),
        ("prompt", "load"),
        ("prompt", "store"),
    ),
}

_BASE_GROUPS = {
    **dict.fromkeys((Kind.COMPUTE, Kind.LUI, Kind.AUIPC), ("alu", "compute")),
    **dict.fromkeys((Kind.BRANCH, Kind.JAL), ("branch",)),
    Kind.LOAD: ("load",),
    Kind.STORE: ("store",),
}


def _misaligned_jumps() -> Iterable[Pattern]:
    for record in RV32I.values():
        if record.kind in (Kind.BRANCH, Kind.JAL) and record.immediate_field:
            half_a_word = record.immediate_field.insert(2)
            yield record.pattern & Pattern(half_a_word, half_a_word)


# Only the load or store of a pair may trap. So these words, which might trap too, never pair.
ISSUES_ALONE = (*stack_guard.WATCHED, *_misaligned_jumps())


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The dictionaries are by mnemonic."""

    latencies: dict[str, int]
    groups: dict[str, tuple[str, ...]]  # the narrowest first: "alu" or its extension, "compute"
    registers: dict[str, tuple[int, int]]  # how many it reads and writes
    pairs: Pairs
    read_ports: int
    write_ports: int
    jump_penalty: int  # execute steers fetch: jal, and a branch that is taken or wrongly predicted
    redirect_penalty: int  # commit does: jalr, a trap, and all else that fetches again
    predicts: bool  # fetch takes jal and backward branches before execute has seen them
    has_queue: bool  # fetch runs ahead, two words a cycle
    wait_states: int = 0  # on each load and store to RAM

    def result_reason(self, mnemonic: str) -> str:
        """Why an instruction waits, if it waits for this one."""
        return f"{(*self.groups[mnemonic], mnemonic)[0]} result"

    def may_pair(self, first: str, second: str) -> bool:
        """Whether these two issue together when they are independent."""
        older, younger = self.groups[first], self.groups[second]
        reads, writes = map(sum, zip(self.registers[first], self.registers[second], strict=True))
        listed = any(a in older and b in younger for a, b in self.pairs)
        return listed and reads <= self.read_ports and writes <= self.write_ports

    def issue_together(
        self, first: str, second: str, written: Collection[object], used: Iterable[object]
    ) -> bool:
        """The whole rule, given what the first writes and what the second reads or writes."""
        return self.may_pair(first, second) and not any(each in written for each in used)


def timing_of(
    extensions: Sequence[Extension], pairing: str, *, read_ports: int, write_ports: int
) -> Timing:
    """The rules that the RTL keeps."""
    records: list[Instruction] = list(RV32I.values())
    groups = {name: _BASE_GROUPS.get(record.kind, ()) for name, record in RV32I.items()}
    latencies = {
        name: COMMIT_LATENCY if record.kind in (Kind.LOAD, Kind.CSR) else ALU_LATENCY
        for name, record in RV32I.items()
    }
    for extension in extensions:
        records += extension.instructions
        for record in extension.instructions:
            latencies[record.mnemonic] = extension.latency
            groups[record.mnemonic] = _groups_of(extension)
    paired = bool(PAIRINGS[pairing])
    added_stages = 2 if paired else 0  # the queue and the pair stage
    return Timing(
        latencies=latencies,
        groups=groups,
        registers={each.mnemonic: (len(each.reads), len(each.writes)) for each in records},
        pairs=PAIRINGS[pairing],
        read_ports=read_ports,
        write_ports=write_ports,
        jump_penalty=1 + added_stages,
        redirect_penalty=2 + added_stages,
        predicts=paired,
        has_queue=paired,
    )


def _groups_of(extension: Extension) -> tuple[str, ...]:
    is_taken = any(extension.name in pair for pair in PAIRINGS["general"])  # such as "alu"
    own = f"{extension.name} unit" if is_taken else extension.name
    if extension.pipelined:
        return own, "compute"
    return (own, "prompt") if extension.is_prompt else (own,)


def writeback_depth(extensions: Iterable[Extension]) -> int:
    """The stages from issue to write-back: past commit, and enough for the slowest unit."""
    return max([COMMIT_LATENCY + 1, *(each.latency for each in extensions if each.pipelined)])
