"""The retirement port: one record per instruction, in order, after the manner of RVFI.

It is for simulators and checkers. Board builds leave it out.
"""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from pqcore.isa.instruction import MAX_RESULTS, MAX_SOURCES
from pqcore.isa.privileged import Cause
from pqcore.pipeline.commit import Commit
from pqcore.pipeline.execute import Execute
from pqcore.pipeline.writeback import InFlight
from pqcore.units.logic import named

# Every field is whole bytes, so that a simulator can unpack a record in one call.
RETIRED = data.StructLayout(
    {
        "cycle": 64,  # in which it passed the commit point
        "pc": 32,
        "word": 32,
        **{f"operand{port}": 32 for port in range(MAX_SOURCES)},  # rs1, rs2, and rd or rs3
        **{f"result{port}": 32 for port in range(MAX_RESULTS)},  # zero if not written
        "address": 32,  # of a load or store; mtval for a trap
        "next_pc": 32,
        **{f"destination{port}": 8 for port in range(MAX_RESULTS)},  # zero if not written
        "cause": 8,  # the code, and 16 for an interrupt
        "trap": 8,
        "valid": 8,
    }
)


def retired(m: Module, execute: Execute, commit: Commit, flight: InFlight) -> Value:
    """Follows each instruction to write-back. Registers are added to `m`."""

    def delay(values: dict[str, Value], slot: int) -> dict[str, Value]:
        with m.If(commit.advance):
            return {
                name: named(m, f"retire{slot}_{name}", value, registered=True)
                for name, value in values.items()
            }

    instruction, here = execute.instruction, commit.instruction
    record: dict[str, Value] = {
        "word": instruction.word,
        "next_pc": Mux(execute.jump.taken, execute.jump.target, execute.executed.pc + 4),
    }
    for port, operand in enumerate(execute.operands):
        record[f"operand{port}"] = Mux(instruction.sources[port].used, operand, 0)
    record = delay(record, 1)

    # An instruction that traps has not waited for its operands, and may have no word either.
    no_word = here.traps & (here.cause.interrupt | (here.cause.code == Cause.FETCH_FAULT))
    record["word"] = Mux(no_word, 0, record["word"])
    for port in range(len(execute.operands)):
        record[f"operand{port}"] = Mux(commit.trapping, 0, record[f"operand{port}"])

    cycle = Signal(64, name="retire_cycle")
    m.d.sync += cycle.eq(cycle + 1)
    record |= {
        "cycle": cycle,
        "valid": here.valid | here.traps,
        "pc": here.pc,
        "trap": commit.trapping,
        "cause": Mux(commit.trapping, here.cause, 0),
        "address": Mux(commit.trapping, commit.trap_value, Mux(here.awaits_bus, here.address, 0)),
        "next_pc": Mux(commit.redirect.taken, commit.redirect.target, record["next_pc"][:32]),
    }
    for slot in range(2, len(flight.entering)):
        record = delay(record, slot)

    record["valid"] = record["valid"] & commit.advance
    for port, (destination, result) in enumerate(
        zip(flight.entering[-1], flight.written, strict=True)
    ):
        record[f"destination{port}"] = Mux(destination.used, destination.number, 0)
        record[f"result{port}"] = Mux(destination.used, result, 0)

    out = Signal(RETIRED, name="retiring")
    m.d.comb += [out[name].eq(value) for name, value in record.items()]
    return Cat(out)
