"""<pqcore/ntt.h> on the RTL of each preset, against kyber-py and dilithium-py."""

import random
import re
from array import array
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing as DilithiumRing
from kyber_py.polynomials.polynomials import PolynomialRing as KyberRing
from support import slow_unless

from pqcore import Config, Machine
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.toolchain.library_files import library_files

N = 256
CYCLE_TARGETS = {  # NTT, inverse, product
    "pqvalue": {"mldsa": (2550, 2700, 1100), "mlkem": (2300, 2450, 1600)},
    "pqvalue1": {"mldsa": (4700, 4900, 1100), "mlkem": (4200, 4300, 1900)},
    "rv32im": {"mldsa": (8600, 10000, 3300), "mlkem": (5500, 6800, 3200)},
    "horcrux": {"mldsa": (7000, 7600, 2500), "mlkem": (5180, 6000, 3000)},
    "btf": {"mldsa": (1520, 1620, 820), "mlkem": (4050, 4850, 2070)},
    "nttcop": {"mldsa": (950, 950, 2700), "mlkem": (617, 617, 2970)},
    "max": {"mldsa": (1520, 1600, 812), "mlkem": (700, 750, 600)},
}
# What docs/ntt.md promises without the modular instructions: coefficients, then transforms.
LAZY_RANGES = {
    "mlkem": ((0, 2 * 3329), (0, 32767)),
    "mldsa": ((-5 * 8380417, 5 * 8380417), (-16 * 8380417, 16 * 8380417)),
}


@dataclass(frozen=True)
class Scheme:
    name: str
    q: int
    typecode: str
    product: str
    oracle: KyberRing | DilithiumRing

    def mod(self, f):
        return [value % self.q for value in f]

    def ntt(self, f):
        return self.mod(self.oracle(self.mod(f)).to_ntt().coeffs)

    def intt(self, f):
        return self.mod(self.oracle(self.mod(f), is_ntt=True).from_ntt().coeffs)

    def multiply(self, f, g):
        f, g = (self.oracle(self.mod(each), is_ntt=True) for each in (f, g))
        return self.mod((f * g).coeffs)


SCHEMES = (
    Scheme("mlkem", 3329, "h", "basemul", KyberRing()),
    Scheme("mldsa", 8380417, "i", "pointwise", DilithiumRing()),
)


@dataclass(frozen=True)
class Library:
    """One scheme's functions on one core."""

    preset: str
    machine: Machine
    scheme: Scheme

    def call(self, function, *polynomials, files=()):
        """The first argument afterwards, and the cycles. The others must be left as they were."""
        before = [array(self.scheme.typecode, f).tobytes() for f in polynomials]
        buffers = [bytearray(each) for each in before]
        result = self.machine.call(list(files), f"{self.scheme.name}_{function}", *buffers)
        assert buffers[1:] == before[1:]
        return array(self.scheme.typecode, buffers[0]).tolist(), result.cycles

    def __call__(self, function, *polynomials, files=()):
        return self.call(function, *polynomials, files=files)[0]

    @property
    def ranges(self):
        """What the inverse NTT and the NTT may give."""
        canonical = (0, self.scheme.q - 1)
        is_lazy = self.preset in ("rv32im", "btf", "horcrux")
        return LAZY_RANGES[self.scheme.name] if is_lazy else (canonical, canonical)

    @property
    def products(self):
        """The coprocessor reads as many bits as q has, so a product need not be below q."""
        is_wider = self.preset == "nttcop"
        return (0, 2 ** self.scheme.q.bit_length() - 1) if is_wider else self.ranges[1]

    def takes(self, low, high):
        return min(low, 1 - self.scheme.q), high

    def inputs(self, given):
        """The extremes of (-q, q), and of the whole range if that is wider."""
        signed = (1 - self.scheme.q, self.scheme.q - 1)
        return [f for ends in dict.fromkeys([signed, self.takes(*given)]) for f in extremes(*ends)]


@cache
def rtl(preset):
    return Machine(Config.preset(preset), engine="compiled")


@pytest.fixture(params=SCHEMES, ids=lambda scheme: scheme.name)
def scheme(request):
    return request.param


@pytest.fixture(params=slow_unless(["pqvalue", "rv32im"], CYCLE_TARGETS))
def library(request, scheme):
    return Library(request.param, rtl(request.param), scheme)


def uniform(low, high, seed):
    rng = random.Random(seed)
    return [rng.randint(low, high) for _ in range(N)]


