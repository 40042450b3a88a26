"""Cycle counts that other systems' authors measured, on their own cores."""

from dataclasses import dataclass

from pqcore.config import Config, preset_like

PQVALUE_PAPER = (
    "Miteloudi, Bos, Bronchain, Fay and Renes, PQ.V.ALU.E: Post-Quantum RISC-V Custom ALU "
    "Extensions on Dilithium and Kyber"
)
CVA6_PAPER = (
    "Allart, Guilloux, Coulon, Sintzoff, Potin and Rigaud, Leveraging a Superscalar CVA6 to "
    "Implement NTT Instructions for Post-Quantum Cryptography"
)
ROCKET_PAPER = "Accelerating Post-Quantum Cryptography: A High-Efficiency NTT for ML-KEM on RISC-V"
CRYPHTOR_PAPER = "Di Matteo, Sarno and Saponara, CRYPHTOR, IEEE Access 12 (2024)"

# The CVA6 paper's table 2: its faster, unsigned, ML-DSA NTT in software.
CVA6_BY_FUSION = {
    "8x1": 22_298,
    "2+2+2+2": 11_304,
    "3+3+1+1": 11_584,
    "2+3+3": 10_335,
    "3+2+3": 10_806,
    "3+3+2": 10_731,
    "4+4": 13_099,
}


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
    "btf": Published(
        "dual-issue CVA6 with btf",
        CVA6_PAPER,
        {"mldsa_ntt": 1_913, "mldsa_intt": 1_892, "mldsa_pointwise": 807},
    ),
    "nttcop": Published(
        "a Rocket coprocessor for ML-KEM, and CRYPHTOR for ML-DSA",
        f"{ROCKET_PAPER}; {CRYPHTOR_PAPER}",
        {"mlkem_ntt": 1_514, "mlkem_intt": 1_413, "mldsa_ntt": 1_074, "mldsa_intt": 1_074},
    ),
}


def published_for(config: Config) -> Published | None:
    return _PUBLISHED.get(preset_like(config) or "")
