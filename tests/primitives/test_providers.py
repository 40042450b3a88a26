"""A user's providers and roles: which is chosen, and what happens to a wrong one."""

import logging
from dataclasses import replace

import pytest
from amaranth import Module
from support import ROOT, assert_refused, cli, slow_unless

from pqcore import Config, Extension, Instruction, Machine, PqcoreError, PureUnit, Role, ntt_kernels
from pqcore.cli.config import _choices
from pqcore.codegen.kernel.bounds import Bounds
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.primitives.choice import chosen, passed_over
from pqcore.primitives.contract import Shared
from pqcore.primitives.ranges import library_backend
from pqcore.reference import MLDSA, MLKEM
from pqcore.sim.contracts import check_contract
from pqcore.sim.usage import Usage
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.library_files import library_files

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

HAMMING = (
    (ROOT / "examples/hamming.py").read_text().replace("PureUnit\n", "PureUnit, Provider\n", 1)
)
SUM = """#include <stdint.h>
void mlkem_sum(int16_t *h, const int16_t *f, const int16_t *g) {
    for (int i = 0; i < 256; i++) { int x = f[i] + g[i]; h[i] = x >= 3329 ? x - 3329 : x; }
}"""


def providing(write, providers, *, name="hamming", preset="rv32im", others=()):
    text = HAMMING.replace("unit=Hamming", f"unit=Hamming, provides=[{providers}]")
    if name != "hamming":
        text = text.replace('"hamming"', f'"{name}"').replace("funct7=2", "funct7=3")
    return Config.preset(preset, extensions=[*others, write(f"{name}.py", text)])


def add(config):
    arguments = bytearray(512), b"\1\0" * 256, b"\2\0" * 256
    return Machine(config, engine="model").call([], "mlkem_sum", *arguments).cycles, arguments[0]


def test_the_highest_rank_that_the_core_allows_wins(write):
    write("s.c", SUM)
    for provider, preset, winner in (
        ('Provider("mlkem_sum", "s.c")', "max", "hamming"),
        ('Provider("mlkem_sum", "s.c", rank=5)', "max", "lattice_pairs"),
        ('Provider("mlkem_sum", "s.c", rank=5)', "pqvalue", "hamming"),
        ('Provider("mlkem_sum", "s.c", needs=["btf.mm"])', "max", "lattice_pairs"),
    ):
        config = providing(write, provider, preset=preset)
        assert chosen(config, "mlkem_sum").extension.name == winner
    printed = cli("config", "--config", "max", "--extension", config.extensions[-1]).stdout
    assert "hamming does not provide mlkem_sum: the core lacks btf.mm" in printed


def test_it_is_linked_and_its_edits_are_seen(write):
    plain, _ = add(Config.preset("rv32im"))
    write("s.c", "\ufeff" + SUM.replace("\n", "\r\n"))
    cycles, total = add(config := providing(write, 'Provider("mlkem_sum", "s.c")'))
    assert cycles > plain and total == b"\3\0" * 256
    write("s.c", SUM.replace("x - 3329", "x - 3328"))
    with pytest.raises(PqcoreError, match="breaks the contract"):
        add(config)


def test_a_tie(write):
    write("s.c", SUM)
    first = providing(write, 'Provider("mlkem_sum", "s.c")').extensions
    both = providing(write, 'Provider("mlkem_sum", "s.c")', name="other", others=first).extensions
    result = cli("config", *(word for path in both for word in ("--extension", path)))
    assert_refused(result, "hamming.py:19", "other.py:19", "tie", "mlkem_sum", "rank")
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("x >= 3329", "x > 3329 + 999", r"h\[\d+\] is \d+, outside \[0, 3328\]"),
        ("f[i] + g[i]", "f[i] + g[i] + (i == 255)", r"h\[255\] is 1, and must be 0 mod 3329"),
        ("i < 256", "i < 255", r"h\[255\]"),
        ("i < 256", "i < 257", "wrote at offset 512 of argument 1"),
        ("{ int x", "{ h[i] = 0; int x", "in place"),
        ("void mlkem_sum", "static inline void mlkem_sum", "does not define mlkem_sum"),
        ("\n}", "\n}\nvoid mlkem_ntt(void) {}", "defines mlkem_ntt too"),
    ],
)
def test_a_breach_names_the_file(write, old, new, words):
    write("s.c", SUM.replace(old, new))
    with pytest.raises(PqcoreError, match=rf"hamming\.py:19: extension hamming: s\.c .*{words}"):
        add(providing(write, 'Provider("mlkem_sum", "s.c")'))


