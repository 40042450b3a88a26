"""The model shares its records with the RTL, so it is checked against other people's RISC-V."""

import random
import subprocess

import pytest
import unicorn
from support import compiled, engine_for
from unicorn.riscv_const import UC_RISCV_REG_PC, UC_RISCV_REG_X0

from pqcore import Config
from pqcore.isa.disassemble import disassemble, identify
from pqcore.isa.rv32i import RV32I, Kind, load_constant
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.sim.model.hart import Hart
from pqcore.sim.run import Disturbance, Run
from pqcore.verify.picker import Picker, of_kind
from pqcore.verify.program import DATA, ENTRY, Program

CONFIG = Config.preset("rv32im")
PRIVILEGED = of_kind(Kind.CSR, Kind.ECALL, Kind.EBREAK, Kind.MRET, Kind.WFI)


def unprivileged_program(seed):
    """Unicorn is no oracle for traps, CSRs or misaligned accesses."""
    draw = random.Random(seed)
    pick = Picker(CONFIG, draw)
    pieces = [
        load_constant(pick.data, DATA.base),
        [each.encode() for each in of_kind(Kind.FENCE, Kind.FENCE_I)],
    ]
    for _ in range(150):
        pieces += [load_constant(draw.choice(pick.hot), pick.value()) for _ in range(2)]
        skipped = pick.filler(2)
        jump = draw.choice(of_kind(Kind.BRANCH, Kind.JAL, Kind.JALR))
        if jump.kind is Kind.JALR:
            offset = 8 + 4 * len(skipped) + draw.getrandbits(1)
            flow = [
                RV32I["auipc"].encode(rd=pick.link),
                pick.encode(jump, rs1=pick.link, imm=offset),
            ]
        else:
            flow = [pick.encode(jump, imm=4 + 4 * len(skipped))]
        pieces += [pick.filler(8), flow, skipped]
    return Program(pieces, draw.randbytes(DATA.size), Disturbance())


def test_against_unicorn():
    seen = set()
    for seed in range(8):
        program = unprivileged_program(seed)
        run = Run(config=CONFIG, image=program.image(), max_cycles=1)
        hart, oracle = Hart(run), unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
        oracle.mem_map(DATA.base, 1 << 16)
        oracle.mem_write(DATA.base, run.read(DATA.base, 1 << 16))
        oracle.reg_write(UC_RISCV_REG_PC, ENTRY)
        while hart.pc != program.end:
            record = hart.step()
            oracle.emu_start(record.pc, 0, count=1)
            theirs = [oracle.reg_read(UC_RISCV_REG_X0 + n) for n in range(32)]
            text = disassemble(record.word, CONFIG.instructions)
            assert (hart.pc, hart.registers) == (oracle.reg_read(UC_RISCV_REG_PC), theirs), text
            seen.add(identify(record.word, CONFIG.instructions).mnemonic)
        assert run.read(DATA.base, DATA.size) == oracle.mem_read(DATA.base, DATA.size)
    assert seen == {each.mnemonic for each in CONFIG.instructions if each not in PRIVILEGED}


PORTABLE = r"""
#include <pqcore.h>
#include <pqcore/ntt.h>
static int32_t w[256];
int main(void) {
    for (int i = 0; i < 256; i++) w[i] = i * i * 97 % 8380417;
    mldsa_ntt(w);
    mldsa_reduce(w);
    for (int i = 0; i < 256; i++) printf("%d %d %x\n", (int)w[i], (int)-w[i] / (i + 1), (unsigned)w[i] % (i + 3));
    return 42;
}
"""


@pytest.mark.slow
def test_same_output_under_qemu(write):
    image = compiled(PORTABLE, CONFIG, ".c")
    machine = [
        "-M",
        "virt",
        "-bios",
        "none",
        "-display",
        "none",
        "-monitor",
        "none",
        "-serial",
        "stdio",
    ]
    command = ["qemu-system-riscv32", *machine, "-kernel", write("program.elf", image.file)]
    qemu = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=False
    )
    assert (qemu.returncode, qemu.stdout.count(b"\n")) == (42, 256), qemu.stderr
    for engine in ("compiled", "model"):
        console = Console()
        run = run_image(engine_for(CONFIG, engine), image, console)
        assert (run.exit_code, console.output) == (42, qemu.stdout)
