from dataclasses import replace

import pytest
from support import compiled, machine

from pqcore import Config, PqcoreError
from pqcore.sim.model import ModelEngine
from pqcore.sim.run import Run

PRINTED = {
    '"%d|%i|%u", -5, 0, 4000000000u': "-5|0|4000000000",
    '"%5d|%-5d|%05d|%+d|% d", 42, 42, -42, 1, 1': "   42|42   |-0042|+1| 1",
    '"%x|%#X|%08lx|%o|%#o", 255, 255, 0xabcul, 8, 8': "ff|0XFF|00000abc|10|010",
    '"%.3d|%.0d|%6.3d|%*d|%*d|", 5, 0, -5, 3, 1, -3, 1': "005||  -005|  1|1  |",
    '"%lld|%llu|%llx", -9223372036854775807ll - 1, ~0ull, 1ull << 40': (
        "-9223372036854775808|18446744073709551615|10000000000"
    ),
    '"%hhd|%hu|%zu", 200, 70000, sizeof(int)': "-56|4464|4",
    '"%s|%5s|%-5s|%.2s|%c|%%", "a", "b", "c", "def", 65': "a|    b|c    |de|A|%",
    '"%p|%d", (void *)16, 7': "0x10|7",
}


def run_c(write, cc, text, preset="rv32im"):
    return machine(preset, "compiled", cc).run(write("p.c", f"#include <pqcore.h>\n{text}\n"))


def test_printf(write, cc):
    calls = "".join(f'printf(" %d\\n", printf({arguments}));' for arguments in PRINTED)
    lines = run_c(write, cc, f"int main(void) {{ {calls} }}").output.splitlines()
    assert lines[: len(PRINTED)] == [f"{text} {len(text)}" for text in PRINTED.values()]


def test_strings(write, cc):
    text = r"""int main(void) {
        char a[16] = "zzzzzzzzzzzzzzz";
        strcat(strcpy(a, "ab"), "cab"); strncat(a, "xyz", 1);
        printf("%s %d %s %s %s %d", a, (int)strlen(a), strchr(a, 'b'), strrchr(a, 'a'),
               strstr(a, "ca"), strstr(a, "q") == NULL);
        printf(" %d%d%d%d", strcmp("a", "\xff") < 0, strncmp("ab", "ac", 1), memcmp("b", "a", 1) > 0,
               (int)((char *)memchr(a, 'c', 6) - a));
        memmove(a + 1, a, 3); memmove(a + 3, a + 4, 2); printf(" %s", a);
        strncpy(a, "k", 3); printf(" %s%s", a, a + 3);
        return 0; }"""
    assert run_c(write, cc, text).output == "abcabx 6 bcabx abx cabx 1 1012 aabbxx kbxx"


def test_copy_and_fill_at_every_alignment(write, cc):
    text = """int main(void) {
        static _Alignas(4) unsigned char in[64], out[64];
        for (int i = 0; i < 64; i++) in[i] = i + 1;
        for (int to = 0; to < 4; to++) for (int from = 0; from < 4; from++) for (int n = 0; n < 60; n++) {
            memset(out, 0, 64); memset(out + to, 0x1ee, n + 1); memcpy(out + to, in + from, n);
            for (int i = 0; i < 64; i++)
                if (out[i] != (i < to || i > to + n ? 0 : i == to + n ? 0xee : i - to + from + 1)) return 1;
        }
        return 42; }"""
    assert run_c(write, cc, text).exit_code == 42


def test_a_programs_own_function_wins(write, cc):
    text = """#include <pqcore/ntt.h>
        static int count;
        int putchar(int c) { count++; return c; }
        void mlkem_ntt(int16_t f[256]) { f[0] = 10; }
        __attribute__((constructor)) static void early(void) { count = 100; }
        int main(void) { int16_t f[256]; mlkem_ntt(f); printf("%d", 123); return count + f[0]; }"""
    result = run_c(write, cc, text)
    assert (result.output, result.exit_code) == ("", 113)


def test_long_division_links(write, cc):
    text = (
        "volatile uint64_t x = 1ull << 40, y = 1000000007; int main(void) { return x / y % 100; }"
    )
    assert run_c(write, cc, text).exit_code == (1 << 40) // 1000000007 % 100


def test_a_restart_restores_the_variables(write, cc):
    text = """int five = 5, zero; extern void _start(void);
        int main(void) {
            uint32_t again; __asm__ volatile("csrrwi %0, mscratch, 1" : "=r"(again));
            printf("%d%d", five++, zero++);
            if (!again) _start();
            return 0; }"""
    assert run_c(write, cc, text).output == "5050"


def run_as_on_a_board(image, config):
    run = Run(config=config, image=image, max_cycles=99_999, handles_traps=True)
    ModelEngine(config).run(run)
    return run.exit_code, run.console.output.decode()


def test_the_trap_handler_reports_the_cause():
    config = Config.preset("rv32im")
    code, text = run_as_on_a_board(compiled(".globl main\nmain: lw a0, 3(zero)", config), config)
    assert code == 125
    assert "misaligned load" in text
    assert "mtval 0x00000003" in text


def test_the_runtime_refuses_a_core_without_its_extensions(write):
    image = compiled("int main(void) { return 0; }", Config.preset("pqvalue"), ".c")
    with pytest.raises(PqcoreError, match="--config pqvalue,"):
        machine("pqvalue1", "model").run(write("p.elf", image.file))

    stripped = replace(image, symbols={})
    code, text = run_as_on_a_board(stripped, Config.preset("pqvalue1"))
    assert (code, "needs extensions 0x00000003" in text) == (125, True)


@pytest.mark.parametrize("alignment", [32, 256])
@pytest.mark.parametrize("padding", [0, 4, 12])
def test_aligned_variables_and_sections_of_ones_own(write, cc, alignment, padding):
    text = f"""_Alignas({alignment}) volatile int x[8] = {{3, 5}}; volatile int y = 4;
        __attribute__((section(".mine"))) volatile int z = 6; extern void _start(void);
        int main(void) {{
            uint32_t again; __asm__ volatile(".rept {padding}; nop; .endr; csrrwi %0, mscratch, 1" : "=r"(again));
            printf("%d%d%d", x[1]++, y++, z++);
            if (!again) _start(); }}"""
    result = run_c(write, cc, text)
    assert (result.output, result.exit_code) == ("546546", 0)


def test_the_small_standard_headers(write, cc):
    text = """#include <assert.h>
        #include <inttypes.h>
        #include <limits.h>
        #include <stdbool.h>
        int main(void) { srand(1); printf("%" PRIu32 " %d ", (uint32_t)abs(-INT_MAX), rand() != rand()); assert(1 > 2); }"""
    result = run_c(write, cc, text)
    assert result.output.startswith("2147483647 1 ")
    assert (result.output.endswith("p.c:6: assertion failed: 1 > 2\n"), result.exit_code) == (
        True,
        134,
    )


def test_an_intrinsic_stays_between_two_reads_of_the_counter(write, cc):
    text = """volatile uint32_t in = 5, out;
        int main(void) { uint32_t x = in, start = pq_cycles();
            x = pq_mod_mul_kyb(x, x); x = pq_mod_mul_kyb(x, x); x = pq_mod_mul_kyb(x, x);
            uint32_t end = pq_cycles(); out = x; return end - start; }"""
    assert run_c(write, cc, text, "pqvalue").exit_code >= 12
