"""All C that ships compiles without a warning."""

import pytest

from pqcore import Config, resources
from pqcore.bench import ntt
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

STRICT = ["-Wall", "-Wextra", "-Werror"]
CONFIG = Config.preset("pqvalue")


def test_runtime_and_benchmark(cc):
    sources = [*resources.FIRMWARE.glob("runtime/*.c"), resources.FIRMWARE / "apps/ntt_bench.c"]
    # Two of the runtime's functions are not weak, and the library has them already.
    renames = ["-Dpq_prepare=prepare", "-Dpq_report_trap=report_trap"]
    image = build_program(
        sources, CONFIG, find_compiler(cc), options=STRICT + renames + ntt.defines()
    )
    assert "main" in image.symbols


@pytest.mark.parametrize("name", ["hello.c", "multiply.c"])
def test_examples(cc, name):
    image = build_program(resources.EXAMPLES / name, CONFIG, find_compiler(cc), options=STRICT)
    assert "main" in image.symbols