def extremes(low, high):
    """Polynomials that push sums, and the differences of each layer, as far as they can go."""
    rng = random.Random(0)
    yield from ([low] * N, [high] * N, uniform(low, high, 0))
    yield [rng.choice((low, high)) for _ in range(N)]
    for bit in range(8):
        yield [high if index >> bit & 1 else low for index in range(N)]
        yield [low if index >> bit & 1 else high for index in range(N)]


def assert_congruent_within(result, expected, q, low, high):
    assert [value % q for value in result] == expected
    assert low <= min(result) <= max(result) <= high


def test_ntt_over_its_whole_input_range(library, scheme):
    coefficients, transformed = library.ranges
    for f in library.inputs(coefficients):
        assert_congruent_within(library("ntt", f), scheme.ntt(f), scheme.q, *transformed)


def test_inverse_over_its_whole_input_range(library, scheme):
    coefficients, _ = library.ranges
    for f in library.inputs(library.products):
        assert_congruent_within(library("intt", f), scheme.intt(f), scheme.q, *coefficients)


def test_product_over_its_whole_input_range(library, scheme):
    bounds = library.takes(*library.products)
    inputs = [*list(extremes(*bounds))[:6], uniform(1 - scheme.q, scheme.q - 1, 1)]
    for f, g in [*zip(inputs, inputs, strict=True), *pairwise(inputs)]:
        h = library(scheme.product, [0] * N, f, g)
        assert_congruent_within(h, scheme.multiply(f, g), scheme.q, *bounds)


def test_steps_chain_with_no_reduction_between(library, scheme):
    f, g = (uniform(1 - scheme.q, scheme.q - 1, seed) for seed in (1, 2))
    schoolbook = scheme.mod((scheme.oracle(scheme.mod(f)) * scheme.oracle(scheme.mod(g))).coeffs)
    h = library("intt", library(scheme.product, [0] * N, library("ntt", f), library("ntt", g)))
    for _ in range(3):
        assert library("reduce", h) == schoolbook
        h = library("intt", library("ntt", h))


