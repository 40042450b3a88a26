"""One program on the RTL, with the model checking each instruction as it retires."""

from dataclasses import dataclass, field
from random import Random

from pqcore.config import Config
from pqcore.isa.disassemble import disassemble, identify
from pqcore.isa.fields import REGISTER_FIELDS, REGISTER_NAMES
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.sim.model.hart import Hart
from pqcore.sim.record import INTERRUPT_BIT, Retired
from pqcore.sim.run import Disturbance, Engine, HungError, Run
from pqcore.units.coprocessor import trial_buffers
from pqcore.units.trial import is_timed
from pqcore.verify.interrupts import InterruptRules
from pqcore.verify.program import Program

MAX_RECORDS = 200_000  # far more than a generated program runs

# Causes come before their effects, so that the first difference is the one worth reading.
_FIELDS = (
    *("pc", "trap", "cause", "word", "operand0", "operand1", "operand2", "destination0"),
    *("destination1", "result0", "result1", "address", "next_pc", "cycle"),
)


@dataclass(frozen=True)
class Mismatch:
    kind: str  # a field of `Retired`, or "interrupt", "hang" or "memory"
    pc: int
    instruction: str
    difference: str

    def __str__(self) -> str:
        return f"pc {self.pc:#010x}: {self.instruction}: {self.difference}"


@dataclass
class Outcome:
    timed: bool  # cycles were compared too
    records: list[Retired] = field(default_factory=list)  # those that agreed
    mismatch: Mismatch | None = None
    finished: bool = False


def compare(engine: Engine, program: Program, max_records: int = MAX_RECORDS) -> Outcome:
    config, image, end = engine.config, program.image(), program.end
    undisturbed = program.disturbance == Disturbance(seed=program.disturbance.seed)
    is_predictable = undisturbed and not engine.memories  # the model has no cache or bus
    outcome = Outcome(timed=is_predictable and all(map(is_timed, config.added)))
    records, timed = outcome.records, outcome.timed

    rtl, model = (Run(config=config, image=image, max_cycles=1 << 62) for _ in range(2))
    rtl.disturbance, rtl.handles_traps = program.disturbance, True
    is_brisk = all(each.pipelined for each in config.added)
    rtl.patience = (5_000 if is_brisk else 100_000) + 4 * max(config.latencies.values())
    model.external_edges, model.bus_errors = rtl.external_edges, rtl.bus_errors
    if config.has_coprocessor and (buffers := trial_buffers(config.ram)).end <= config.ram.end:
        for run in (rtl, model):  # seeded by the program, so that a replay finds the same
            run.write(buffers.base, Random(program.data).randbytes(buffers.size))
    partial = [each for each in config.instructions if each.is_partial]
    hart = Hart(model)
    rules = InterruptRules(hart, rtl.external_edges)

    def fail(kind: str, pc: int, difference: str) -> bool:
        text = disassemble(model.word_at(pc), config.instructions, pc=pc)
        outcome.mismatch = Mismatch(kind, pc, text, difference)
        return True

    def check(actual: Retired) -> bool:
        if problem := rules.broken_by(actual):
            return fail("interrupt", hart.pc, problem)
        if actual.cause & INTERRUPT_BIT:
            expected = hart.interrupt(actual.cause & ~INTERRUPT_BIT)
        else:
            expected = hart.execute(None if timed else actual.cycle)
        if partial and _is_undefined(expected, partial):
            expected = _with_results_of(actual, expected, hart)
        if actual != expected if timed else actual[1:] != expected[1:]:
            kind = next(f for f in _FIELDS if getattr(actual, f) != getattr(expected, f))
            return fail(kind, expected.pc, _describe(kind, actual, expected, config))
        records.append(actual)
        outcome.finished = actual.pc == end
        lost = bool(actual.trap) and actual.next_pc not in config.ram  # it has no handler
        return outcome.finished or lost or len(records) >= max_records

    rtl.observer = check
    try:
        engine.run(rtl)
    except HungError as error:
        fail("hang", hart.pc, f"the RTL hung: {error}")
    if tcm := engine.memories and engine.memories.tcm:  # only loads show what that holds
        rtl.write(tcm.base, model.read(tcm.base, tcm.size))
    if outcome.finished and rtl.memory != model.memory:
        addresses = range(config.ram.base, config.ram.end, 4)
        at = next(a for a in addresses if rtl.word_at(a) != model.word_at(a))
        fail("memory", end, _versus(f"at the end, [{at:#x}]", rtl.word_at(at), model.word_at(at)))
    return outcome


def _is_undefined(retired: Retired, partial: list[Instruction]) -> bool:
    record = None if retired.trap else identify(retired.word, partial)
    if record is None or record.role is None:
        return False
    return not record.role.is_defined_for(*record.arguments(retired.word, retired.ports))


def _with_results_of(actual: Retired, expected: Retired, hart: Hart) -> Retired:
    """Where any result would be right, the model goes on with the RTL's."""
    if expected.destination0:
        hart.registers[expected.destination0] = actual.result0
    if expected.destination1:
        hart.registers[expected.destination1] = actual.result1
    return expected._replace(result0=actual.result0, result1=actual.result1)


def _versus(what: str, actual: int, expected: int, style: str = "#010x") -> str:
    return f"{what} is {actual:{style}} in the RTL and {expected:{style}} in the model"


def _describe(kind: str, actual: Retired, expected: Retired, config: Config) -> str:
    values = getattr(actual, kind), getattr(expected, kind)
    record = identify(expected.word, config.instructions)
    if kind.startswith("result"):
        number = getattr(expected, f"destination{kind[-1]}")
        return _versus(f"the result in {REGISTER_NAMES[number]}", *values)
    if kind.startswith("destination"):
        names = [REGISTER_NAMES[number] if number else "nothing" for number in values]
        return f"the RTL writes {names[0]} and the model writes {names[1]}"
    for name in record.reads if record else ():
        if kind == f"operand{READ_PORT[name]}":
            number = REGISTER_FIELDS[name].extract(expected.word)
            return _versus(f"source {REGISTER_NAMES[number]}", *values)
    if kind == "trap":
        side, cause = ("RTL", actual.cause) if actual.trap else ("model", expected.cause)
        return f"only the {side} traps, with cause {cause}"
    return _versus(kind, *values, "d" if kind in ("cycle", "cause") else "#010x")
