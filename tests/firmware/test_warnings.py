"""All C that ships compiles without a warning."""

import pytest
from support import ROOT

from pqcore import Config, resources
from pqcore.bench import cpi, ntt
from pqcore.cli.examples import DEMOS
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program
from pqcore.toolchain.library import INCLUDE, Library, private_folders
from pqcore.toolchain.objects import exported_names

STRICT = ["-Wall", "-Wextra", "-Werror"]
APPS = resources.FIRMWARE / "apps"
CONFIG = Config.preset("pqvalue")


@pytest.mark.parametrize(("name", "suite"), [("ntt", ntt), ("cpi", cpi)])
def test_runtime_and_benchmarks(cc, name, suite):
    sources = [*resources.FIRMWARE.glob("runtime/*.c"), resources.FIRMWARE / f"apps/{name}_bench.c"]
    image = build_program(sources, CONFIG, find_compiler(cc), options=STRICT + suite.defines())
    assert "main" in image.symbols


PROGRAMS = [
    *sorted(resources.EXAMPLES.glob("*.c")),
    *sorted(resources.EXAMPLES.glob("leaks/*.c")),
    *(APPS / name for name in DEMOS if ".c" in name),
]


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.name)
def test_examples(cc, source, tmp_path):
    config = CONFIG.with_settings(extensions=list(resources.EXAMPLES.glob(f"{source.stem}.py")))
    check([source], config, cc, tmp_path)


@pytest.mark.slow
def test_the_labs(cc, tmp_path):
    config = CONFIG.with_settings(extensions=[ROOT / "solutions/5-instruction/gf16.py"])
    sources = [*resources.LABS.glob("*/*.c"), *ROOT.glob("solutions/*/*.c")]
    check(sources, config, cc, tmp_path, list(resources.LABS.iterdir()))


@pytest.mark.slow
def test_the_library(cc, tmp_path):
    sources = [*resources.FIRMWARE.glob("lib/**/*.c"), *resources.FIRMWARE.glob("contracts/*.c")]
    check(sources, Config.preset("max"), cc, tmp_path)


def test_what_the_c_library_needs_of_us(cc, tmp_path):
    check(resources.FIRMWARE.glob("libc/*.c"), Config.preset("rv32im"), cc, tmp_path)


@pytest.mark.slow
def test_the_small_form_of_mldsa(cc, tmp_path):
    sources = resources.FIRMWARE.glob("lib/mldsa/mldsa[0-9]*.c")
    check(sources, Config.preset("max"), cc, tmp_path, defines=["-DPQ_MLDSA_SMALL=1"])


def check(sources, config, cc, folder, headers=(), defines=()):
    compiler, private = find_compiler(cc), private_folders()
    includes = [Library(config, compiler).folder, INCLUDE, *private, *headers]
    for source in sources:
        compiler.compile(source, folder / "out.o", includes, [*STRICT, *defines], scratch=folder)
        assert exported_names(folder / "out.o")
