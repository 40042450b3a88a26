"""What the page says of the core, against the core itself."""

import re
from collections import Counter
from random import Random

import pytest
from support import assembled, compiled, engine_for

from pqcore import Config
from pqcore.sim.profile import Profile
from pqcore.sim.run import Run
from pqcore.timing import writeback_depth
from pqcore.toolchain.source_lines import SourcePlace
from pqcore.trace import document, page, sources
from pqcore.trace.recorder import Recorder, Window
from pqcore.trace.scene import scene
from pqcore.verify.generate import generate


def recorded(image, config, window, engine="compiled", *, until=None, **options):
    recorder = Recorder(window, with_surroundings=True)
    run = Run(config=config, image=image, max_cycles=100_000, handles_traps=True, **options)
    if until:
        run.observe(lambda record: record.pc == until)
    recorder.follow(run)
    engine_for(config, engine).run(run)
    return recorder


def page_of(recorder, image, config, folder):
    trace = document.entries(recorder.rows(), image, config)
    drawn = scene(trace, recorder.surroundings(), image, config)
    path = folder / "page.html"
    path.write_text(page.page(drawn, title="", setting="", opens_at=""), encoding="utf-8")
    return path


_CALLS = """
    li s1, 77; li s0, 400; la t0, trapped; csrw mtvec, t0; ecall
trapped: la t0, handler; csrw mtvec, t0; call outer; j end
outer: mv s2, ra
1:  call inner; ecall; addi s0, s0, -1; bnez s0, 1b; jr s2
inner: sw s0, -4(sp); lw a0, -4(sp); mul a1, a0, a0; addi a1, a1, 1; j tail
tail: ret
handler: csrr t1, mepc; addi t1, t1, 4; csrw mepc, t1; mret
"""


@pytest.mark.parametrize(
    ("preset", "engine", "windows"),
    [
        ("btf", "compiled", 2),
        pytest.param("rv32im", "python", 1, marks=pytest.mark.slow),
        *(
            pytest.param(x, "compiled", 40, marks=[pytest.mark.slow, pytest.mark.thorough])
            for x in ("pqvalue", "btf")
        ),
    ],
)
def test_a_late_window_knows_the_registers_and_calls_before_it(preset, engine, windows):
    config, records = Config.preset(preset), []
    image = assembled(_CALLS, config)
    run = Run(config=config, image=image, max_cycles=100_000, handles_traps=True)
    run.observe(records.append)
    engine_for(config, "compiled").run(run)
    calls, paths = Profile(image), {}
    for record in records:
        paths[record] = calls.path
        calls(record)
    # With many, the change from batches to single records falls on each instruction of the loop.
    for first in range(4300, 4300 + windows):
        around = recorded(image, config, Window(first, first + 40), engine).surroundings()
        assert around.paths == {row: paths[row.record] for row in around.rows if row.record}
        assert ("_start", "main", "trapped", "outer", "inner", "tail") in around.paths.values()
        earlier = records[: records.index(next(row.record for row in around.rows if row.record))]
        values = {0: 0} | dict(each for record in earlier for each in record.written)
        assert around.registers == [values.get(n) for n in range(32)]


# Each operand's value by way of the page's paths and registers, beside what the RTL gave execute.
_OPERANDS = """() => traced.flatMap(row => operandsOf(row, momentOf(row)).map(operand => {
    const {register, maker, slot, missing} = operand, name = data.registerNames[register];
    const value = slot < FILE ? resultOf(maker, register) : registersAt(momentOf(row))[register].value;
    return [slot, missing, `${name}=0x${(value ?? 0).toString(16)}`, row.effects.split("->")[0]];
}))"""


@pytest.mark.slow
@pytest.mark.parametrize("preset", [pytest.param("pqvalue", marks=pytest.mark.thorough), "max"])
def test_the_paths_and_registers_give_each_operand_its_value(preset, visit, tmp_path):
    config = Config.preset(preset)
    program = generate(config, 3)
    recorder = recorded(image := program.image(), config, Window(150), until=program.end)
    operands = visit(page_of(recorder, image, config, tmp_path)).evaluate(_OPERANDS)
    assert [x for x in operands if x[1] or x[2] not in x[3].split()] == []
    assert {slot for slot, *_ in operands} == set(range(6))


def waveforms(path):
    """For each cycle, the core's signals just before the clock rises, by module and name."""
    heading, changes = path.read_text(encoding="utf-8").split("$enddefinitions $end")
    scopes, codes, values, cycles = [], {}, {}, []
    for words in map(str.split, heading.splitlines()):
        if words[:1] == ["$scope"]:
            scopes.append(words[2])
        elif words[:1] == ["$upscope"]:
            scopes.pop()
        elif words[:1] == ["$var"] and re.fullmatch(r"forwarding\d|execute\d|top", scopes[-1]):
            codes[scopes[-1], words[4].lstrip("\\")] = words[3]
    for moment in changes.split("\n#"):
        found = re.findall(r"^(?:b([01]+) |([01]))(\S+)$", moment.partition("\n")[2], re.MULTILINE)
        news = {code: int(wide or bit, 2) for wide, bit, code in found}
        if news.get(codes["top", "clk"]) == 1:
            cycles.append({name: values.get(code) for name, code in codes.items()})
        values |= news
    return cycles


