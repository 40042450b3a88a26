"""Faults that other cores have shipped, each on every preset where it can arise."""

from functools import cache

import pytest
from amaranth import Module, Signal
from support import presets, trace

from pqcore import Config
from pqcore.config import PRESETS
from pqcore.isa.extension import Extension
from pqcore.isa.fields import REGISTER_NAMES, WORD_MASK
from pqcore.isa.instruction import Instruction
from pqcore.isa.privileged import Cause
from pqcore.sim.record import INTERRUPT_BIT
from pqcore.sim.run import Disturbance
from pqcore.units.interface import StatefulUnit

CONFIGS = [Config.preset(name) for name in PRESETS]
every_preset = pytest.mark.parametrize("config", CONFIGS, ids=PRESETS)
every_two_results = pytest.mark.parametrize(
    ("config", "record"),
    [
        pytest.param(config, record, id=f"{config.name}-{record.mnemonic}")
        for config in CONFIGS
        for record in config.instructions
        if len(record.writes) == 2
    ],
)

OPERANDS = "li a0, 5; li a1, 7; li a2, 17; li t1, 100; li t2, 3"


def written(records, name):
    """Every value that the register was given, in order."""
    pairs = [p for r in records for p in ((r.destination0, r.result0), (r.destination1, r.result1))]
    return [value for number, value in pairs if number == REGISTER_NAMES.index(name)]


def results(body, config, name="a3", **options):
    return written(trace(body, config, **options)[0], name)


def writing(record, first, second):
    """It with these two destinations, and the registers that it reads. Any others are a2."""
    names = dict.fromkeys(record.operands, "a2") | dict(
        zip(record.writes, (first, second), strict=True)
    )
    return f"{record.mnemonic} {', '.join(names.values())}", [names[x] for x in record.reads]


@every_two_results
def test_second_result_wins_after_a_stall(config, record):
    text, sources = writing(record, "a0", "a0")
    make_state = config.owners[record.mnemonic].state
    state = [make_state()] if make_state else []
    _, second = record.evaluate(*state, *({"a0": 5, "a2": 17}[each] for each in sources))
    body = f"{OPERANDS}; div t0, t1, t2; {text}" + "; mv a3, a0" * 8
    assert results(body, config) == [second] * 8


@pytest.mark.parametrize("register_file", ["ram", "flip-flops"])
def test_second_result_reaches_the_register_file_during_a_stall(register_file):
    """`add` waits for the product, while its other operand leaves the last slot."""
    config = Config.preset("pqvalue", register_file=register_file)
    record = next(each for each in config.instructions if len(each.writes) == 2)
    text, sources = writing(record, "a0", "a1")
    _, second = record.evaluate(*({"a0": 5, "a1": 7, "a2": 17}[each] for each in sources))
    pieces = (f"{OPERANDS}; {text}; {'nop; ' * n} mul t0, t1, t2; add a3, t0, a1" for n in range(6))
    assert results("; ".join(pieces), config, engine="python") == [300 + second] * 6


@every_two_results
def test_slow_write_never_overtakes_a_fast_one(config, record):
    body = f"{OPERANDS}; {writing(record, 'a0', 'a1')[0]}; addi a0, zero, 5" + "; mv a3, a0" * 8
    assert results(body, config) == [5] * 8


@every_two_results
def test_jump_by_a_register_written_beside_two_results(config, record):
    body = f"""{OPERANDS}; la t0, 1f
        {writing(record, "a0", "a1")[0]}; addi t0, t0, 8; jalr zero, 0(t0)
        1: li a3, 1; li a3, 2; li a3, 3"""
    assert results(body, config) == [3]


@every_preset
def test_loaded_value_reaches_every_source(config):
    body, expected = ["addi sp, sp, -16; li t0, 1234; sw t0, 0(sp)"], []
    for extension in (each for each in config.all_extensions if not each.is_coprocessor):
        state = [extension.state()] if extension.state else []
        for record in extension.instructions:
            names = {field: f"a{n}" for n, field in enumerate(record.operands)}
            for loaded in record.reads or [None]:
                body += [f"li {name}, 99" for name in names.values()]
                body += [f"lw {names.get(loaded, 't0')}, 0(sp)"]
                body += [f"{record.mnemonic} {', '.join(names.values())}"]
                body += [f"mv s2, {names[field]}" for field in record.writes]
                expected += record.evaluate(
                    *state, *(1234 if f == loaded else 99 for f in record.reads)
                )
    assert results("\n".join(body), config, "s2") == expected


@every_preset
def test_x0_stays_zero(config):
    writers = ["addi x0, x0, 1", "lw x0, 0(sp)", "mul x0, t1, t2", "div x0, t1, t2"]
    for record in (record for record in config.instructions if len(record.writes) == 2):
        writers += [writing(record, "x0", "a1")[0], writing(record, "a0", "x0")[0]]
    body = ["addi sp, sp, -16; sw sp, 0(sp)"]
    for writer in writers:
        body += [f"{OPERANDS}; {writer}; {'xori t3, t1, 1;' * n} or a3, x0, x0" for n in range(6)]
    assert results("\n".join(body), config) == [0] * 6 * len(writers)