@pytest.mark.slow
@pytest.mark.parametrize("command", ["verify", "generate --out out", "bench mlkem --only 512"])
def test_every_command_stops_at_a_breach(write, tmp_path, command):
    write("s.c", SUM.replace("x - 3329", "x - 3328"))
    write("e.py", HAMMING.replace("unit=Hamming", 'unit=Hamming, replaces={"mlkem_sum": "s.c"}'))
    result = cli(*command.split(), "--config", "rv32im", "--extension", "e.py", cwd=tmp_path)
    assert_refused(result, "e.py:19", "s.c breaks the contract of mlkem_sum")


@pytest.mark.parametrize(
    ("provider", "words"),
    [
        ('Provider("mlkem_summ", "s.c")', "Did you mean 'mlkem_sum'"),
        ('Provider("keccak chi", "s.c")', "give a function"),
        ('Provider("mlkem_ntt", "s.c", takes=range(100))', r"at least range\(3329\)"),
        ('Provider("mlkem_sum", "absent.c")', "absent.c must be a .c"),
        ('Provider("mlkem_sum", lambda config: 3)', "must return assembly text, or a Kernel"),
        ('Provider("mlkem_sum", lambda config: 1 // 0)', "ZeroDivisionError"),
    ],
)
def test_a_wrong_declaration(write, provider, words):
    with pytest.raises(PqcoreError, match=rf"hamming\.py:19: .*{words}"):
        add(providing(write, provider))


def test_one_rule_narrows_the_ranges(write):
    for ring in (MLKEM, MLDSA):
        backend = library_backend(Config.preset("nttcop"), ring)
        assert backend.coefficients == backend.transformed == Bounds(0, ring.q - 1)
        assert backend.ranges[Shared.PRODUCT].high == (1 << ring.q.bit_length()) - 1
    write("s.c", "")
    narrow = library_backend(
        providing(write, 'Provider("mlkem_encode", "s.c", takes=range(4096))'), MLKEM
    )
    assert (narrow.coefficients, narrow.transformed) == (Bounds(0, 6658), Bounds(0, 4095))


class Unused(PureUnit):
    """These tests run on the model, which needs only the records."""

    def elaborate(self, platform):
        m = Module()
        m.d.comb += [result.eq(self.sources[0]) for result in self.results]
        return m


# Three ways to place a butterfly's registers: in place, with its twiddle overwritten, and mixed.
FORMS = {
    "in place": (["rs1", "rs2", "rd"], ["rs1", "rs2"]),
    "twiddle": (["rs1", "rs2", "rd"], ["rd", "rs2"]),
    "fresh": (["rs1", "rs2", "rs3"], ["rd", "rs1"]),
}


def with_roles(q, operations, form="in place", takes=range(0), preset="rv32im"):
    records = []
    for number, operation in enumerate(operations.split()):
        reads, writes = FORMS[form] if operation in ("ct", "gs") else (["rs1", "rs2"], ["rd"])
        role = Role(operation, q, takes=takes) if q else None
        fields = {"opcode": 0x7B, "funct3": number, "funct2": 0, "reads": reads, "writes": writes}
        more = {"role": role} if role else {"reference": lambda *x: x[:2]}
        records.append(Instruction(f"my.{operation}", **fields, **more))
    return Config.preset(preset, extensions=[Extension("mine", records, unit=Unused)])


