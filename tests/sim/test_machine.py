import pytest
from support import machine

from pqcore import Config, Machine, PqcoreError
from pqcore.sim.engines import ENGINES

PROGRAM = r"""
#include <pqcore.h>
int counter = 40;
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int main(void) {
    uint32_t start = pq_cycles();
    for (int c; (c = getchar()) != EOF; counter++) putchar(c ^ 32);
    printf(" %d %d é", fibonacci(counter / 4), (int)pq_mod_mul_kyb(counter, 3000));
    printf(" %d", pq_cycles64() > start);
    return counter;
}
"""


def test_all_engines_agree_to_the_cycle(write, cc):
    source = write("program.c", PROGRAM)
    results = {machine("pqvalue", engine, cc).run(source, input="ab") for engine in ENGINES}
    (result,) = results
    assert (result.output, result.exit_code) == (f"AB 55 {42 * 3000 % 3329} é 1", 42)


@pytest.mark.parametrize("engine", ENGINES)
def test_execute(engine):
    execute = machine("pqvalue", engine).execute
    assert execute("pq.gs_btrfly_kyb", 1, 2, 17) == (3, 3312)
    assert execute("sub", 1, 2) == (0xFFFF_FFFF,)
    assert execute("srai", -8, 1) == (0xFFFF_FFFC,)
    assert execute("lui", 0xABCDE) == (0xABCDE000,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("pq.mod_add", 1, 2), "Did you mean 'pq.mod_add_"),
        (("add", 1), "takes 2 sources"),
        (("add", 1, 1 << 32), "32-bit"),
        (("addi", 1, 4096), "does not fit"),
        (("lw", 0, 0), "needs a program"),
    ],
)
def test_execute_refuses(arguments, message):
    with pytest.raises(PqcoreError, match=message):
        machine("pqvalue", "model").execute(*arguments)


def test_call_passes_integers_and_buffers(write, cc):
    source = write(
        "f.c",
        """int f(char *out, const char *in, char *again, int a, int b, int c, int d, int e, int g, int h)
        { out[0] = in[1]; again[1] = out[0] + 1; return a + b + c + d + e + 10 * g + 100 * h; }""",
    )
    out = bytearray(b"...")
    result = machine("rv32im", "python", cc).call(
        source, "f", out, b"xy", out, -1, 1, 1, 1, 1, 2, 3
    )
    assert (result.value, out) == (323, b"yz.")


def test_call_counts_the_call_and_the_return(write, cc):
    source = write("f.S", ".globl f\nf: nop; nop; ret\n")
    # rdcycle 1, jal 2, two nops, ret 3
    assert machine("rv32im", "model", cc).call(source, "f").cycles == 8


def test_call_refuses(write):
    core, source = (
        machine("rv32im", "model"),
        write("f.c", "#include <pqcore.h>\nvoid f(void) { exit(3); }"),
    )
    for arguments, message in [
        (("g",), "No file defines g"),
        (("f; x",), "not the name of a function"),
        (("f", "text"), "bytes or a bytearray"),
        (("f", bytes(4 << 20)), "do not fit"),
        (("f",), r"exit\(3\)"),
    ]:
        with pytest.raises(PqcoreError, match=message):
            core.call(source, *arguments)


def test_unknown_engine():
    with pytest.raises(PqcoreError, match="unknown engine 'fast'"):
        Machine(Config.preset("rv32im"), engine="fast")


@pytest.mark.parametrize("engine", ["python", pytest.param("compiled", marks=pytest.mark.slow)])
def test_waveforms(engine, tmp_path):
    path = tmp_path / "é w.vcd"
    assert machine("rv32im", engine).execute("add", 0x1234, 1, vcd=path) == (0x1235,)
    text = path.read_text()
    assert "$enddefinitions" in text
    assert "operands" in text
    assert f"{0x1235:b} " in text


def test_log(write, tmp_path, cc):
    source = write(
        "p.c",
        "#include <pqcore.h>\nvolatile uint32_t x = 4000;\nint main(void) {\nreturn pq_mod_add_kyb(x, 1); }",
    )
    logs = []
    for engine in ENGINES:
        machine("pqvalue", engine, cc).run(source, log=tmp_path / "log")
        logs.append((tmp_path / "log").read_text())
    assert len(set(logs)) == 1
    (line,) = (line for line in logs[0].splitlines() if "pq.mod_add_kyb" in line)
    assert "=0xfa0" in line
    assert "=0x2a0" in line
    assert "outside [0, 3329)" in line
    assert "p.c:4" in logs[0]


def test_a_spoilt_register_is_named(write):
    with pytest.raises(PqcoreError, match="f changed s0, s11,"):
        machine("rv32im", "model").call(
            write("f.S", ".globl f\nf: li s0, 1; li s11, 1; ret\n"), "f"
        )


def test_no_file_is_overwritten(write):
    source, core = write("p.c", "int main(void) {}"), machine("rv32im", "python")
    with pytest.raises(PqcoreError, match="another kind of file"):
        core.run(source, log=source)
    with pytest.raises(PqcoreError, match="another kind of file"):
        core.execute("add", 1, 2, vcd=source)
    assert source.read_text() == "int main(void) {}"
