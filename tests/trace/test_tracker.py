"""Stages come from the RTL's signals and reasons from the timing model, so each checks the other."""

import re
from io import StringIO
from itertools import dropwhile
from random import Random

import pytest
from support import assembled, engine_for, presets

from pqcore import Config
from pqcore.sim.log import InstructionLog
from pqcore.sim.run import Run
from pqcore.sim.stalls import Stalls
from pqcore.trace import document
from pqcore.trace.recorder import Recorder, Window
from pqcore.verify.generate import generate


def traced(image, config, window=None, *, until=None):
    recorder, stalls, records = Recorder(window or Window()), Stalls(config), []
    run = Run(config=config, image=image, max_cycles=100_000, handles_traps=True)

    def observe(record):
        stalls(record)
        records.append(record)
        return record.pc == until

    run.observe(observe)
    stalls.follow(run)
    recorder.follow(run)
    engine_for(config, "compiled").run(run)
    return document.entries(recorder.rows(), image, config), stalls, records


def body(text, config):
    trace, _, _ = traced(image := assembled(text, config), config)
    inside = range(image.symbols["main"], image.symbols["end"])
    kept = [each | {"index": n} for n, each in enumerate(trace) if each["pc"] in inside]
    return list(dropwhile(lambda each: each["flushed"], kept))


def drawn(entry):
    return "".join(name + "." * (cycles - 1) for name, _, cycles in entry["stages"])


@pytest.mark.parametrize("preset", presets(quick=["pqvalue", "btf"]))
def test_random_programs_lose_the_cycles_that_the_model_says(preset):
    config, reasons = Config.preset(preset), set()
    for seed in (1, 3, 5):
        program = generate(config, seed)
        trace, stalls, records = traced(program.image(), config, until=program.end)
        retired = [(each["pc"], each["cycle"]) for each in trace if not each["flushed"]]
        assert retired == [(each.pc, each.cycle) for each in records]
        for entry in trace:
            starts = {name: start for name, start, _ in entry["stages"]}
            assert entry["flushed"] or starts["C"] <= entry["cycle"]
            assert not entry["flushed"] or "W" not in starts
        expected = stalls.cycles()
        del expected["reset"]
        assert document.spent_on(trace) == expected
        reasons |= expected.keys()
    assert {"load result", "divider", "trap", "jalr", "taken branch"} <= reasons


_STALLERS = ("div", "mul", "add", "lw", "sw", "beq")


def crowded(seed):
    """Few registers, so that most instructions wait, and often for two results."""
    random, lines = Random(seed), []
    for mnemonic in random.choices(_STALLERS, k=300):
        a, b, c = random.choices(("a0", "a1", "a2", "a3"), k=3)
        operands = {"lw": f"{a}, -4(sp)", "sw": f"{a}, -4(sp)", "beq": f"{a}, {b}, 1f; nop; 1:"}
        lines.append(f"{mnemonic} {operands.get(mnemonic, f'{a}, {b}, {c}')}")
    return "\n".join(lines)


def logged(image, config, until):
    """The reasons in each line of `--log`, from a run of its own."""
    file, run = StringIO(), Run(config=config, image=image, max_cycles=100_000, handles_traps=True)
    run.observe(InstructionLog(file, image, config, Stalls(config).follow(run)))
    run.observe(lambda record: record.pc == until)
    engine_for(config, "compiled").run(run)
    return [
        (int(line.split()[0]), [(why, int(n)) for n, why in re.findall(r"\+(\d+) ([^,)]+)", line)])
        for line in file.getvalue().splitlines()[1:]
    ]


def reasons_in(trace):
    return [
        (x["cycle"], [*((s["reason"], s["cycles"]) for s in x["stalls"]), *x["bubbles"].items()])
        for x in trace
        if not x["flushed"]
    ]


