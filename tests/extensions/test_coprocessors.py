"""A user's coprocessor gets every check that the built-in one does."""

import re
from dataclasses import replace

import pytest
from support import ROOT, engine_for, slow_unless

from pqcore import Config, Machine, PqcoreError
from pqcore.config import PRESETS
from pqcore.loading.meaning import meaning
from pqcore.soc.memories import Memories
from pqcore.sweep.jobs import _content_of
from pqcore.toolchain.core_verilog import core_verilog
from pqcore.units.check import check_unit
from pqcore.units.trial import is_timed
from pqcore.verify.campaign import Campaign

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

EXAMPLE = ROOT / "examples/checksum.py"
CHECKSUM = EXAMPLE.read_text()
CONFIG = Config.preset("rv32im", extensions=[EXAMPLE])
ENGINES = slow_unless(["model", "python"], ["model", "python", "compiled"])


@pytest.fixture
def changed(write):
    def changed(old, new):
        assert old in CHECKSUM
        return Config.preset("rv32im", extensions=[write("e.py", CHECKSUM.replace(old, new))])

    return changed


@pytest.mark.parametrize("preset", PRESETS)
def test_the_built_in_units_pass_the_same_check(preset):
    for extension in Config.preset(preset).added:
        check_unit(extension)
        assert is_timed(extension)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_example_takes_the_cycles_that_the_model_says(engine):
    result, expected = (
        Machine(CONFIG, engine=each).run(EXAMPLE.with_suffix(".c")) for each in (engine, "model")
    )
    assert result == expected and "sum to 125250" in result.output


@pytest.mark.parametrize("engine", ENGINES)
def test_its_buffer_may_not_be_touched_early(engine, write):
    text = "#include <pqcore.h>\nvoid f(volatile int *w) { sum_start((uintptr_t)w, 4);\nw[%d] = 1; sum_total(); }\n"
    machine = Machine(CONFIG, engine=engine)
    machine.call([write("f.c", text % 4)], "f", bytearray(20))
    with pytest.raises(PqcoreError, match=r"early store to .*f.c:3.*from the sum.start .*f.c:2"):
        machine.call([write("f.c", text % 3)], "f", bytearray(20))


@pytest.mark.parametrize("engine", ["model", "python"])
def test_its_check_of_the_contents_stops_a_program(engine, changed, write):
    check = 'check=lambda _, contents, *sources: ("a one", "Use 0.") if any(contents[0]) else None,'
    machine = Machine(changed("legal=fits,", f"legal=fits, {check}"), engine=engine)
    source = write("f.c", "#include <pqcore.h>\nvoid f(int w) { sum_start(w, 1); sum_total(); }\n")
    machine.call([source], "f", bytes(4))
    with pytest.raises(PqcoreError, match=r"a one at .*\(f.c:2\): sum.start. Use 0.$"):
        machine.call([source], "f", b"\1\0\0\0")


def test_an_access_outside_ram_is_explained(changed, write):
    config = changed("address[:2].any() | ~inside", "address[:2].any() | (words == 0)")
    source = write("f.c", "#include <pqcore.h>\nint main(void) { sum_start(4, 1); sum_total(); }\n")
    with pytest.raises(PqcoreError, match="a coprocessor reached outside RAM"):
        Machine(config).run(source)


@pytest.mark.parametrize(
    "settings",
    [{}, pytest.param({"extensions": ["nttcop"], "pairing": "loads"}, marks=pytest.mark.slow)],
)
def test_verify_agrees_to_the_cycle(settings):
    """Two coprocessors take turns."""
    engine = "compiled" if settings else "python"
    campaign = Campaign(engine_for(CONFIG.with_settings(**settings), engine))
    assert campaign.run(seed=1, instructions=100_000 if settings else 10_000) is None
    assert campaign.timed_instructions
    assert not {"sum.start", "sum.total", "ntt.start"} & {*campaign.coverage.never_retired}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["model", "python"])
def test_one_coprocessor_waits_for_another(engine, write):
    text = (
        "#include <pqcore.h>\nint32_t w[256] = {5};\nint main(void) {\n"
        "ntt_addr((uintptr_t)w, (uintptr_t)w); ntt_start(256, 2);\n"
        "sum_start((uintptr_t)w, 256); ntt_start(256, 3); return sum_total() != 5 * 256; }\n"
    )
    machine = Machine(CONFIG.with_settings(extensions=["nttcop"]), engine=engine)
    result = machine.run(write("both.c", text))
    assert result.exit_code == 0
    assert result == Machine(machine.config, engine="model").run(write("both.c", text))


def test_verify_finds_a_wrong_sum(changed):
    config = changed("total + memory.read_data", "total ^ memory.read_data")
    failure = Campaign(engine_for(config, "python")).run(seed=1, instructions=10_000)
    assert failure.mismatch.instruction.startswith("sum.total")


def test_verify_refuses_one_without_uses(changed):
    config = changed("uses=random_use,", "")
    with pytest.raises(PqcoreError, match=r"e\.py:\d+: extension checksum: .*a `uses` function"):
        Campaign(engine_for(config, "python")).run(seed=1, instructions=1)


def test_another_function_has_another_meaning(changed):
    (extension,), (other,) = CONFIG.outside, changed("= sum(int", "= 1 + sum(int").outside
    assert meaning(extension) == meaning(replace(extension)) != meaning(other)


def test_sweep_can_name_its_results():
    assert _content_of(CONFIG)


@pytest.mark.slow
def test_it_becomes_verilog():
    assert "+ checksum" in core_verilog(CONFIG, Memories(), reset_address=0)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('* words + b"\\0"', '* words + b"\\0\\0"', r"`busy` is high for \d+ cycle.*steps give"),
        ('b"\\0" + b"\\1" * words', 'b"\\1" * words + b"\\0"', "request is 0 in step 0"),
        ('b"\\0" + b"\\1" * words + b"\\0"', "words", "sum.start's steps: it gave"),
        ("steps=lambda address, words", "steps=lambda words", r"`steps` function must take \(rs1"),
        ("address + 4 * words)]", "address + words)]", "outside what its `owns` gives"),
        ("[range(address, address + 4 * words)]", "(address, words)", "a list of ranges"),
        ("buffers.base + 4", "reach.base + 4", "outside the `buffers`"),
        ('("sum.total",)', '("sum.totl",)', "Did you mean 'sum.total'"),
        ('("sum.total",)', '("sum.total", 1)', r"sum.total takes integers \(\)"),
        ('("sum.total",)', '"sum.total"', "a list of up to 16 tuples"),
        ("self.ready.eq(~self.busy),", "", "`ready` is the same as `busy`"),
        ("self.busy & ~self.done &", "self.busy &", "request comes beside `done`"),
        ("left.eq(left - 1)]", "left.eq(left - 1), self.busy.eq(left != 1)]", "ends too soon"),
        ("(left != 0)", "(words != 0)", r"`memory.request` follows `sources\[1\]`"),
        ("self.done.eq(taken)", "self.done.eq(taken | self.busy)", "`done` stays high"),
        ("    state=State,", "", r"state\(memory, reach\)"),
        ("state=State,", "state=list,", r"calling state\(memory, reach\): TypeError"),
        ("state=State,", "state=State, latency=3,", "leave out latency"),
    ],
)
def test_a_mistake_gets_its_file_and_line(changed, old, new, words):
    with pytest.raises(PqcoreError, match=words) as caught:
        changed(old, new)
    assert re.search(r"e\.py:\d+", str(caught.value))