# The registers named on each lit wire, in each cycle in which execute's instructions will retire.
_LIT = """() => Array.from({length: traced.at(-1).end}, (_, cycle) => cycle).flatMap(cycle => {
    if (!occupants(cycle).get("X")?.every(row => isTraced(row) && row.course.completes)) return [];
    drawDatapath({...now, cycle});
    const wires = [...document.querySelectorAll("[data-slot]:is(.lit, .waiting)")];
    return [[cycle, wires.map(wire => [+wire.dataset.slot, wire.matches(".waiting"),
        [...wire.querySelectorAll("text")].flatMap(text => text.textContent.split(" "))
            .map(name => data.registerNames.indexOf(name))])]];
})"""


def crowded(config):
    """Few registers, so that results are needed at every distance, and often too soon."""
    random, lines = Random(1), ["li a0, 1; li a1, 2; li a2, 3; li a3, 4; sw a0, -4(sp)"]
    forms = [f"{name} A, B, C" for name in ("add", "sub", "xor", "mul", "mulh")]
    forms += ["lw A, -4(sp)", "sw A, -4(sp)", "beq A, B, 1f; nop; 1:", "csrr A, mscratch"]
    units = [x for x in config.instructions if len(x.writes) == 2 and len(x.reads) == 3]
    forms += [f"{units[0].mnemonic} A, B, C"] if units else []
    for n, form in enumerate(random.choices(forms, k=150)):
        names = dict(zip("ABC", random.sample(("a0", "a1", "a2", "a3"), 3), strict=True))
        lines.append(("div A, B, C" if n % 50 == 25 else form).translate(str.maketrans(names)))
    return assembled("\n".join(lines), config)


@pytest.mark.slow
@pytest.mark.parametrize(
    "preset",
    ["rv32im", *(pytest.param(x, marks=pytest.mark.thorough) for x in ("pqvalue", "btf", "max"))],
)
def test_the_lit_paths_are_those_that_the_rtl_selects(preset, visit, tmp_path):
    config, vcd = Config.preset(preset), tmp_path / "run.vcd"
    recorder = recorded(image := crowded(config), config, Window(), "python", vcd=vcd)
    signals, seen = waveforms(vcd), Counter()
    slots, lanes = writeback_depth(config.all_extensions), config.write_ports
    for cycle, wires in visit(page_of(recorder, image, config, tmp_path)).evaluate(_LIT):
        now, registers, waiting = signals[cycle], {}, set()
        for port in range(config.read_ports):
            in_side = port - (config.read_ports - 2)  # the side pipe has the last two ports
            pipe, n = (
                ("execute1", in_side) if config.paired and in_side >= 0 else ("execute0", port)
            )
            place, missing = (now[f"forwarding{port}", name] for name in ("place", "missing"))
            if place and now[pipe, "present"]:
                slot = min((place.bit_length() - 1) // lanes, slots)  # the file's bits come last
                registers.setdefault(slot, set()).add(now[pipe, f"instruction.sources[{n}].number"])
                waiting |= {slot} if missing else set()
        assert {slot: set(names) for slot, _, names in wires} == registers, cycle
        assert {slot for slot, waits, _ in wires if waits} == waiting, cycle
        seen.update([*registers, *["waiting"] * len(waiting)])
    assert set(seen) == {*range(slots + 1), "waiting"}


def test_only_the_nearby_lines_of_source_files_are_taken(tmp_path):
    paths = [tmp_path / name for name in ("a.C", "notes.txt", "lost.c")]
    for path in paths[:2]:
        path.write_text("".join(f"line {n}\f\n" for n in range(1, 20)), encoding="utf-8")
    found = sources.excerpts(SourcePlace(path, 10) for path in paths)
    expected = [{n: f"line {n}\f" for n in range(7, 14)}, {}, {}]
    assert [found[path]["lines"] for path in paths] == expected


def test_the_source_of_a_generated_kernel_and_of_an_intrinsic():
    config = Config.preset("pqvalue")
    text = "#include <pqcore.h>\n#include <pqcore/ntt.h>\nint16_t f[256];\n"
    call = "int main(void) { mlkem_ntt(f); return pq_mod_add_kyb(f[0], f[1]); }"
    image = compiled(text + call, config, ".c")
    start, size, _ = next(each for each in image.functions if each[2] == "main")
    in_main = sources.places(image, range(start, start + size, 4))
    assert "pqcore_isa.h" in {image.source_place(pc).path.name for pc in in_main}
    assert {(path.name, path.is_absolute()) for path, _ in in_main.values()} == {("test.c", True)}
    (place,) = sources.places(image, [image.symbols["mlkem_ntt"]]).values()
    assert sources.excerpts([place])[place.path]["lines"][place.line].strip()
