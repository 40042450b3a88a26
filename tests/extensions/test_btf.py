"""The btf instructions as a program meets them: encodings, intrinsics, macros and the pipeline."""

import pytest

from pqcore import Config, Machine, PqcoreError
from pqcore.isa.fields import WORD_MASK

CONFIG = Config.preset("rv32im", extensions=["btf"])
ONE = 2**32 % 8380417  # multiplying by it changes no small value


@pytest.mark.parametrize("engine", ["python", "model"])
def test_execute(engine):
    machine = Machine(CONFIG, engine=engine)
    assert machine.execute("btf.mm", -7 & WORD_MASK, ONE) == (-7 & WORD_MASK,)
    assert machine.execute("btf.ct", 10, 2, 3 * ONE) == (16, 4)
    assert machine.execute("btf.gs", 10, 2, 3 * ONE) == (12, 24)


@pytest.mark.parametrize("engine", ["python", "model"])
@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("btf.ct a0, a1, a2", 16),
        (".insn r 0x77, 3, 0, a0, a1, a2", 6),
        (".insn r 0x77, 4, 0, a1, a0, a2", -28),
        (".insn r 0x77, 5, 0, a1, a0, a2", -24),
        ("btf.ct a0, a0, a2", -20),  # b' wins
        ("btf.gs a0, a0, a2", 0),
    ],
)
def test_the_fields_are_the_papers(write, engine, body, result):
    source = write("f.S", f"#include <pqcore_isa.inc>\n.globl f\nf: {body}\nret\n")
    value = Machine(CONFIG, engine=engine).call([source], "f", 10, 2, 3 * ONE).value
    assert value & WORD_MASK == result & WORD_MASK


def test_intrinsics(write):
    source = write(
        "f.c",
        "#include <pqcore.h>\n"
        "uint32_t f(uint32_t a, uint32_t b, uint32_t z) {\n"
        "    btf_ct(&a, &b, z); btf_gs(&a, &b, z); return 1000 * a + btf_mm(b, z); }\n",
    )
    assert Machine(CONFIG, engine="model").call([source], "f", 10, 2, 3 * ONE).value == 20_108


@pytest.mark.parametrize("preset", ["pqvalue", "pqvalue1"])
def test_it_clashes_with_pqvalue(preset):
    words = rf"pq\.mod_mul_dil \(of {preset}\) and btf\.mm \(of btf\) have the same encoding"
    with pytest.raises(PqcoreError, match=words):
        Config.preset(preset, extensions=["btf"])
