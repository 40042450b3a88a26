"""All C that ships compiles without a warning."""

import pytest

from pqcore import Config, resources
from pqcore.bench import cpi, ntt
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

STRICT = ["-Wall", "-Wextra", "-Werror"]
CONFIG = Config.preset("pqvalue")


@pytest.mark.parametrize(("name", "suite"), [("ntt", ntt), ("cpi", cpi)])
def test_runtime_and_benchmarks(cc, name, suite):
    sources = [*resources.FIRMWARE.glob("runtime/*.c"), resources.FIRMWARE / f"apps/{name}_bench.c"]
    image = build_program(sources, CONFIG, find_compiler(cc), options=STRICT + suite.defines())
    assert "main" in image.symbols


@pytest.mark.parametrize("name", sorted(path.name for path in resources.EXAMPLES.glob("*.c")))
def test_examples(cc, name):
    source = resources.EXAMPLES / name
    config = CONFIG.with_settings(extensions=list(resources.EXAMPLES.glob(f"{source.stem}.py")))
    image = build_program(source, config, find_compiler(cc), options=STRICT)
    assert "main" in image.symbols
