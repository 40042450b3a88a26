import pytest
from support import compiled, machine

from pqcore import Config, PqcoreError
from pqcore.errors import TooLargeError
from pqcore.toolchain.compiler import find_compiler

CONFIG = Config.preset("rv32im")
MAIN = "int main(void) { return 9; }"


def run(files, cc=None, **settings):
    return machine("rv32im", "model", cc, **settings).run(files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Zoë Li/-MAIN.C", "\ufeff#include <pqcore.h>\r\n// é\r\nint main(void) { return 9; }"),
        ("Zoë Li/a b.S", "\ufeff#define N 9\r\n.globl main\r\nmain: li a0, N\r\nret"),
        (
            "Zoë Li/a b.s",
            "\ufeff# if this were preprocessed\r\n.globl main\r\nmain: li a0, 9\r\nret",
        ),
    ],
)
def test_sources_as_people_save_them(write, cc, name, text):
    assert run(write(name, text), cc).exit_code == 9


def test_an_edit_to_an_included_file_is_seen(write, cc):
    source = write("p.S", '.include "n.inc"\n.globl main\nmain: li a0, N\nret\n')
    for number in (1, 2):
        write("n.inc", f".set N, {number}\n")
        assert run(source, cc).exit_code == number


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("p.c", "int main(void) {\nreturn nope; }", r"(?s)p\.c:2.*nope"),
        ("p.s", "nop\nnope a0", r"p\.s:2"),
        ("p.c", "int f(void) { return 0; }", "No file defines main"),
        ("p.c", "int main(void) { return pq_mod_add_kyb(1, 2); }", "--config pqvalue1"),
        ("p.S", "pq.ct_btrfly_kyb a0, a1, a2", r"--config pqvalue\."),
        ("p.c", "volatile char a[5 << 20]; int main(void) { return a[7]; }", "too large"),
        ("p.txt", MAIN, r"none of the \.c"),
    ],
)
def test_bad_sources(write, cc, name, text, words):
    with pytest.raises(PqcoreError, match=words):
        run(write(name, text), cc)


def patched(file, offset, content):
    return file[:offset] + content + file[offset + len(content) :]


def test_the_hard_float_flag_alone_causes_no_refusal(write):
    hard_float = patched(compiled(MAIN, CONFIG, ".c").file, 36, b"\x04")
    assert run(write("no suffix", hard_float)).exit_code == 9


def test_a_conformance_test_may_have_the_compressed_flag(write):
    text = """
        .globl main, tohost
    main:
        li t0, 9 << 1 | 1; sw t0, tohost, t1; j .
        .data
    tohost: .word 0, 0"""
    assert run(write("p.elf", patched(compiled(text, CONFIG).file, 36, b"\x01"))).exit_code == 9


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda file: b"", "not an ELF"),
        (lambda file: file[:30], "truncated"),
        (lambda file: file[: len(file) // 2], "truncated"),
        (lambda file: file[:-8], "truncated"),
        (lambda file: patched(file, 4, b"\x02"), "64-bit"),
        (lambda file: patched(file, 18, b"\x28"), "RISC-V"),
        (lambda file: patched(file, 16, b"\x01"), "object file"),
        (lambda file: patched(file, 36, b"\x01"), "compressed .* -march=rv32im"),
        (lambda file: patched(file, 24, bytes(4)), "outside RAM"),
    ],
)
def test_bad_elf_files(write, damage, words):
    with pytest.raises(PqcoreError, match=f"bad.elf .*{words}"):
        run(write("bad.elf", damage(compiled(MAIN, CONFIG, ".c").file)))


def test_an_elf_for_more_ram(write):
    with pytest.raises(PqcoreError, match="ram_size=64K"):
        run(write("p.elf", compiled(MAIN, CONFIG, ".c").file), ram_size="64K")


def test_without_gcc_zig_is_used(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert find_compiler().description.startswith("zig")
    with pytest.raises(PqcoreError, match="--cc zig"):
        find_compiler("gcc")


@pytest.mark.slow
def test_gcc_is_preferred():
    assert "gcc" in find_compiler().description


def test_a_start_of_ones_own(write, cc):
    text = ".globl _start\n_start: li a0, 0x100000; li a1, 0x73333; sw a1, 0(a0); 1: j 1b\n"
    assert run(write("p.S", text), cc).exit_code == 7


def test_a_full_bank_is_the_error_that_a_boards_benchmark_skips():
    config = Config.preset("rv32im", single_port_ram=True)
    with pytest.raises(TooLargeError, match="bank of RAM"):
        compiled("volatile char a[65500]; int main(void) { return a[7]; }", config, ".c")
