"""The retirement port: one record for each instruction of a pipe, after the manner of RVFI."""

from typing import NamedTuple

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data

from pqcore.isa.instruction import MAX_RESULTS, MAX_SOURCES
from pqcore.isa.privileged import Cause
from pqcore.pipeline.commit import Commit
from pqcore.pipeline.execute import Execute
from pqcore.pipeline.writeback import Writeback
from pqcore.units.logic import registered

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
        "cause": 8,  # the code, and 32 for an interrupt
        "trap": 8,
        "is_younger": 8,  # than the other pipe's, if both are valid
        "valid": 8,
    }
)

Record = dict[str, Value]


class Standing(NamedTuple):
    """How the pipe's instruction in commit stands to the other pipe's."""

    leads: Value  # it is the one that `Commit` holds
    accompanies: Value  # it is not, but it retires
    is_younger: Value


def retired(
    m: Module, execute: Execute, commit: Commit, writeback: Writeback, standing: Standing
) -> data.View:
    """Follows each instruction from execute to write-back. Registers are added to `m`."""

    def a_stage_later(record: Record, stage: str) -> Record:
        with m.If(commit.advance):
            return {
                name: registered(m, f"{stage}_{name}", value[: RETIRED[name].width])
                for name, value in record.items()
            }

    cycle = Signal(64, name="retire_cycle")
    m.d.sync += cycle.eq(cycle + 1)
    record = a_stage_later(_in_execute(execute), "commit")
    record |= _in_commit(record, commit, standing) | {"cycle": cycle}
    for slot in range(1, len(writeback.in_flight.now) - 1):
        record = a_stage_later(record, f"slot{slot}")

    record["valid"] &= commit.advance
    for lane, result in enumerate(writeback.in_flight.next[-1]):
        record[f"destination{lane}"] = Mux(result.register.used, result.register.number, 0)
        record[f"result{lane}"] = Mux(result.register.used, result.value, 0)
    out = Signal(RETIRED, name="retiring")
    m.d.comb += [out[name].eq(value) for name, value in record.items()]
    return out


def _in_execute(execute: Execute) -> Record:
    instruction, jump = execute.instruction, execute.jump
    as_fetched = instruction.pc + Mux(instruction.predicted, instruction.immediate, 4)
    return {
        "pc": instruction.pc,
        "word": instruction.word,
        "next_pc": Mux(jump.taken, jump.target, as_fetched),
        **{f"operand{port}": operand for port, operand in enumerate(execute.operands)},
    }


def _in_commit(record: Record, commit: Commit, standing: Standing) -> Record:
    here, leads = commit.instruction, standing.leads
    traps = leads & commit.trapping
    # An instruction that traps has not waited for its operands, and may have no word either.
    no_word = traps & (here.cause.interrupt | (here.cause.code == Cause.FETCH_FAULT))
    return {
        **{name: Mux(traps, 0, x) for name, x in record.items() if name.startswith("operand")},
        "word": Mux(no_word, 0, record["word"]),
        "valid": leads & (here.valid | here.traps) | standing.accompanies,
        "is_younger": standing.is_younger,
        "trap": traps,
        "cause": Mux(traps, here.cause, 0),
        "address": Mux(traps, commit.trap_value, Mux(leads & here.awaits_bus, here.address, 0)),
        "next_pc": Mux(leads & commit.redirect.taken, commit.redirect.target, record["next_pc"]),
    }
