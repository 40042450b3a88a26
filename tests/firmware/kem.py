"""ML-KEM's operations on a core, beside their oracle."""

from functools import cache

from firmware.caller import Caller, Output
from kyber_py.ml_kem import ML_KEM_512, ML_KEM_768, ML_KEM_1024

from pqcore import Config

ORACLES = {512: ML_KEM_512, 768: ML_KEM_768, 1024: ML_KEM_1024}
CT_BYTES = {512: 768, 768: 1088, 1024: 1568}
OPERATIONS = ("keygen", "encaps", "decaps", "check_ek", "check_dk")


class Kem:
    """Each operation gives an Outcome. Options are those of Caller."""

    def __init__(self, config, level, engine, cc=None, options=()):
        self.level, self.oracle = level, ORACLES[level]
        names = [f"mlkem{level}_{name}" for name in OPERATIONS]
        self.caller = Caller(config, names, engine, cc, options)

    def call(self, name, *arguments, **options):
        return self.caller(f"mlkem{self.level}_{name}", *arguments, **options)

    def keygen(self, seed, **options):
        vector = 384 * self.oracle.k
        return self.call("keygen", Output(vector + 32), Output(2 * vector + 96), seed, **options)

    def encaps(self, ek, m, **options):
        return self.call("encaps", Output(CT_BYTES[self.level]), Output(32), ek, m, **options)

    def decaps(self, c, dk, **options):
        return self.call("decaps", Output(32), c, dk, **options)


@cache
def kem(preset, level, cc=None, engine="compiled", options=()):
    return Kem(Config.preset(preset), level, engine, cc, options)
