"""What a crash says of how the program got there."""

import re

import pytest

from pqcore import Config, Machine, PqcoreError
from pqcore.sim.engines import ENGINES

CRASH = """#include <string.h>
static inline void copy(char *to, int n) { memset(to, 1, n); __asm__ volatile("nop"); }
__attribute__((noinline)) void middle(char *to, int n)
{
    volatile char frame[n];
    copy(to, frame[0] = n);
}
int main(void)
{
    volatile int n = 3;
    middle((char *)0x44, n);
    return 0;
}"""


def failure(source, engine="model", preset="pqvalue", cc="zig", cflags=(), **options):
    with pytest.raises(PqcoreError) as caught:
        Machine(Config.preset(preset), engine=engine, cc=cc, cflags=cflags).run(source, **options)
    return str(caught.value)


def frames(message):
    return re.findall(r"^  (.*)", message, re.MULTILINE)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_trap_shows_every_call_with_its_line(write, cc, level):
    message = failure(write("crash.c", CRASH), cc=cc, cflags=[level])
    *_, library, copy, middle, main = frames(message)
    assert library.startswith("memset (string.c:")
    assert [copy, middle, main] == ["copy (crash.c:2)", "middle (crash.c:6)", "main (crash.c:11)"]
    assert re.search(r"Registers: .*0x0000004[45].*sp = 0x8", message)


@pytest.mark.parametrize("preset", ["pqvalue", pytest.param("max", marks=pytest.mark.slow)])
@pytest.mark.parametrize("padding", [0, 1])
def test_the_engines_agree_on_the_registers(write, preset, padding):
    body = f"{'nop; ' * padding}li a1, 5; li a0, 0x41; li ra, 9; sw a1, 0(a0); li a1, 6; ret"
    source = write("main.S", f".globl main\nmain: {body}\n")
    (message,) = {failure(source, engine, preset) for engine in ENGINES}
    assert re.search(r"a0 = 0x00000041, a1 = 0x00000005, sp = \w+, ra = 0x00000009$", message)


def test_a_stack_overflow_counts_the_recursion(write, cc):
    source = """int deep(int n) { volatile int a[9]; a[n % 9] = n; return deep(n + 1) + a[0]; }
        int main(void) { return deep(0) + 1; }"""
    lines = frames(failure(write("deep.c", source), cc=cc))
    assert re.fullmatch(r"deep \(deep.c:1\), [\d,]{3,} times", lines[-2])
    assert lines[-1] == "main (deep.c:2)"


@pytest.mark.parametrize("engine", ENGINES)
def test_the_cycle_limit_shows_where_it_is_stuck(write, engine):
    source = """volatile int flag = 77;
        __attribute__((noinline)) void wait(void) { while (flag != 3) {} }
        int main(void) { wait(); return 1; }"""
    message = failure(write("wait.c", source), engine, max_cycles=2000)
    assert frames(message) == ["wait (wait.c:2)", "main (wait.c:3)"]
    assert "0x0000004d" in message


def test_labels_in_assembly_do_not_hide_its_frame(write):
    lines = [".globl main", "main: addi sp, sp, -16", "sw ra, 8(sp)", "loop: call inner", "ret"]
    lines += [".globl inner", "inner: nop", "again: lw a0, 0(zero)", "ret"]
    assert frames(failure(write("a.S", "\n".join(lines)))) == ["inner (a.S:8)", "main (a.S:4)"]


@pytest.mark.parametrize(
    "ending", ["addi a0, a0, 1\n.end", "beqz zero, 1f; ret; 1: nop; mv a0, a0"]
)
def test_a_function_with_no_ret_is_named(write, cc, ending):
    files = [write("f.S", f".globl twice\ntwice: add a0, a0, a0\n{ending}\n")]
    files.append(write("main.c", "int twice(int);\nint main(void) { return twice(1) + 1; }"))
    message = failure(files, cc=cc)
    assert re.match(r"twice ran off its end, after .*\(f.S:3\). It needs a `ret`", message)
    assert frames(message) == ["twice (f.S:3)", "main (main.c:2)"]


@pytest.mark.parametrize(
    ("body", "warns"),
    [("li a0, 1", True), ("call abs", True), ("call exit", False), (".word 0x12345677", False)],
)
def test_one_that_runs_into_the_next_gets_a_warning(write, cc, caplog, body, warns):
    source = write("f.S", f".globl main, first\nfirst: {body}\nmain: li a0, 2; ret\n")
    assert Machine(Config.preset("pqvalue"), engine="model", cc=cc).run(source).exit_code == 2
    assert ("first runs off its end into main" in caplog.text) == warns


def test_cxx_names_are_readable(write):
    source = """namespace app { struct Device { void poke(int *); }; }
        __attribute__((noinline)) void app::Device::poke(int *at) { *at = 1; }
        int main() { int *volatile at = (int *)4; app::Device().poke(at); return 1; }"""
    assert frames(failure(write("a.cpp", source)))[0] == "app::Device::poke (a.cpp:2)"
