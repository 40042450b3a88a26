"""What riscv-tests and riscv-arch-test need of `pqcore run`: bare ELF files, tohost, signatures."""

import pytest
from support import assert_refused, cli

from pqcore.memory_map import MIB, RAM_BASE
from pqcore.toolchain.compiler import ZIG
from pqcore.toolchain.process import run_tool

# As in riscv-tests, optional CSRs are probed by trapping, and an ecall reports the result.
PROGRAM = """
    .globl _start, tohost
_start:
    .irp csr, 0x744, 0x180, 0x3B0, 0x302
    la t0, 1f; csrw mtvec, t0; csrwi \\csr, 0; j .
1:
    .endr
    la t0, report; csrw mtvec, t0
    csrwi mstatus, 0; la t0, 1f; csrw mepc, t0; mret
1:  lw t0, last; sw t0, words + 4, t1
    li gp, {status} << 1 | 1; ecall
report:
    sw gp, tohost, t0; j report

    .data
tohost: .word 0, 0
{begin}:
words: .word 0xABC, 0
end_signature:
    .fill {padding}, 1, 0x5A
last: .word 0xFEEDC0DE
"""


@pytest.fixture
def link(write, tmp_path):
    def link(status=0, begin="begin_signature", padding=0):
        write("test.s", PROGRAM.format(status=status, begin=begin, padding=padding))
        write(
            "test.ld",
            f"SECTIONS {{ . = {RAM_BASE}; .text : {{ *(.text) }} .data : {{ *(.data) }} }}",
        )
        target = ["-target", "riscv32-freestanding-none", "-mcpu=generic_rv32", "-g"]
        result = run_tool(
            [*ZIG, "cc", *target, "-nostdlib", "-T", "test.ld", "test.s", "-o", "test"],
            cwd=tmp_path,
        )
        assert result.returncode == 0, result.stdout
        return tmp_path / "test"

    return link


def test_failing_test_number_is_the_exit_status(link):
    assert cli("run", link(status=7)).returncode == 7


def test_signature_of_a_two_mebibyte_program(link, write):
    signature = write("test.signature", "0000dead\n")  # of an earlier run
    result = cli("run", link(padding=2 * MIB), "--signature", signature)
    assert result.returncode == 0, result.stderr
    assert signature.read_bytes() == b"00000abc\nfeedc0de\n"


def test_signature_needs_its_symbols(link, tmp_path):
    result = cli("run", link(begin="other"), "--signature", tmp_path / "out")
    assert_refused(result, "no symbol begin_signature")
    assert not (tmp_path / "out").exists()


def test_signature_replaces_no_other_file(link, write):
    notes = write("notes.txt", "my notes\n")
    assert_refused(cli("run", link(), "--signature", notes), "another kind of file")
    assert notes.read_text() == "my notes\n"
