"""The C library beyond the runtime, and C++."""

import re

import pytest

from pqcore import Config, Machine, PqcoreError
from pqcore.toolchain import libc
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program
from pqcore.toolchain.headers import GLUE

CONFIG = Config.preset("pqvalue", ram_size="128K")
HEADERS = "pqcore ctype errno inttypes math setjmp pqcore/thread_locals pqcore_platform"


def source(folder, body, before="", name="main.c"):
    includes = "".join(f"#include <{each}.h>\n" for each in HEADERS.split())
    (folder / name).write_text(f"{includes}{before}\nint main(void) {{\n{body}\n}}\n")
    return folder / name


def run(path, cc, engine="model", **options):
    return Machine(CONFIG, engine=engine, cc=cc).run(path, **options)


def test_what_portable_code_expects(cc, tmp_path):
    body = r"""
        int *numbers = malloc(3 * sizeof *numbers);
        numbers[0] = 30, numbers[1] = -4, numbers[2] = 7;
        qsort(numbers, 3, sizeof *numbers, compare);
        char text[12];
        int length = snprintf(text, sizeof text, "%d %d %" PRIu64, numbers[0], numbers[2], 1ull << 40);
        fprintf(stderr, "%s|%d|%c%d|", text, length, toupper('q'), !!isdigit('x'));
        errno = 0;
        strtol("99999999999", NULL, 10);
        int number, next = scanf("%d", &number) == 1 ? getchar() : 0;
        printf("%d|%d%c", errno == ERANGE, number, next);
        free(numbers);"""
    compare = "int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }"
    result = run(source(tmp_path, body, compare), cc, input="12;")
    assert result.output == "-4 30 10995|19|Q0|1|12;"


@pytest.mark.slow
def test_floating_point_is_printed_once_a_format_asks_for_it(cc, tmp_path):
    body = r'printf("%.3f %g", sqrt(atof("2")), 1e-9); jmp_buf b; if (!setjmp(b)) longjmp(b, 1);'
    assert run(source(tmp_path, body), cc).output == "1.414 1e-09"
    body = 'static char format[] = "% .1f"; PQ_KEEP(format); printf(format, 2.5);'
    assert run(source(tmp_path, body), cc).output == " 2.5"


def test_a_program_that_uses_none_of_it_has_none_of_it(cc, tmp_path):
    path = source(tmp_path, r'int index = 1; printf("%d\n", index); puts("50% faster");')
    symbols = build_program(path, CONFIG, find_compiler(cc)).symbols
    assert "printf" in symbols
    assert not {"vfprintf", "stdout", "sbrk", "_exit", "errno", "__tls_block"} & symbols.keys()


def test_exit_runs_handlers_then_destructors_and_abort_runs_neither(cc, tmp_path):
    before = """
        void first(void) { putchar('1'); }
        void second(void) { putchar('2'); }
        __attribute__((destructor)) void last(void) { putchar('d'); }"""
    body = "atexit(first); atexit(second); if (getchar() == 'a') abort(); return 7;"
    path = source(tmp_path, body, before)
    ended, aborted = run(path, cc), run(path, cc, input="a")
    assert (ended.output, ended.exit_code) == ("21d", 7)
    assert (aborted.output, aborted.exit_code) == ("", 134)
    assert run(source(tmp_path, "", before), cc).output == "d"


@pytest.mark.parametrize("first_value", [0, 5])
def test_thread_locals(cc, first_value, tmp_path):
    before = f"""
        _Thread_local int count = {first_value};
        _Thread_local _Alignas(32) char flag;
        int after = 9;
        __attribute__((noinline)) int next(void) {{ return ++count + flag++; }}"""
    body = r"""
        static _Alignas(64) char block[128];
        void *mine;
        printf("%d ", next());
        printf("%d ", next());
        pq_thread_locals_start(block);
        __asm__ volatile("mv %0, tp; mv tp, %1" : "=&r"(mine) : "r"(block) : "memory");
        printf("%d %d", next(), after);
        return (uintptr_t)&flag % 32 || pq_thread_locals_bytes() > sizeof block;"""
    result = run(path := source(tmp_path, body, before), cc)
    assert result.output == f"{first_value + 1} {first_value + 3} {first_value + 1} 9"
    assert result.exit_code == 0
    assert Machine(CONFIG, engine="model", cc=cc).call(path, "next").value == first_value + 1


