import pytest
from support import engine_for, slow_unless

from pqcore import Config, PqcoreError, resources
from pqcore.bench import ntt
from pqcore.bench.ntt_results import simulate
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

TARGETS = {
    "pqvalue": (2550, 2700, 1100, 2300, 2450, 1600),
    "pqvalue1": (4700, 4900, 1100, 4200, 4300, 1900),
    "rv32im": (8600, 10000, 3300, 5500, 6800, 3200),
}


@pytest.mark.parametrize("preset", slow_unless(["pqvalue"], TARGETS))
def test_cycles_stay_within_their_targets(preset, cc):
    rtl, model = (
        simulate([Config.preset(preset)], engine=engine, compiler=find_compiler(cc)).cycles[0]
        for engine in ("compiled", "model")
    )
    assert rtl == model
    for (kernel, cycles), target in zip(rtl.items(), TARGETS[preset], strict=True):
        assert cycles <= target, kernel


def test_a_wrong_kernel_gets_no_count(write):
    config, console = Config.preset("pqvalue"), Console()
    sources = [
        resources.FIRMWARE / "apps/ntt_bench.c",
        write("bad.c", "void mlkem_intt(short *f) {}"),
    ]
    image = build_program(sources, config, find_compiler(), options=ntt.defines())
    assert run_image(engine_for(config, "model"), image, console).exit_code == 1
    with pytest.raises(PqcoreError, match=r"^mlkem_intt gave a wrong result"):
        ntt.parse(console.output.decode())
