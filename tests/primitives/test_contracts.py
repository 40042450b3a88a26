"""Every primitive of ours against its contract, on every preset."""

import pytest

from pqcore import Config
from pqcore.config import PRESETS
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.sim.contracts import check_contract
from pqcore.toolchain.compiler import find_compiler

MIXES = ["rv32im+lattice", "rv32im+keccak+zbkc", "nttcop+pqvalue+lattice"]
QUICK = {
    "max": ("mlkem_compress10", "mlkem_dot3", "mlkem_sample_ntt", "mldsa_make_hint_65"),
    "rv32im": ("mlkem_cbd3", "mlkem_encode_sum", "mldsa_make_z_of_two_44", "hqc_block_product"),
}
IN_CI = {"max": "", "rv32im": "", "pqvalue": "mlkem_", "horcrux": "mlkem_"}  # by their prefix
LONGEST = {("rv32im", "slhdsa_wots"), ("rv32im", "hqc_try_sparse_product")}


def cases():
    for core in (*PRESETS, *MIXES):
        for name in CONTRACTS:
            marks = [] if name in QUICK.get(core, ()) else [pytest.mark.slow]
            is_in_ci = name.startswith(IN_CI.get(core, ())) and (core, name) not in LONGEST
            marks += [] if is_in_ci else [pytest.mark.thorough]
            yield pytest.param(core, name, marks=marks)


@pytest.mark.parametrize(("core", "name"), list(cases()))
def test_it_keeps_its_contract(core, name):
    preset, *added = core.split("+")
    config = Config.preset(preset, extensions=added)
    assert check_contract(CONTRACTS[name], config, find_compiler()) is None