def test_add_and_sub_are_canonical(library, scheme):
    q, rng = scheme.q, random.Random(3)
    edges = [sign * x for x in (0, 1, q // 2, q // 2 + 1, q - 2, q - 1) for sign in (1, -1)]
    edges += library.takes(*library.products)
    at_edges = [[rng.choice(edges) for _ in range(N)] for _ in range(2)]
    for f, g in (at_edges, (uniform(1 - q, q - 1, 4), uniform(1 - q, q - 1, 5))):
        assert library("add", [0] * N, f, g) == [(a + b) % q for a, b in zip(f, g, strict=True)]
        assert library("sub", [0] * N, f, g) == [(a - b) % q for a, b in zip(f, g, strict=True)]


def test_reduce_takes_any_value(library, scheme):
    limit = 1 << (8 * array(scheme.typecode).itemsize - 1)
    most = limit // scheme.q
    # A rounding error would show first beside a multiple of q, far from zero.
    values = [k * scheme.q + near for k in range(-most, most + 1) for near in (-1, 0, 1)]
    values += [-limit, limit - 1, *uniform(-limit, limit - 1, 6)]
    for start in range(0, len(values), N):
        f = (values[start:] + values)[:N]
        assert library("reduce", f) == scheme.mod(f)


def test_output_may_be_either_input_or_both(library, scheme, tmp_path):
    functions = (scheme.product, "add", "sub")
    source = tmp_path / "aliased.c"
    source.write_text(
        "#include <pqcore/ntt.h>\n"
        + "".join(
            f"void {name}_{inputs}(void *f, void *g) {{ {name}(f, {', '.join(inputs)}); }}\n"
            for name in (f"{scheme.name}_{function}" for function in functions)
            for inputs in ("fg", "gf", "ff")
        )
    )
    f, g = uniform(0, scheme.q - 1, 7), uniform(0, scheme.q - 1, 8)
    for function in functions:
        for inputs, (a, b) in {"fg": (f, g), "gf": (g, f), "ff": (f, f)}.items():
            aliased = library(f"{function}_{inputs}", f, g, files=[source])
            assert aliased == library(function, [0] * N, a, b)


def test_nothing_beyond_the_polynomial_is_written(library, scheme):
    f, guard = uniform(0, scheme.q - 1, 9), [-1] * N
    for function in ("ntt", "intt", "reduce"):
        assert library(function, f + guard)[N:] == guard
    for function in (scheme.product, "add", "sub"):
        assert library(function, f + guard, f, f)[N:] == guard


def test_cycles_meet_the_targets_whatever_the_data(library, scheme):
    targets = CYCLE_TARGETS[library.preset][scheme.name]
    inputs = ([0] * N, uniform(0, scheme.q - 1, 10))
    for function, target in zip(("ntt", "intt", scheme.product), targets, strict=True):
        arguments = 3 if function == scheme.product else 1
        first, second = (library.call(function, *[f] * arguments)[1] for f in inputs)
        assert first == second <= target, function


def test_preserved_registers_survive(library, scheme, tmp_path):
    """Each wrapper fills them, calls a kernel, and returns the bits that changed."""
    names = [*(f"s{number}" for number in range(12)), "gp", "tp"]
    slots = [f"{name}, {4 * slot}(sp)" for slot, name in enumerate([*names, "ra"])]
    functions = [name.removesuffix(".S") for name in sources(library.preset)]
    functions = [name for name in functions if name.startswith(scheme.name)]
    lines = [".text"]
    for function in functions:
        lines += [f".globl check_{function}", f"check_{function}:", "addi sp, sp, -64"]
        lines += [f"sw {slot}" for slot in slots]
        lines += [f"li {name}, {-100 - number}" for number, name in enumerate(names)]
        lines += [f"jal {function}", "li a0, 0"]
        for number, name in enumerate(names):
            lines += [f"xori t0, {name}, {-100 - number}", "or a0, a0, t0"]
        lines += [*(f"lw {slot}" for slot in slots), "addi sp, sp, 64", "ret"]
    source = tmp_path / "check.S"
    source.write_text("\n".join(lines) + "\n")
    for function in functions:
        buffers = [bytearray(4 * N) for _ in range(3)]
        assert library.machine.call([source], f"check_{function}", *buffers).value == 0, function


def library_sources(config):
    files = library_files(config)
    return {name: files[name].text() for name, x in CONTRACTS.items() if x.header == "pqcore/ntt.h"}


@cache
def sources(preset, **settings):
    return library_sources(Config.preset(preset, **settings))


@pytest.mark.parametrize("preset", slow_unless(["pqvalue"], ["pqvalue", "horcrux", "btf"]))
def test_an_interrupt_handler_can_trust_sp_gp_and_tp(preset):
    for text in sources(preset).values():
        code = re.sub(r"/\*.*?\*/", "", text)
        assert not re.search(r"\b(gp|tp)\b|-\d+\(sp\)", code)
        on_sp = re.findall(r"^ +(\S+) +sp, (.*)", code, re.MULTILINE)
        assert all(
            op == "addi" and int(re.findall(r"\d+", rest)[0]) % 16 == 0 for op, rest in on_sp
        )


@pytest.mark.parametrize("preset", slow_unless(["pqvalue"], ["pqvalue", "horcrux", "btf"]))
def test_the_library_leaves_a_small_board_room(preset):
    lines = "".join(sources(preset, ram_size="32K").values()).splitlines()
    words = sum(line.count(",") + 1 for line in lines if line.startswith("    .word"))
    words += sum(bool(re.match(r"    [a-z]", line)) for line in lines)
    assert len(sources(preset)) == 12
    assert 4 * words < 24 * 1024


def test_output_is_repeatable_and_ignores_the_name_of_a_preset():
    assert library_sources(Config(name="rv32im", extensions=["pqvalue"])) == sources("pqvalue")


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize(("preset", "latency"), [("pqvalue", 1), ("pqvalue", 8), ("pqvalue1", 8)])
def test_other_latencies_are_hidden_too(preset, latency, scheme):
    machine = Machine(Config.preset(preset, butterfly_latency=latency), engine="model")
    library = Library(preset, machine, scheme)
    f, g = uniform(0, scheme.q - 1, 11), uniform(0, scheme.q - 1, 12)
    results, cycles = zip(
        library.call("ntt", f),
        library.call("intt", f),
        library.call(scheme.product, [0] * N, f, g),
        strict=True,
    )
    assert results == (scheme.ntt(f), scheme.intt(f), scheme.multiply(f, g))
    for count, target in zip(cycles, CYCLE_TARGETS[preset][scheme.name], strict=True):
        assert count <= 1.03 * target
