"""The generated Verilog with its cache or its local memory: results, speed and constant time."""

import random

import pytest
from dilithium_py.ml_dsa import ML_DSA_65
from firmware.test_mlkem_secrets import decapsulations
from kyber_py.ml_kem import ML_KEM_768

from pqcore import Config
from pqcore.bench import schemes
from pqcore.bench.hqc_oracle import HQC
from pqcore.bench.meter import Meter
from pqcore.soc.memories import memories_for
from pqcore.toolchain.compiler import find_compiler
from results.systems.meter import SystemMeter
from results.systems.system import System

pytestmark = pytest.mark.slow


def meter(preset, tick=0, waits=False, **memories):
    config = Config.preset(preset)
    system = System("wishbone", config, memories_for(config, **memories))
    return SystemMeter(system, tick=tick, waits=waits)


def mlkem_cycles(on):
    return sum(row.cycles for row in schemes.mlkem(on, "768"))


@pytest.fixture(scope="module")
def cached():
    return meter("max")


def test_the_default_cache_is_enough(cached):
    assert mlkem_cycles(cached) <= 170_000


def test_local_memory_is_as_fast_as_our_own_soc():
    own = Meter(Config.preset("max"), engine="compiled", compiler=find_compiler("gcc"))
    assert mlkem_cycles(meter("max", tcm="256K")) <= 1.05 * mlkem_cycles(own)


@pytest.mark.thorough
@pytest.mark.parametrize("preset", ["nttcop", "max"])
@pytest.mark.parametrize("tcm", [0, "256K"])
def test_with_interrupts_and_wait_states(preset, tcm):
    disturbed = meter(preset, tick=9000, waits=True, tcm=tcm)
    assert mlkem_cycles(disturbed) and disturbed.interrupts > 5


# In each of these the public inputs stay, and the secrets change.


def test_mlkem_takes_one_time_behind_the_cache(cached):
    runs = [cached("mlkem768_decaps", bytearray(32), *each) for each in decapsulations(ML_KEM_768)]
    ek, _ = ML_KEM_768.key_derive(bytes(64))
    sent = [cached("mlkem768_encaps", bytearray(1088), bytearray(32), ek, m) for m in secrets(32)]
    assert len({(x.value, x.cycles) for x in runs}) == len({(x.value, x.cycles) for x in sent}) == 1


def test_hqc_takes_one_time_behind_the_cache(cached):
    """Its decoder meets no errors, and then far too many. Sampling a key rejects by design."""
    ek = HQC["1"].keygen(seed := bytes(32))
    ciphertexts = [HQC["1"].encaps(ek, m, bytes(16))[0] for m in secrets(16)] + secrets(4433)
    assert len({cached("hqc1_v51_decaps", bytearray(32), c, seed).cycles for c in ciphertexts}) == 1


def test_slhdsa_takes_one_time_behind_the_cache(cached):
    name, seeds = "slhdsa_shake_128f_keygen", [each + bytes(16) for each in secrets(32)]
    assert len({cached(name, bytearray(32), bytearray(64), x).cycles for x in seeds}) == 1


def test_mldsa_takes_a_time_that_only_its_public_hints_change(cached):
    """The keys differ in s1 alone, so their one round has the same challenge and the same hints."""
    sk, other = (ML_DSA_65.key_derive(seed)[1] for seed in (bytes(32), bytes([1] * 32)))
    keys = [sk, sk[:128] + other[128:768] + sk[768:]]
    signatures = [bytearray(3309) for _ in keys]
    pairs = zip(signatures, keys, strict=True)
    runs = [cached("mldsa65_sign", sig, b"9", 1, 0, 0, key, 0) for sig, key in pairs]
    assert signatures[0][:48] == signatures[1][:48] and signatures[0] != signatures[1]
    assert runs[0].cycles == runs[1].cycles


def secrets(length):
    return [bytes(length), bytes([255] * length), random.Random(0).randbytes(length)]