def test_the_heap_and_the_stack_never_meet(cc, tmp_path):
    before = """
        int deep(int n) { volatile char frame[200] = {1}; return n ? deep(n - 1) + frame[0] : 0; }"""
    body = r"""
        size_t total = 0;
        if (malloc(-64) || calloc(1 << 16, 1 << 16) || malloc(1u << 31))
            return 1;
        for (size_t size = 1 << 14; size >= 16; size /= 4)
            while (malloc(size))
                total += size;
        printf("%zu %d", total, errno == ENOMEM);
        return getchar() == 'd' ? deep(20) : 0;"""
    path = source(tmp_path, body, before)
    total, is_full = map(int, run(path, cc).output.split())
    assert is_full and CONFIG.ram.size - 10_000 < total < CONFIG.ram.size
    with pytest.raises(PqcoreError, match="stack overflow"):
        run(path, cc, input="d")


@pytest.mark.slow
def test_the_heap_is_safe_under_interrupts(cc, tmp_path):
    before = r"""
        #define CLINT(offset) (*(volatile uint32_t *)(PQ_CLINT_BASE + (offset)))
        static volatile int ticks, damaged;
        static void churn(char **slot, char mark, size_t size)
        {
            if (*slot && memcmp(*slot, (char[]){mark, mark, mark, mark}, 4))
                damaged = 1;
            free(*slot);
            *slot = memset(malloc(size), mark, 4);
        }
        __attribute__((interrupt("machine"), aligned(4))) static void tick(void)
        {
            static char *slots[3];
            int n = ticks++;
            churn(&slots[n % 3], 'a' + n % 3, 4 + n * 7 % 40);
            CLINT(PQ_CLINT_MTIMECMP) = CLINT(PQ_CLINT_MTIME) + 90 + n * 13 % 61;
        }"""
    body = r"""
        char *slots[5] = {0};
        CLINT(PQ_CLINT_MTIMECMP + 4) = CLINT(PQ_CLINT_MTIMECMP) = 0;
        __asm__ volatile("csrw mtvec, %0; csrs mie, %1; csrsi mstatus, 8" : : "r"(tick), "r"(128));
        for (int n = 0; ticks < 400; n++)
            churn(&slots[n % 5], 'A' + n % 5, 4 + n * 11 % 40);
        return damaged;"""
    assert run(source(tmp_path, body, before), cc, max_cycles=2_000_000).exit_code == 0


def test_cxx(cc, tmp_path):
    before = """
        #include <cstdio>
        #include <cstdint>
        #include <new>
        #include <pqcore/sha3.h>
        struct Shape { virtual int sides() const = 0; virtual ~Shape() { std::printf("~"); } };
        struct Square : Shape { Square() { std::printf("+"); } int sides() const { return 4; } };
        Square global;
        Shape &only() { static Square one; return one; }"""
    body = """
        Shape *shape = new Square;
        std::printf("%d", shape->sides() + only().sides() + only().sides());
        delete shape;
        std::uint8_t digest[32];
        PQ_BENCH("void", sha3_256(digest, digest, 0));
        PQ_BENCH("number", pq_mod_mul_kyb(digest[0], 2));
        PQ_BENCH("structure", div(digest[0], 2));
        return digest[0];"""
    result = run(source(tmp_path, body, before, "main.cpp"), cc)
    rows = "".join(rf"{name}: \d+ cycles\n" for name in ("void", "number", "structure"))
    assert re.fullmatch(rf"\+\+\+12~{rows}~~", result.output)
    assert result.exit_code == 0xA7


def test_every_header_is_valid_cxx(cc, tmp_path):
    names = [each.name for each in (GLUE / "include").iterdir() if not each.suffix]
    names += [f"pqcore/{each.name}" for each in (GLUE.parent / "include/pqcore").iterdir()]
    before = "".join(f"#include <{name}>\n" for name in names)
    path = source(tmp_path, "", before, "main.cpp")
    assert "main" in build_program(path, Config.preset("max"), find_compiler(cc)).symbols


