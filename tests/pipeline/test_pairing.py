"""Paired issue: what pairs, what it costs, and traps within a pair."""

import pytest
from support import trace

from pqcore import Config
from pqcore.isa.privileged import Cause
from pqcore.isa.rv32i import RV32I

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
    "j 1f; nop; 1:": 2,
    "beq x0, x0, 1f; nop; 1:": 3,
    "li a0, 10; 1: addi a0, a0, -1; bnez a0, 1b": 1 + 20 + 9 + 2,
    "auipc a0, 0; jalr x0, 8(a0)": 5,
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
@pytest.mark.parametrize("start", [-4, -8, -12])
def test_running_off_the_end_of_ram(start, engine):
    count = RV32I["addi"].encode(1, rd=13, rs1=13)  # a3
    body = f"""la t0, 1f; csrw mtvec, t0; li t1, {MAX.ram.end}; li t2, {count}
        sw t2, -4(t1); sw t2, -8(t1); sw t2, -12(t1); fence.i; li a3, 0; jr {start}(t1)
        1: mv a3, a3; csrr a3, mepc; csrr a3, mcause"""
    records, _ = trace(body, MAX, engine)
    assert [each.result0 for each in records[-3:]] == [-start // 4, MAX.ram.end, Cause.FETCH_FAULT]
