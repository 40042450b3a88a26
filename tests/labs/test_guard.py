from random import Random

import pytest

from pqcore import Config, PqcoreError
from pqcore.labs import Work


@pytest.fixture
def call(write):
    def call(body, *arguments):
        path = write("f.S", f".globl f\nf: {body}\nret\n.data\nown: .word 0\n")
        work, core = Work(Random(1), None), Config.preset("pqvalue")
        return work.call(core, path, "f", *arguments, max_cycles=1000)

    return call


def test_what_a_function_may_do(call):
    out = bytearray(4)
    body = "addi sp, sp, -16; sw s0, 12(sp); lw s0, 0(a1); sw s0, 0(a0); sw s0, own, t0"
    result = call(f"{body}; lw s0, 12(sp); addi sp, sp, 16; li a0, 7", out, b"abcd")
    assert (out, result.value) == (b"abcd", 7)
    assert result.cycles == len(result.steps) + 1  # the store waits for its load
    assert result.steps[1][2:4] == ("sw s0, 12(sp)", "f.S:2")


def test_the_counter_is_not_trusted(call):
    assert call("csrw mcycle, zero; .rept 50; nop; .endr").cycles > 50


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("li s3, 1; li gp, 1; li tp, 1", "changed gp, tp, s3"),
        ("addi sp, sp, -16", "changed sp"),
        ("sw a0, 8(a0)", r"offset 8 of argument 1, which has 8 bytes, at pc .*f\.S:2"),
        ("sb a0, -1(a0)", "offset -1 of argument 1"),
        ("sh a0, 0(a1)", "argument 2, which is only to be read"),
        ("sw a0, -4(sp)", "below sp"),
        ("sw a0, 0(sp)", "caller's stack"),
        ("sw a0, 0(ra)", "wrote to 0x8000"),
        ("tail exit", "f wrote to|did not return"),
        ("1: j 1b", "within 1,000 cycles"),
        ("wfi", "wfi|nothing retired"),
        ("lw a0, 1(a0)", "misaligned"),
    ],
)
def test_what_it_may_not(call, body, hint):
    with pytest.raises(PqcoreError, match=hint):
        call(body, bytearray(8), bytes(8))


def test_it_must_fence_before_it_returns(write):
    text = "#include <pqcore.h>\nvoid f(uint32_t w) { ntt_addr(w, w); ntt_start(256, 2); FENCE; }"
    work, core = Work(Random(1), None), Config.preset("nttcop")

    def call(name, fence):
        source = write(name, text.replace("FENCE", fence))
        return work.call(core, source, "f", bytearray(1024), engine="model")

    call("waits.c", '__asm__ volatile("fence" ::: "memory")')
    with pytest.raises(PqcoreError, match="f returned too early"):
        call("hasty.c", "")
