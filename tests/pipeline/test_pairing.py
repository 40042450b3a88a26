"""Paired issue: what pairs, what it costs, and traps within a pair."""

import gc

import pytest
from support import trace

from pqcore import Config, PqcoreError
from pqcore.isa.privileged import Cause
from pqcore.isa.rv32i import RV32I
from pqcore.memory_map import UART
from pqcore.pipeline.core import Core
from pqcore.sim.console import Console

MAX = Config.preset("max")
LOADS_ONLY = MAX.with_settings(pairing="loads")
BUTTERFLY = "pq.ct_btrfly_kyb a0, a1, a2"
both_engines = pytest.mark.parametrize("engine", ["compiled", "model"])


def cycles(body, config, engine):
    """Nothing pairs with a fence."""
    records, _ = trace(f"addi sp, sp, -16; fence; fence; {body}; fence", config, engine)
    return records[-1].cycle - records[2].cycle - 1


@both_engines
@pytest.mark.parametrize("access", ["lw t0, 0(sp)", "sh t0, 2(sp)"])
def test_either_order_at_either_alignment(access, engine):
    computes = ["add a0, a1, a2", "lui a0, 1", "auipc a0, 1", "mul a0, a1, a2", BUTTERFLY]
    pairs = [pair for each in computes for pair in (f"{each}; {access}", f"{access}; {each}")]
    # Seven words to a step, so the second round has every pair at the other alignment.
    body = "".join(f"{pair}; {'fence;' * 5}" for pair in pairs)
    assert cycles(f"{body} fence; {body}", MAX, engine) == 2 * 6 * len(pairs) + 1


COSTS = {
    "nop; lw t0, 0(sp); nop; sw a0, 4(sp); lw t1, 0(sp); nop": 3,
    "nop; nop; lw t0, 0(sp); lw t1, 0(sp); lw t2, 0(sp); nop": 4,
    "lw t0, 0(sp); addi sp, sp, 16": 1,  # the second may overwrite what the first reads
    "addi a0, sp, 0; lw t0, 0(a0)": 2,
    "lw a0, 0(sp); li a0, 1": 2,
    f"lw a2, 0(sp); {BUTTERFLY}": 3,
    f"{BUTTERFLY}; sw a1, 0(sp)": 6,
    f"{BUTTERFLY}; lw a2, 0(sp)": 1,
    "mul a0, a1, a2; fence; nop; sw a0, 0(sp)": 4,  # a pair waits as a whole
    "div a0, a1, a2; lw t0, 0(sp)": 35,
    "li a0, 1; li a1, 2": 1,
    "li a0, 1; addi a1, a0, 2": 2,
    "mul a0, a1, a2; li a3, 1": 1,
    "mul a0, a1, a2; mul a3, a1, a2": 2,  # only the main pipe has units
    "lw t0, 0(sp); sw a0, 4(sp)": 2,  # and only the side pipe has the data bus
    "addi sp, sp, -16; nop": 2,  # the stack guard may have to stop it
    "keccak.tell a0; sw a1, 0(sp)": 1,
    "sw a1, 0(sp); keccak.tell a0": 2,  # a unit's state cannot be put back if the store traps
    "bne x0, x0, 1f; li a0, 1; 1:": 1,
    "bne x0, x0, 1f; sw a0, 0(sp); 1:": 2,  # nor can memory, if the branch is taken
    "sw a0, 0(sp); bne x0, x0, 1f; 1:": 1,
    "j 1f; nop; 1:": 1,  # fetch was ahead
    "j 1f; nop; 1: li a0, 1": 1,  # a jump pairs with its target
    "beq x0, x0, 1f; nop; 1:": 1 + 3,
    "li a0, 10; 1: addi a0, a0, -1; bnez a0, 1b": 1 + 2 * 9 + 3,
    "auipc a0, 0; jalr x0, 8(a0)": 2 + 4,
}


@both_engines
@pytest.mark.parametrize("body", COSTS)
def test_cost(body, engine):
    assert cycles(body, MAX, engine) == COSTS[body]


@pytest.mark.parametrize("engine", ["python", "model"])
def test_loads_alone_can_be_paired(engine):
    assert cycles("nop; lw t0, 0(sp); nop; sw a0, 0(sp)", LOADS_ONLY, engine) == 3