WORDS = range(-(2**31), 2**31)
ROLES = [
    (MLKEM.q, "ct", "twiddle", range(0), "rv32im"),
    (MLKEM.q, "gs", "fresh", range(0), "rv32im"),
    (MLKEM.q, "add sub mul", "in place", range(0), "rv32im"),
    (MLKEM.q, "mul", "in place", WORDS, "rv32im"),
    (MLKEM.q, "ct gs mul", "twiddle", range(0), "btf"),
    (MLDSA.q, "ct", "fresh", range(0), "rv32im"),
    (MLDSA.q, "gs", "in place", range(1 - MLDSA.q, MLDSA.q), "pqvalue1"),
    (MLDSA.q, "mul", "in place", WORDS, "rv32im"),
]


@pytest.mark.parametrize(
    ("q", "operations", "form", "takes", "preset"), slow_unless(ROLES[:1], ROLES), ids=str
)
def test_any_set_of_roles_is_used_and_right(q, operations, form, takes, preset):
    config = with_roles(q, operations, form, takes, preset)
    names = {
        MLKEM.q: ("ntt", "intt", "basemul", "dot2"),
        MLDSA.q: ("intt", "dot_add", "make_r_of_two_44"),
    }
    prefix, files = "mlkem" if q == MLKEM.q else "mldsa", library_files(config)
    for name in names[q]:
        check_contract(CONTRACTS[f"{prefix}_{name}"], config, find_compiler())
    assert "my." in files[f"{prefix}_intt"].text()


@pytest.mark.slow
@pytest.mark.parametrize("ring", [MLKEM, MLDSA], ids=["mlkem", "mldsa"])
def test_a_lone_multiplier_never_costs_cycles(ring):
    def cycles(config):
        name = "mlkem_ntt" if ring == MLKEM else "mldsa_ntt"
        return Machine(config, engine="model").call([], name, bytearray(1024)).cycles

    plain = cycles(Config.preset("rv32im"))
    assert cycles(with_roles(ring.q, "mul")) <= plain
    assert cycles(with_roles(ring.q, "mul", takes=WORDS)) < 0.9 * plain


def test_an_instruction_with_no_role_is_not_ignored_in_silence(caplog):
    config = with_roles(0, "ct")
    with caplog.at_level(logging.WARNING, "pqcore"):
        ntt_kernels(with_roles(MLKEM.q, "ct add"), MLKEM, name="k")
        assert not caplog.text
        ntt_kernels(config, MLKEM, name="k")
        assert "the kernels of k do not use my.ct" in caplog.text
        Machine(config, engine="model").call([], "mlkem_ntt", bytearray(512))
        assert "its part of the library uses my.ct" in caplog.text


@pytest.mark.parametrize(
    ("more", "preset", "words"),
    [
        ('needs=["hammign"]', "rv32im", "the core lacks hammign. Did you mean 'hamming'?"),
        ("rank=5", "max", "lattice_pairs outranks it"),
    ],
)
def test_a_provider_is_not_passed_over_in_silence(write, caplog, more, preset, words):
    write("s.c", SUM)
    add(providing(write, f'Provider("mlkem_sum", "s.c", {more})', preset=preset))
    assert f"hamming.py:19) does not provide mlkem_sum on {preset}: {words}" in caplog.text


@pytest.mark.parametrize(
    ("part", "shortcut"),
    [("slhdsa_hash", "slhdsa_wots"), ("hqc_block_product", "hqc_try_sparse_product")],
)
def test_a_shortcut_gives_way_to_a_better_provider_of_its_parts(write, part, shortcut):
    write("s.c", "")
    better = providing(write, f'Provider("{part}", "s.c")', preset="max")
    assert (chosen(better, shortcut), list(passed_over(better))) == (None, [])
    equal = providing(write, f'Provider("{part}", "s.c", rank=5)', preset="max")
    assert chosen(equal, shortcut)
    assert [name for _, name, _ in passed_over(equal)] == [part]


