"""The issue and latency rules, shared by the pipeline, the model and the kernel scheduler.

One instruction issues a cycle, in order, once its sources are ready. A result is ready `latency`
cycles after its instruction issues. All results are written back from one stage, so nothing
waits for a write port, and overwriting a register never stalls. No rule depends on a value.
"""

from collections.abc import Iterable

from pqcore.isa.extension import Extension
from pqcore.isa.rv32i import RV32I, Kind

ALU_LATENCY = 1
COMMIT_LATENCY = 2  # results that arrive at the commit point: loads, CSRs and stateful units

# Execute decides a branch in time for that same cycle's fetch, so nothing is predicted.
JUMP_PENALTY = 1  # jal, and a branch that is taken
REDIRECT_PENALTY = 2  # from commit: jalr, a trap, and all else that fetches again


def latencies(extensions: Iterable[Extension]) -> dict[str, int]:
    """The latency of every instruction of a core with these extensions, by mnemonic."""
    table = {
        mnemonic: COMMIT_LATENCY if record.kind in (Kind.LOAD, Kind.CSR) else ALU_LATENCY
        for mnemonic, record in RV32I.items()
    }
    for extension in extensions:
        table |= {record.mnemonic: extension.latency for record in extension.instructions}
    return table


def writeback_depth(extensions: Iterable[Extension]) -> int:
    """The stages from issue to write-back: past commit, and enough for the slowest unit."""
    return max([COMMIT_LATENCY + 1, *(each.latency for each in extensions if each.pipelined)])
