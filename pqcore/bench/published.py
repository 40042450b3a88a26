"""Cycle counts that other systems' authors measured, on their own cores."""

from dataclasses import dataclass

from pqcore.config import Config

PQVALUE_PAPER = (
    "Miteloudi, Bos, Bronchain, Fay and Renes, PQ.V.ALU.E: Post-Quantum RISC-V Custom ALU "
    "Extensions on Dilithium and Kyber"
)


@dataclass(frozen=True)
class Published:
    system: str
    source: str
    cycles: dict[str, int]


# By the preset that has the same instructions.
_PUBLISHED = {
    "rv32im": Published(
        "RI5CY in software",
        PQVALUE_PAPER,
        {"mldsa_ntt": 17_041, "mldsa_intt": 20_372, "mldsa_pointwise": 4_346},
    ),
    "pqvalue1": Published(
        "PQ.V.ALU.E, 2R1W",
        PQVALUE_PAPER,
        {"mldsa_ntt": 4_753, "mldsa_intt": 6_027, "mldsa_pointwise": 1_274},
    ),
    "pqvalue": Published(
        "PQ.V.ALU.E, 3R2W",
        PQVALUE_PAPER,
        {"mldsa_ntt": 2_705, "mldsa_intt": 3_979, "mldsa_pointwise": 1_274}
        | {"mlkem_ntt": 2_577, "mlkem_intt": 3_851},
    ),
}


def published_for(config: Config) -> Published | None:
    alike = (name for name in _PUBLISHED if Config.preset(name).extensions == config.extensions)
    return _PUBLISHED.get(next(alike, ""))
