"""What each kind of instruction costs. The RTL and the model must both give these figures."""

import pytest
from support import trace

from pqcore import Config

COSTS = {
    "addi a0, a0, 1; addi a0, a0, 1": 2,
    "lw a0, 0(sp); addi a0, a0, 1": 3,
    "lw a0, 0(sp); nop; addi a0, a0, 1": 3,
    "lw a0, -4(sp); sw a0, -4(sp)": 3,
    "mul a0, a1, a2; mul a3, a1, a2; mulh a4, a1, a2": 3,
    "mul a0, a1, a2; mv a1, a0": 4,
    "div a0, a1, a2; mv a1, a0": 36,
    "j 1f; nop; 1:": 2,
    "bne x0, x0, 1f; nop; 1:": 2,
    "beq x0, x0, 1f; nop; 1:": 2,
    "li a0, 10; 1: addi a0, a0, -1; bnez a0, 1b": 1 + 20 + 9,
    "auipc a0, 0; jalr x0, 8(a0)": 4,
    "csrr a0, mscratch; mv a1, a0": 3,
    "csrw mscratch, a0": 3,
    "pq.ct_btrfly_kyb a0, a1, a2; pq.gs_btrfly_dil a3, a4, a2; pq.mod_mul_dil a5, a2, a2": 3,
    "pq.ct_btrfly_kyb a0, a1, a2; mv a3, a2": 2,
}


def cycles(body, config, engine):
    records, _ = trace(f"addi sp, sp, -16; nop; {body}; nop", config, engine)
    return records[-1].cycle - records[1].cycle - 1


@pytest.mark.parametrize("engine", ["compiled", "model"])
@pytest.mark.parametrize("body", COSTS)
def test_cost(body, engine):
    assert cycles(body, Config.preset("pqvalue"), engine) == COSTS[body]


@pytest.mark.slow
@pytest.mark.parametrize("latency", range(1, 9))
def test_butterfly_latency_is_a_parameter(latency):
    config = Config.preset("pqvalue", butterfly_latency=latency)
    body = "li a0, 1; li a1, 2; li a2, 17; pq.ct_btrfly_kyb a0, a1, a2; add a3, a0, a1"
    assert cycles(body, config, "python") == 4 + latency
    assert trace(body, config, "python")[0][-1].result0 == 35 + 3296
