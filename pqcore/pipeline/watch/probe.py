"""What the stages do in this cycle, for `pqcore trace` and `pqcore leak --power`."""

from amaranth.hdl import Module, Value
from amaranth.lib import data

from pqcore.isa import marks
from pqcore.pipeline.execute import Execute
from pqcore.pipeline.patterns import matches_any

# Every field is whole bytes, as in the retirement port.
PROBE = data.StructLayout(
    {
        "fetched_pc": 32,  # the address that fetch showed in the cycle before
        "answered": 8,  # memory gives the word at that address
        "stalled": 8,  # execute keeps its instruction
        "jumps": 8,  # execute steers fetch
        "redirects": 8,  # commit does
        "frozen": 8,  # commit waits, and nothing moves
        # These are zero without paired issue.
        "queued": 8,  # how many words are in the queue
        "pushed": 8,  # how many enter it
        "popped": 8,  # and how many leave it for decode
        # These are zero unless a mark leaves execute, so that no later load has yet read memory.
        "mark_pc": 32,
        "mark_address": 32,
        "mark_size": 32,
    }
)


def show_mark(m: Module, probe: data.View, execute: Execute, advance: Value) -> None:
    patterns = [marks.SECRET, marks.TRACE_START, marks.TRACE_STOP]
    with m.If(execute.issuing & advance & matches_any(execute.instruction.word, patterns)):
        m.d.comb += [
            probe.mark_pc.eq(execute.instruction.pc),
            probe.mark_address.eq(execute.operands[0]),
            probe.mark_size.eq(execute.operands[1]),
        ]