@pytest.mark.parametrize("preset", presets(quick=["pqvalue", "btf"]))
def test_each_instruction_has_the_reasons_of_the_log(preset):
    config = Config.preset(preset)
    programs = [(x.image(), x.end) for x in (generate(config, seed) for seed in (1, 7))]
    start_up = max(each.start_up for each in config.all_extensions)  # which no instruction causes
    programs += [(x, x.symbols["end"]) for x in [assembled(crowded(1), config)]]
    for image, end in programs:
        trace, _, _ = traced(image, config, until=end)
        assert reasons_in(trace) == logged(image, config, end)
        for entry in trace:
            spans = {name: range(at, at + cycles) for name, at, cycles in entry["stages"]}
            for stall in entry["stalls"]:
                waits = stall["reason"].endswith((" result", " busy", "wfi"))
                span, last = spans["X" if waits else "C"], stall["start"] + stall["cycles"]
                assert stall["start"] in span and last in span
                has_cause = waits and stall["reason"] != "wfi"
                assert (stall["cause"] is not None) == has_cause or stall["start"] < start_up


@pytest.mark.parametrize("preset", ["pqvalue", "btf"])
def test_a_finished_divide_is_not_blamed(preset):
    text = "div t2, t0, t1; lw t3, -4(sp); add t4, t2, t3; div t2, t0, t1; mul t3, t0, t1"
    rows = body(f"{text}; add t4, t2, t3", Config.preset(preset))
    for maker, waiter, reason in ((1, 2, "load result"), (4, 5, "multiplier result")):
        (stall,) = rows[waiter]["stalls"]
        assert (stall["reason"], stall["cause"]) == (reason, rows[maker]["index"])


def test_nor_is_a_later_instruction_that_is_quicker():
    text = "mul t3, t0, t1; li t2, 1; add t4, t2, t3"
    product, _, waiter = body(text, Config.preset("pqvalue"))
    assert [stall["cause"] for stall in waiter["stalls"]] == [product["index"]]


def test_a_stall_names_the_instruction_that_it_waits_for():
    text = "mul a0, a1, a2; lw a1, -4(sp); add a2, a1, a1; mul a3, a2, a2; add a4, a3, a0"
    _, load, first, product, second = body(text, Config.preset("rv32im"))
    assert drawn(first) == "FDX.CW"
    for waiter, cause, reason in ((first, load, "load"), (second, product, "multiplier")):
        (stall,) = waiter["stalls"]
        assert (stall["reason"], stall["cause"]) == (f"{reason} result", cause["index"])


def test_a_pair_moves_together_and_a_wrong_prediction_is_flushed():
    text = "li a0, 1; fence; 1: lw a1, -4(sp); addi a0, a0, -1; bnez a0, 1b; nop"
    _, _, load, add, branch, *wrong, after = body(text, Config.preset("btf"))
    assert load["stages"] == add["stages"] and load["beside"] == add["beside"] + 1
    assert branch["bubbles"] == {"loop exit": 3}
    flushed = [(each["pc"] - load["pc"], drawn(each)) for each in wrong]
    assert flushed == [(0, "FQPD"), (4, "FQPD"), (8, "FQP")]
    assert (after["pc"], drawn(after)) == (branch["pc"] + 4, "FQPDXC--W")


def test_a_window_is_a_part_of_the_whole_trace():
    config = Config.preset("rv32im")
    text = "li a0, 200; 1: div a1, a0, a0; add a1, a1, a1; addi a0, a0, -1; bnez a0, 1b"
    whole, _, _ = traced(assembled(text, config), config)
    part, _, _ = traced(assembled(text, config), config, Window(6000, 6200))
    inside = [each for each in whole if 6000 <= (each["cycle"] or 0) <= 6200]
    assert len(inside) > 16
    assert [x["stages"] for x in part if x["cycle"]] == [x["stages"] for x in inside]
    assert reasons_in(part) == reasons_in(inside)


@pytest.mark.slow
def test_the_code_bank_of_single_port_ram_delays_fetch():
    config = Config.preset("rv32im", single_port_ram=True)
    image = assembled("la a0, main; lw a1, 0(a0); nop; nop; nop; nop", config)
    trace, stalls, _ = traced(image, config)
    assert document.spent_on(trace)["fetch port"] == stalls.cycles()["fetch port"] > 0
