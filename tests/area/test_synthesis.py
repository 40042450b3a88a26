"""Real synthesis: the command, and its netlist against the RTL and against other tools."""

import csv
import json
import re
import shutil
import subprocess
from graphlib import TopologicalSorter
from random import Random

import pytest
from amaranth.hdl import ClockDomain, Module, Value
from amaranth.sim import Simulator
from cell_libraries import OSU018, needs_osu018, small_library
from support import ROOT, assert_refused, cli

from pqcore import Config
from pqcore.area.library import load_library
from pqcore.area.measure import area_of
from pqcore.area.parts import as_on_a_chip, design_of
from pqcore.area.synthesis import synthesise
from pqcore.pipeline.choice import core_class
from pqcore.toolchain import yowasp

pytestmark = pytest.mark.slow


def area(*arguments, **options):
    result = cli("area", *arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    document = json.loads(result.stdout)
    return document, {row["name"]: row for row in document["rows"]}


def test_the_command(tmp_path):
    """docs/area.md has the same config, so the two share the work."""
    arguments = ["--config", "rv32im", "--extension", ROOT / "examples/hamming.py"]
    document, rows = area(*arguments, "--csv", tmp_path / "a.csv")
    total = rows.pop("total")
    for key in ("gate_equivalents", "cells", "flip_flops"):
        assert total[key] == sum(row[key] for row in rows.values())
    assert rows["regfile"]["flip_flops"] == 31 * 32 + 2 * 5 and document["memories"] == []
    # 32 XOR gates and some 30 adders.
    assert 200 < rows["hamming"]["gate_equivalents"] < 500 and rows["hamming"]["kind"] == "unit"
    assert total["area_um2"] is None and total["delay_ns"] is None
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        assert list(csv.DictReader(file))[-1]["gate_equivalents"] == str(total["gate_equivalents"])

    again = cli("area", *arguments, "--csv", tmp_path / "a.csv")
    assert re.search(rf"total +{total['gate_equivalents']:,}", again.stdout)
    assert "four transistors" in again.stdout and "Yosys" not in again.stderr


@pytest.mark.thorough
def test_a_units_memories_are_listed_apart_and_the_queue_is_not():
    document, rows = area("--config", "nttcop", "--set", "pairing=loads")
    shapes = [(each["words"], each["width"], each["write_ports"]) for each in document["memories"]]
    assert shapes == [(64, 46, 1), (64, 46, 1), (1024, 23, 0)]
    assert rows["nttcop"]["memory_bits"] == rows["total"]["memory_bits"] == 128 * 46 + 1024 * 23
    assert rows["queue"]["flip_flops"] > 200


@pytest.mark.thorough
def test_a_memory_of_a_users_unit_keeps_its_name(write):
    text = (ROOT / "examples/hamming.py").read_text(encoding="utf-8")
    table = """m.submodules["tábla;"] = table = Memory(shape=8, depth=64, init=range(64))
        port = table.read_port(domain="comb")
        m.d.comb += [port.addr.eq(sum(a ^ b)), self.results[0].eq(port.data)]"""
    text = text.replace("m.d.comb += self.results[0].eq(sum(a ^ b))", table)
    path = write("mine.py", f"from amaranth.lib.memory import Memory\n{text}")
    (memory,) = area("--config", "rv32im", "--extension", path)[0]["memories"]
    assert (memory["unit"], memory["name"], memory["bits"]) == ("hamming", "tábla;", 512)


@pytest.mark.thorough
def test_a_library_with_only_the_cells_that_are_needed(write):
    document, rows = area("--config", "rv32im", "--liberty", write("small.lib", small_library()))
    assert document["library"] == {"name": "small", "nand": "nand", "nand_um2": 3}
    assert rows["regfile"]["gate_equivalents"] > 31 * 32 * 5 and rows["total"]["delay_ns"] > 1


@pytest.mark.thorough
def test_a_flip_flop_that_yosys_cannot_use(write):
    odd = small_library().replace('next_state : "D"', 'next_state : "D ^ IQ"')
    result = cli("area", "--config", "rv32im", "--liberty", write("odd.lib", odd))
    assert_refused(result, "cannot map the core to the library small", "a plain flip-flop")


@needs_osu018
def test_a_sweep_has_the_commands_area_and_clock(write, tmp_path):
    windows = write(
        "Zoë Li/osu 018.lib", b"\xef\xbb\xbf" + OSU018.read_bytes().replace(b"\n", b"\r\n")
    )
    total = area("--config", "rv32im", "--liberty", OSU018)[1]["total"]
    arguments = ["--config", "rv32im", "--only", "mldsa_ntt", "--engine", "model", "--json"]
    result = cli("sweep", *arguments, "--liberty", windows, "--plot", tmp_path / "a.png")
    (row,) = json.loads(result.stdout)["rows"]
    assert all(row[key] == total[key] for key in ("gate_equivalents", "area_um2", "delay_ns"))
    assert total["gate_equivalents"] == pytest.approx(total["area_um2"] / 24, abs=10)
    assert row["microseconds"] == pytest.approx(row["cycles"] * row["delay_ns"] / 1000, rel=1e-3)
    assert row["pareto"] and (tmp_path / "a.png").exists()


@pytest.fixture(
    scope="module",
    params=["pqvalue", pytest.param("btf", marks=pytest.mark.thorough)],
)
def mapped(request, tmp_path_factory):
    config, library = as_on_a_chip(Config.preset(request.param)), load_library(OSU018)
    design, folder = design_of(config), tmp_path_factory.mktemp("mapped")
    netlist = synthesise(design, library, folder)
    return config, library, netlist, area_of(design, netlist, library).total, folder


@needs_osu018
@pytest.mark.skipif(not shutil.which("sta"), reason="install opensta")
def test_yosys_finds_the_same_area_and_opensta_the_same_delay(mapped):
    *_, total, folder = mapped
    shutil.copy(OSU018, folder / "whole.lib")
    script = "read_json top.json; stat -liberty whole.lib; write_verilog -noattr -simple-lhs top.v"
    printed = yowasp.run("yosys", ["-p", script], folder)
    assert total["area_um2"] == float(re.search(r"Chip area for module .*: (\S+)", printed)[1])

    (folder / "sta.tcl").write_text(
        "read_liberty whole.lib; read_verilog top.v; link_design top\n"
        "create_clock -name clk -period 100 clk\n"
        "set_input_delay 0 -clock clk [delete_from_list [all_inputs] [get_ports clk]]\n"
        "set_output_delay 0 -clock clk [all_outputs]\n"
        "report_checks -digits 4\n"
    )
    printed = subprocess.check_output(["sta", "-exit", "sta.tcl"], cwd=folder, text=True)
    slack = float(re.search(r"(\S+) +slack", printed)[1])
    assert total["delay_ns"] == pytest.approx(100 - slack, abs=0.002)
    assert total["delay_ns"] < 12  # with no buffers, it would be several times that


class Gates:
    """Simulates a netlist. Its flip-flops start at zero."""

    def __init__(self, netlist, library):
        self.ports, self.values = netlist.ports, {"1": 1}
        cells = [(library.cells[each.type], each.pins) for each in netlist.instances]
        self.flip_flops = {pins["Q"][0]: pins["D"][0] for cell, pins in cells if cell.is_flip_flop}
        gates = {
            pins["Y"][0]: (cell.logic, [pins[pin][0] for pin in reversed(cell.loads)])
            for cell, pins in cells
            if not cell.is_flip_flop
        }
        order = TopologicalSorter({net: inputs for net, (_, inputs) in gates.items()})
        self.gates = [(net, *gates[net]) for net in order.static_order() if net in gates]

    def cycle(self, inputs):
        """Gives each port's value before the clock's edge."""
        values = self.values
        for name, word in inputs.items():
            values |= {net: word >> n & 1 for n, net in enumerate(self.ports[name])}
        for net, table, sources in self.gates:
            row = 0
            for source in sources:
                row = 2 * row + values.get(source, 0)
            values[net] = table >> row & 1
        words = {
            name: sum(values.get(net, 0) << n for n, net in enumerate(nets))
            for name, nets in self.ports.items()
        }
        values |= {q: values.get(d, 0) for q, d in self.flip_flops.items()}
        return words


def busy_program(config, random):
    """Loads every register, and then stores what each instruction of a unit or the ALU makes."""
    records = [x for x in config.instructions if x.mnemonic in config.owners or x.opcode == 0x33]
    words = [number << 7 | 0x2003 for number in range(1, 32)]  # lw from address 0
    for record in records:
        rd, rs1, rs2 = random.sample(range(1, 32), 3)
        words.append(record.match | (rd << 7 | rs1 << 15 | rs2 << 20) & ~record.mask)
        words += [number << 20 | 0x2023 for number in (rd, rs1, rs2)]  # sw to address 0
    return words


@needs_osu018
def test_the_netlist_does_what_the_rtl_does(mapped):
    """An optimisation across parts that removed live logic would give too small an area."""
    config, library, netlist, *_ = mapped
    core, gates, random = core_class(config)(config), Gates(netlist, library), Random(1)
    program, stored = busy_program(config, random), []
    ports = {"__".join(path): Value.cast(x) for path, _, x in core.signature.flatten(core)}
    m = Module()
    m.domains.sync = domain = ClockDomain()
    m.submodules.core = core

    async def bench(ctx):
        # The gates start from zeros, and the RTL from its reset values. Those that have no reset
        # agree once the same values have passed through them.
        ctx.set(domain.rst, 1)
        for _ in range(10):
            gates.cycle({"rst": 1})
            await ctx.tick()
        ctx.set(domain.rst, 0)
        inputs = {"rst": 0}
        while len(stored) < sum(word & 0x7F == 0x23 for word in program):
            for name in inputs.keys() & ports.keys():
                ctx.set(ports[name], inputs[name])
            seen = {name: ctx.get(value) for name, value in ports.items()}
            assert gates.cycle(inputs).items() >= seen.items()
            stored.extend([seen["data__write_data"]] if seen["data__write"] else [])
            index = (seen["fetch__address"] - config.ram.base) // 4
            inputs = {
                "fetch__valid": 1,
                "fetch__word": program[index % len(program)],
                "fetch__next_word": program[(index + 1) % len(program)],
                "fetch__has_next": 1,
                "data__done": seen["data__request"],
                "data__read_data": random.getrandbits(32),
            }
            await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run_until(2000e-6)
    assert len(set(stored)) > len(program) // 4
