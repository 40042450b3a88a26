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
    image = build_program(sources, CONFIG, find_compiler(cc), options=STRICT + ntt.defines())
    assert "main" in image.symbols


@pytest.mark.parametrize("name", sorted(path.name for path in resources.EXAMPLES.glob("*.c")))
def test_examples(cc, name):
    source = resources.EXAMPLES / name
    config = CONFIG.with_settings(extensions=list(resources.EXAMPLES.glob(f"{source.stem}.py")))
    image = build_program(source, config, find_compiler(cc), options=STRICT)
    assert "main" in image.symbols