@pytest.mark.parametrize(
    ("body", "cure"), [('fopen("x", "r");', "no files"), ("return clock();", "pq_cycles")]
)
def test_what_needs_an_operating_system_is_explained(cc, body, cure, tmp_path):
    with pytest.raises(PqcoreError, match=cure):
        run(source(tmp_path, body, "#include <time.h>"), cc)


STANDARD = """
    abs aligned_alloc atof atoi atol atoll bsearch calloc div getenv labs ldiv llabs lldiv realloc
    strtod strtof strtol strtoll strtoul strtoull strtoimax strtoumax mblen mbtowc wctomb _Exit
    clearerr feof ferror fflush fgetc fgets fmemopen fputc fputs fread fscanf fseek ftell fwrite
    getc perror putc rewind setvbuf sprintf sscanf ungetc vsnprintf vsscanf
    strcoll strcspn strdup strerror strnlen strpbrk strspn strtok strtok_r
    isalnum isalpha isblank iscntrl isgraph islower isprint ispunct isspace isupper isxdigit tolower
    setlocale localeconv acos asin atan atan2 cbrt ceil cos cosh erf erfc exp exp2 fabs floor fmod
    frexp hypot ldexp lgamma log log10 log2 lround modf pow round sin sinh tan tanh tgamma trunc
    cosf expf floorf logf powf sinf sqrtf tanf"""


@pytest.mark.slow
@pytest.mark.thorough
def test_every_standard_function_links(cc, tmp_path):
    names = STANDARD.split()
    assert all(map(libc.source_of, set(names) - {"abs"}))
    before = f"#include <locale.h>\nvoid *volatile all[] = {{{', '.join(names)}}};"
    path = source(tmp_path, "return !all[0];", before)
    roomy = CONFIG.with_settings(ram_size="1M")
    assert build_program(path, roomy, find_compiler(cc)).symbols.keys() >= {*names}


@pytest.mark.slow
def test_cxx_with_its_own_allocator_and_many_objects(cc, tmp_path):
    before = """
        #include <new>
        static char pool[64];
        void *operator new(size_t) { putchar('n'); return pool; }
        void operator delete(void *) noexcept { putchar('d'); }
        template <int n> struct One { static One only; ~One() { putchar('.'); } };
        template <int n> One<n> One<n>::only;
        template <int n> void make() { PQ_KEEP(One<n>::only); make<n - 1>(); }
        template <> void make<0>() {}"""
    body = """
        make<40>();
        int *volatile one = new int, *volatile many = new int[4], *volatile more = new (std::nothrow) int;
        delete one; delete[] many; delete more;"""
    files = [source(tmp_path, body, before, "main.cpp"), tmp_path / "other.c"]
    files[1].write_text("int other;")
    machine = Machine(CONFIG, engine="model", cc=cc, cflags=["-std=c++17", "-std=c11", "-Werror"])
    assert machine.run(files).output == "nnnddd" + 40 * "."


def test_realloc_keeps_the_contents(cc, tmp_path):
    body = """
        char *text = realloc(NULL, 4);
        strcpy(text, "abc");
        text = realloc(text, 5000);
        return realloc(text, 1 << 30) || strcmp(realloc(text, 4), "abc");"""
    assert run(source(tmp_path, body), cc).exit_code == 0


@pytest.mark.parametrize(
    ("before", "body", "cure"),
    [
        ("void *malloc(size_t n) { return 0; }", "return !calloc(1, 1);", "Define calloc too"),
        ("", 'printf("%Lf", 2.5L);', "leave the L out"),
    ],
)
def test_what_would_go_wrong_is_refused(before, body, cure, tmp_path):
    with pytest.raises(PqcoreError, match=cure):
        run(source(tmp_path, body, before), "zig")


def test_a_task_that_allocates_moves_the_limit_of_mains_stack(cc, tmp_path):
    body = """
        pq_guard_stack(NULL);
        char *block = malloc(5000);
        return (char *)pq_main_stack_limit() < block + 5000;"""
    assert run(source(tmp_path, body, "#include <pqcore/stack.h>"), cc).exit_code == 0
