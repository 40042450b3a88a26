"""The tracker reads the RTL's signals and the timing model reads none, so each checks the other."""

from itertools import dropwhile

import pytest
from support import assembled, engine_for, presets

from pqcore import Config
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


def test_a_stall_names_the_instruction_that_it_waits_for():
    text = "mul a0, a1, a2; lw a1, -4(sp); add a2, a1, a1; mul a3, a2, a2; add a4, a3, a0"
    _, load, first, product, second = body(text, Config.preset("rv32im"))
    assert drawn(first) == "FDX.CW"
    for waiter, cause, reason in ((first, load, "load"), (second, product, "multiplier")):
        (stall,) = waiter["stalls"]
        assert (stall["reason"], stall["cause"]) == (f"{reason} result", cause["index"])


def test_a_pair_moves_together_and_a_wrong_prediction_flushes_twice():
    text = "li a0, 1; fence; 1: lw a1, -4(sp); addi a0, a0, -1; bnez a0, 1b; nop"
    _, _, load, add, branch, skipped, again, *_ = body(text, Config.preset("btf"))
    assert load["stages"] == add["stages"] and load["beside"] == add["beside"] + 1
    assert branch["bubbles"] == {"loop exit": 2}
    assert (skipped["pc"], again["pc"]) == (branch["pc"] + 4, load["pc"])
    assert drawn(skipped) == drawn(again) == "FP"


def test_a_window_is_a_part_of_the_whole_trace():
    config = Config.preset("rv32im")
    text = "li a0, 200; 1: div a1, a0, a0; add a1, a1, a1; addi a0, a0, -1; bnez a0, 1b"
    whole, _, _ = traced(assembled(text, config), config)
    part, _, _ = traced(assembled(text, config), config, Window(6000, 6200))
    inside = [each for each in whole if 6000 <= (each["cycle"] or 0) <= 6200]
    assert len(inside) > 16
    assert [x["stages"] for x in part if x["cycle"]] == [x["stages"] for x in inside]


@pytest.mark.slow
def test_the_code_bank_of_single_port_ram_delays_fetch():
    config = Config.preset("rv32im", single_port_ram=True)
    image = assembled("la a0, main; lw a1, 0(a0); nop; nop; nop; nop", config)
    trace, stalls, _ = traced(image, config)
    assert document.spent_on(trace)["fetch port"] == stalls.cycles()["fetch port"] > 0