@every_preset
def test_division_corner_cases_take_the_same_time(config):
    lowest = -(1 << 31)
    cases = {(-1, 1): (-1, 0), (7, -1): (-7, 0), (-7, 0): (-1, -7), (lowest, -1): (lowest, 0)}
    body = "\n".join(f"li a0, {a}; li a1, {b}; div a3, a0, a1; rem a3, a0, a1" for a, b in cases)
    records, _ = trace(body, config)
    assert written(records, "a3") == [n & WORD_MASK for pair in cases.values() for n in pair]
    divisions = [n for n, record in enumerate(records) if written([record], "a3")]
    assert len({records[n].cycle - records[n - 1].cycle for n in divisions}) == 1


@every_preset
@pytest.mark.parametrize(
    ("access", "cause"),
    [("sw x0, 2(sp)", Cause.MISALIGNED_STORE), ("lw a0, 2(sp)", Cause.MISALIGNED_LOAD)],
)
def test_misaligned_access_changes_nothing(config, access, cause):
    body = f"""la t0, 1f; csrw mtvec, t0; addi sp, sp, -48; li a0, 77; li t0, -1
        sw t0, 0(sp); sw t0, 4(sp); sw t0, 32(sp)
        {access}; sh a0, 32(sp)
        1: csrr a3, mcause; mv a3, a0; lw a3, 0(sp); lw a3, 4(sp); lw a3, 32(sp)"""
    assert results(body, config) == [cause, 77, *[WORD_MASK] * 3]


@every_preset
def test_jalr_clears_bit_zero(config):
    records, run = trace("la t0, there; jalr x0, 1(t0); ebreak; there: auipc a3, 0", config)
    assert written(records, "a3") == [run.image.symbols["there"]]


@every_preset
def test_minstret_counts_neither_its_write_nor_a_trap(config):
    body = """la t0, 1f; csrw mtvec, t0
        csrw minstret, x0; csrr a3, minstret; ecall; 1: csrr a3, minstret"""
    assert results(body, config) == [0, 1]


@every_preset
def test_an_immediate_is_not_rs2(config):
    (*_, first, second), _ = trace("addi a0, sp, -32; lw x28, 0(a0); lw t0, 28(a0)", config)
    assert second.cycle - first.cycle == 1


class Ticket(StatefulUnit):
    def elaborate(self, platform):
        m = Module()
        count = Signal(32)
        m.d.sync += [self.done.eq(self.valid), count.eq(count + self.valid)]
        m.d.comb += self.results[0].eq(count)
        return m


def _next_ticket(state):
    state.append(None)
    return len(state)


TICKET = Instruction("ticket", opcode=0x7B, funct3=0, funct7=9, reads=(), reference=_next_ticket)
TAKE = f".word {TICKET.encode(rd=REGISTER_NAMES.index('a0'))}"  # a0 = how often it has run


@cache
def with_tickets(config):
    extension = Extension("ticket", [TICKET], unit=Ticket, state=list)
    return config.with_settings(extensions=[extension])


@pytest.fixture(params=presets(quick=["pqvalue", "btf"]))
def ticketed(request):
    return with_tickets(Config.preset(request.param))


def test_stateful_instruction_runs_once_under_wait_states(ticketed):
    body = f"addi sp, sp, -16; {'sw x0, 0(sp);' * 4} nop; {TAKE}; mv a3, a0; sw x0, 0(sp); {TAKE}; mv a3, a0; {TAKE}; mv a3, a0"
    for waits in range(6):
        options = {"engine": "python", "disturbance": Disturbance(wait_states=waits)}
        assert results(body, ticketed, **options) == [1, 2, 3]


def test_cancelled_stateful_instruction_does_not_run(ticketed):
    shadows = ["beq x0, x0, 1f", "j 1f", "ecall", "lw t0, 1(sp)", "lw t0, 0(x0)"]
    body = [f"la t0, 1f; csrw mtvec, t0; {each}; {TAKE}; {TAKE}; 1:" for each in shadows]
    body += [f"{TAKE}; mv a3, a0"]
    assert results("\n".join(body), ticketed, engine="python") == [1]


def test_interrupted_stateful_instruction_runs_once(ticketed):
    body = f"""la t0, 1f; csrw mtvec, t0; li t1, 0x2000000; j 2f
        1: sw x0, 0(t1); mret
        2: csrwi mie, 8; csrsi mstatus, 8; li t0, 1; sw t0, 0(t1); {f"{TAKE};" * 8}"""
    records, run = trace(body, ticketed, engine="python")
    (taken,) = (record for record in records if record.cause & INTERRUPT_BIT)
    assert run.word_at(taken.pc) == int(TAKE.split()[1])
    assert written(records, "a0") == list(range(1, 9))
