"""An ordinary project: folders of headers, flags, objects and libraries, and its usual slips."""

import json
import subprocess

import pytest
from support import cli

from pqcore import Config, Machine, PqcoreError
from pqcore.toolchain.compiler import ZIG, find_compiler
from pqcore.toolchain.firmware import build_program

CONFIG = Config.preset("pqvalue")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def run(files, cc="zig", cflags=()):
    return Machine(CONFIG, engine="model", cc=cc, cflags=cflags).run(files)


def compiled(path, target="riscv32-freestanding", cpu="generic_rv32+m"):
    output = path.with_suffix(".o")
    command = [*ZIG, "cc", "-target", target, f"-mcpu={cpu}", "-O2", "-c", path, "-o", output]
    subprocess.run(command, check=True)
    return output


def library(path, *objects, kind="gnu"):
    subprocess.run([*ZIG, "ar", f"--format={kind}", "rcs", path, *objects], check=True)
    return path


PROJECT = {
    "my include/sizes.h": "#define BASE 40\n",
    "src/main.c": """
        #include <pqcore.h>
        #include <sizes.h>
        int main(void) {
        #ifdef __OPTIMIZE_SIZE__
            PQ_BENCH("nops", ({ __asm__ volatile(".rept %0; nop; .endr" : : "n"(BASE + MORE)); }));
        #endif
            return BASE + MORE;
        }""",
}


def test_flags_reach_the_users_sources(cc, tmp_path):
    write(tmp_path, PROJECT)
    result = run(tmp_path / "src/main.c", cc, ["-I", tmp_path / "my include", "-DMORE=2", "-Os"])
    assert (result.output, result.exit_code) == ("nops: 43 cycles\n", 42)
    with pytest.raises(PqcoreError, match=r"sizes.h is not beside the source.* with -I\.$"):
        run(tmp_path / "src/main.c", cc)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["bench", "sweep --suite"])
def test_a_benchmark_follows_its_flags_and_its_headers(command, tmp_path):
    write(tmp_path, PROJECT)

    def cycles(more):
        flags = ["-I", "my include", f"-DMORE={more}", "-Os", "--engine", "model", "--json"]
        report = json.loads(cli(*command.split(), "src/main.c", *flags, cwd=tmp_path).stdout)
        return {row["cycles"] for row in report["rows"]}

    (tmp_path / "src/main.c").write_text(PROJECT["src/main.c"].replace("return BASE + MORE;", ""))
    assert (cycles(2), cycles(3)) == ({43}, {44})
    write(tmp_path, {"my include/sizes.h": "#define BASE 10\n"})
    assert cycles(2) == {13}


@pytest.mark.parametrize(
    ("cflags", "message"),
    [
        (["-Inowhere"], "'nowhere' is not one"),
        (["-flto"], "Leave it out"),
        (["-lfoo"], r"\.a file"),
        ("-Os", "is a list"),
        (["-mcpu=generic_rv32+m+c"], "compressed"),
    ],
)
def test_bad_flags(cflags, message, tmp_path):
    write(tmp_path, {"main.c": "int main(void) {}"})
    with pytest.raises(PqcoreError, match=message):
        run(tmp_path / "main.c", cflags=cflags)


@pytest.mark.parametrize("kind", ["gnu", "bsd"])
def test_objects_and_libraries(cc, kind, tmp_path):
    files = {
        "main.c": "int first(void); int main(void) { return first(); }",
        "a_member_with_a_long_name.c": "int second(void); int first(void) { return second() + 1; }",
        "second.c": """
            int atoi(const char *), sha3_256(void *, void *, int), puts(const char *);
            int second(void) { unsigned char d[32]; sha3_256(d, d, 0); puts("x");
                               return d[0] - atoi("100"); }""",
        "console.c": "int shown; int putchar(int c) { return shown = c; }",
        "unused.c": "int nowhere(void); int main(void) { return nowhere(); }",
    }
    write(tmp_path, files)
    main, *members = (compiled(tmp_path / name) for name in files)
    result = run([library(tmp_path / "libmine.a", *members[::-1], kind=kind), main], cc)
    assert (result.exit_code, result.output) == (0xA7 - 100 + 1, "")


@pytest.mark.parametrize(
    ("target", "cpu", "message"),
    [
        ("x86_64-freestanding", "baseline", "is for x64"),
        ("riscv64-freestanding", "generic_rv64", "64-bit"),
        ("riscv32-freestanding", "generic_rv32+c", "compressed"),
        ("riscv32-freestanding", "generic_rv32+m+a", "extension A"),
        ("riscv32-freestanding", "generic_rv32+f+d", "floating-point registers"),
    ],
)
def test_a_library_for_another_core_is_refused(target, cpu, message, tmp_path):
    write(tmp_path, {"main.c": "int main(void) { return 0; }"})
    wrong = compiled(tmp_path / "main.c", target, cpu)
    for path in (wrong, library(tmp_path / "libwrong.a", wrong)):
        with pytest.raises(PqcoreError, match=f"main.o .*{message}.*-march=rv32im"):
            run(path)


def test_a_damaged_library_or_object_is_refused(tmp_path):
    write(tmp_path, {"main.c": "int main(void) { return 0; }"})
    good = compiled(tmp_path / "main.c")
    for path in (library(tmp_path / "libmine.a", good), good):
        path.write_bytes(path.read_bytes()[:-200])
        with pytest.raises(PqcoreError, match="truncated or damaged"):
            run(path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.S": "main:\n pq.mod_mul_kyb a0, a0, 17\n"}, r"a.S:2: .* as rs2, not the number 17"),
        ({"a.S": "main:\n  # if a0 is zero, stop\n ret\n"}, r"a.S:2: .*begin it with //"),
        ({"a.c": "int main(void) {}\n".encode("utf-16")}, "a.c is saved as UTF-16"),
        ({"a.c": '#include "a.h"\n', "a.h": "int a;\n".encode("utf-16")}, "a.h is saved as UTF-16"),
    ],
)
def test_a_message_names_the_real_cause_in_one_line(cc, files, message, tmp_path):
    write(tmp_path, files)
    with pytest.raises(PqcoreError, match=message) as caught:
        run(tmp_path / next(iter(files)), cc)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("name", ["main.S", "main.s"])
def test_each_instruction_has_its_own_line_in_any_case(cc, name, tmp_path):
    lines = [
        ".macro twice r",
        "    pq.mod_add_kyb \\r, \\r, \\r",
        ".endm",
        ".globl main",
        "main: pq.mod_mul_kyb a0, zero, zero",
        "    ADDI a0, a0, 3",
        "    PQ.MOD_MUL_KYB a0, a0, a0",
        "    Pq.Mod_Add_Kyb a0, a0, a0",
        "    twice a0",
        "    ret",
    ]
    write(tmp_path, {name: "\r\n".join(lines)})
    image = build_program(tmp_path / name, CONFIG, find_compiler(cc))
    places = [image.source_line(image.symbols["main"] + 4 * n) for n in range(6)]
    assert places == [f"{name}:{line}" for line in range(5, 11)]
    assert run(tmp_path / name, cc).exit_code == 36


def test_a_file_of_nothing_but_an_extensions_instructions(tmp_path):
    write(tmp_path, {"a.S": "pq.mod_mul_kyb a0, a0, a0\n", "main.c": "int main(void) {}"})
    assert run([tmp_path / "a.S", tmp_path / "main.c"]).exit_code == 0