@both_engines
@pytest.mark.parametrize(
    ("access", "cause"),
    [
        ("lw t2, 1(sp)", Cause.MISALIGNED_LOAD),
        ("lw t2, 0(x0)", Cause.LOAD_FAULT),
        ("sw t2, 0(x0)", Cause.STORE_FAULT),
    ],
)
@pytest.mark.parametrize("access_leads", [True, False])
def test_only_an_older_partner_survives_a_trap(access, cause, access_leads, engine):
    pair = f"here: {access}; {BUTTERFLY}" if access_leads else f"{BUTTERFLY}; here: {access}"
    body = f"""la t0, 1f; csrw mtvec, t0; li a0, 1; li a1, 2; li a2, 17; li t2, 9
        csrw minstret, x0; {pair}; ebreak
        1: csrr a3, minstret; csrr a3, mepc; csrr a3, mcause; mv a3, a0; mv a3, a1; mv a3, t2"""
    records, run = trace(body, MAX, engine)
    assert [record.result0 for record in records[-6:]] == [
        0 if access_leads else 1,
        run.image.symbols["here"],
        cause,
        *((1, 2) if access_leads else (35, 3296)),
        9,
    ]


@both_engines
@pytest.mark.parametrize("younger", ["li a3, 1", "lw a3, 0(x0)", "lw a3, 1(sp)"])
def test_the_partner_of_a_taken_branch_neither_writes_nor_traps(younger, engine):
    body = f"li a3, 7; fence; beq x0, x0, 1f; {younger}; 1: mv a3, a3"
    records, _ = trace(body, MAX, engine)
    assert [(each.trap, each.result0) for each in records[2:]] == [(0, 0), (0, 7)]


@both_engines
def test_a_load_on_the_wrong_path_does_not_reach_a_device(engine):
    """Reading the UART's data register would take the byte."""
    body = f"""li t0, {UART.base}; 1: lbu t1, 5(t0); andi t1, t1, 1; beqz t1, 1b
        fence; beq x0, x0, 2f; lbu a3, 0(t0); 2: lbu a3, 0(t0)"""
    records, _ = trace(body, MAX, engine, console=Console(b"xy"))
    assert records[-1].result0 == ord("x")


@both_engines
def test_a_store_beside_an_instruction_that_waits_for_its_unit_is_made_once(engine):
    body = f"li t0, {UART.base}; li t1, 'x'; fence; keccak.permute; keccak.tell a0; sb t1, 0(t0)"
    records, run = trace(body, MAX, engine)
    assert records[-1].cycle == records[-2].cycle > records[-3].cycle + 20
    assert run.console.output == b"x"


@both_engines
def test_a_loop_takes_the_same_time_whatever_ran_before_it(engine):
    body = """li s2, 3
        1: fence.i; li a0, 4; 2: addi a0, a0, -1; andi t0, a0, 1; beqz t0, 3f; nop; 3: bnez a0, 2b
        addi s2, s2, -1; bnez s2, 1b; fence.i"""
    records, _ = trace(body, MAX, engine)
    starts = [each.cycle for each in records if RV32I["fence.i"].pattern.fits(each.word)]
    assert starts[1] - starts[0] == starts[2] - starts[1]


@both_engines
@pytest.mark.parametrize("start", [-4, -8, -12])
def test_running_off_the_end_of_ram(start, engine):
    count = RV32I["addi"].encode(1, rd=13, rs1=13)  # a3
    body = f"""la t0, 1f; csrw mtvec, t0; li t1, {MAX.ram.end}; li t2, {count}
        sw t2, -4(t1); sw t2, -8(t1); sw t2, -12(t1); fence.i; li a3, 0; jr {start}(t1)
        1: mv a3, a3; csrr a3, mepc; csrr a3, mcause"""
    records, _ = trace(body, MAX, engine)
    assert [each.result0 for each in records[-3:]] == [-start // 4, MAX.ram.end, Cause.FETCH_FAULT]


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_the_single_issue_class_refuses_a_paired_config():
    with pytest.raises(PqcoreError, match="core_class"):
        Core(MAX)
    gc.collect()  # while its warning is ignored