@pytest.mark.parametrize(
    ("q", "operations", "words"),
    [
        (MLKEM.q, "mul", "already lie in its range(0, 3329)"),
        (3392, "ct", "is mod 3392, and the library works only mod 3329 and 8380417"),
        (MLDSA.q, "ct", "needs its role mod 8380417"),
    ],
)
def test_an_idle_role_gets_its_own_reason(caplog, q, operations, words):
    config = with_roles(q, operations)
    Usage(config).warn()
    assert words in caplog.text and "through a `role`" not in caplog.text
    printed = " ".join(_choices(config))
    assert ("with my." in printed) == (q == MLDSA.q) and (words in printed) == (q != MLDSA.q)


def with_header(write, sources):
    write("fw/inc/k.h", '#include "../count.h"')
    write("fw/count.h", "#define COUNT 256")
    write("fw/s.c", '#include "inc/k.h"\n' + SUM.replace("256", "COUNT"))
    text = f'unit=Hamming, sources={sources}, provides=[Provider("mlkem_sum", "fw/s.c")]'
    path = write("e.py", HAMMING.replace("unit=Hamming", text))
    return Config.preset("rv32im", extensions=[path])


def test_headers_may_be_in_folders(write):
    assert add(with_header(write, ["fw/inc/k.h", "fw/count.h"]))[1] == b"\3\0" * 256
    write("other/count.h", "")
    with pytest.raises(PqcoreError, match=r"two of its sources are named count\.h"):
        add(with_header(write, ["fw/count.h", "other/count.h"]))


@pytest.mark.parametrize(("sources", "file"), [([], "fw/s.c"), (["fw/inc/k.h"], "fw/inc/k.h")])
def test_a_header_that_is_not_listed(write, tmp_path, sources, file):
    with pytest.raises(PqcoreError, match="extension's `sources`") as caught:
        add(with_header(write, sources))
    assert f"{tmp_path / file}:1:" in str(caught.value) and "heap" not in str(caught.value)


@pytest.mark.parametrize(
    ("fault", "words"),
    [("*(volatile int16_t *)f = 0;", "only to be read"), ("for (;;) {}", "cycle limit")],
)
def test_a_breach_has_no_advice_for_callers(write, fault, words):
    write("s.c", SUM.replace("\n}", f"\n{fault}}}"))
    config = providing(write, 'Provider("mlkem_sum", "s.c")')
    with pytest.raises(PqcoreError, match=words) as caught:
        check_contract(replace(CONTRACTS["mlkem_sum"], max_cycles=9000), config, find_compiler())
    assert "bytearray" not in str(caught.value) and "--max-cycles" not in str(caught.value)


def test_only_a_compilers_words_get_a_hint(write):
    tied = with_roles(MLKEM.q, "ct").added[0].instructions[0]
    other = Extension("other", [replace(tied, mnemonic="other.ct", funct3=1)], unit=Unused)
    with pytest.raises(PqcoreError, match=r"tie as providers.*rank above 100\.$"):
        add(with_roles(MLKEM.q, "ct").with_settings(extensions=[other]))
    with pytest.raises(PqcoreError, match="could not compile") as caught:
        Machine(providing(write, ""), engine="model").run(write("hamming.c", "nonsense"))
    assert "In assembly files" not in str(caught.value)


def test_a_role_that_is_only_a_word():
    with pytest.raises(PqcoreError, match=r'write role=Role\("add", q\)'):
        Instruction("my.add", opcode=0x7B, funct3=0, funct7=0, role="add")


def test_an_extension_may_be_only_firmware(write):
    write("s.c", SUM)
    text = 'from pqcore import *\ne = Extension("soft", provides=[Provider("mlkem_sum", "s.c")])'
    plain = Config.preset("rv32im")
    config = plain.with_settings(extensions=[write("soft.py", text)])
    assert add(config)[0] > add(plain)[0]
    for name in ("extension_id", "meanings", "misa", "all_extensions"):
        assert getattr(config, name) == getattr(plain, name)
    for more, words in (
        ({}, "give it instructions"),
        ({"unit": Unused}, "it has no instructions"),
        ({"instructions": with_roles(MLKEM.q, "add").added[0].instructions}, "unit must be"),
    ):
        with pytest.raises(PqcoreError, match=words):
            Extension("soft", **more)
