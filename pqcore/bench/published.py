"""Cycle counts and areas that other systems' authors measured, on their own cores."""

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
HORCRUX_PAPER = (
    "Dolmeta, Piscopo, Masera, Martina and Hutter, A Lightweight PQC-RISC-V eXtension Architecture"
)
CRYPHTOR_PAPER = (
    "Di Matteo, Sarno and Saponara, CRYPHTOR, IEEE Access 12 (2024), as quoted in table 1 of "
    "Allart et al.'s CVA6 paper"
)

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


def _mldsa(ntt: int, inverse: int, pointwise: int) -> dict[str, int]:
    return {"mldsa_ntt": ntt, "mldsa_intt": inverse, "mldsa_pointwise": pointwise}


def _mlkem(ntt: int, inverse: int) -> dict[str, int]:
    return {"mlkem_ntt": ntt, "mlkem_intt": inverse}


_RI5CY = Published("RI5CY in software", PQVALUE_PAPER, _mldsa(17_041, 20_372, 4_346))
_PQVALUE1 = Published("PQ.V.ALU.E, 2R1W", PQVALUE_PAPER, _mldsa(4_753, 6_027, 1_274))
PQVALUE = Published(
    "PQ.V.ALU.E, 3R2W", PQVALUE_PAPER, _mldsa(2_705, 3_979, 1_274) | _mlkem(2_577, 3_851)
)
_CVA6 = Published("dual-issue CVA6 in software", CVA6_PAPER, _mldsa(10_335, 11_333, 2_188))
_CVA6_BTF = Published(
    "dual-issue CVA6 with btf, which pairs loads but not stores",
    CVA6_PAPER,
    _mldsa(1_913, 1_892, 807),
)
_HORCRUX = Published(
    "HORCRUX", HORCRUX_PAPER, {"mldsa_ntt": 23_896, "mldsa_intt": 28_233} | _mlkem(21_693, 18_757)
)
_ROCKET = Published("Rocket coprocessor", ROCKET_PAPER, _mlkem(1_514, 1_413))
_CRYPHTOR = Published(
    "CRYPHTOR, loosely coupled; its product is a multiply-accumulate",
    CRYPHTOR_PAPER,
    _mldsa(1_074, 1_074, 264),
)
KERNELS = (_RI5CY, _PQVALUE1, PQVALUE, _CVA6, _CVA6_BTF, _HORCRUX, _ROCKET, _CRYPHTOR)

# By the preset that is most like each.
_BY_PRESET = {
    "rv32im": _RI5CY,
    "pqvalue1": _PQVALUE1,
    "pqvalue": PQVALUE,
    "btf": _CVA6_BTF,
    "horcrux": _HORCRUX,
    "nttcop": Published(
        "a Rocket coprocessor for ML-KEM, and the loosely coupled CRYPHTOR for ML-DSA",
        f"{ROCKET_PAPER}; {CRYPHTOR_PAPER}",
        _ROCKET.cycles | {name: _CRYPHTOR.cycles[name] for name in ("mldsa_ntt", "mldsa_intt")},
    ),
}


_KEM, _SIGNING = ("keygen", "encaps", "decaps"), ("keygen", "sign", "verify")


def _thousands(**figures: tuple[int, int, int]) -> dict[str, int]:
    """From key generation, then encapsulation and decapsulation or signing and verification."""
    return {
        f"{scheme}_{operation}": 1000 * count
        for scheme, counts in figures.items()
        for operation, count in zip(_SIGNING if "dsa" in scheme else _KEM, counts, strict=True)
    }


# Whole schemes, by column heading.
SCHEMES = {
    each.system: each
    for each in (
        Published(
            "Cortex-M4",
            "pqm4's benchmarks.md",
            _thousands(mlkem768=(642, 659, 708), mldsa65=(2_516, 6_193, 2_416)),
        ),
        Published(
            "HORCRUX",
            HORCRUX_PAPER,
            _thousands(
                mlkem512=(484, 509, 612),
                mlkem768=(801, 849, 992),
                mlkem1024=(1_260, 1_337, 1_518),
                mldsa44=(1_770, 3_579, 1_863),
                mldsa65=(3_217, 13_712, 3_297),
                mldsa87=(5_191, 14_156, 5_328),
                slhdsa_shake_128f=(76_565, 1_793_416, 105_412),
                slhdsa_shake_192f=(114_140, 2_957_600, 156_758),
                slhdsa_shake_256f=(306_815, 6_188_240, 167_431),
                hqc1_v51=(2_447, 4_689, 8_042),
                hqc3_v51=(6_947, 13_381, 21_246),
                hqc5_v51=(13_412, 25_800, 40_628),
            ),
        ),
        Published(
            "HORCRUX 2026",
            "the successor of HORCRUX (edge-group-polito/HORCRUX, branch locket)",
            _thousands(
                mlkem768=(260, 289, 426),
                mldsa65=(790, 6_177, 913),
                slhdsa_shake_128f=(1_905, 45_335, 2_930),
                hqc1_v51=(2_316, 4_357, 7_123),
            ),
        ),
        Published(
            "SLotH",
            "a hash accelerator for SLH-DSA (slh-dsa/sloth)",
            _thousands(slhdsa_shake_128f=(204, 4_943, 435)),
        ),
        Published(
            "Ye et al.",
            "their SIMD core, as the HORCRUX paper's table 9 gives it",
            _thousands(mlkem512=(89, 89, 108), mlkem768=(164, 166, 197), mlkem1024=(195, 198, 244)),
        ),
        Published(
            "Pavona",
            "an OpenTitan-derived vector unit (pavona/pavona), signing one fixed message",
            _thousands(mldsa65=(172, 487, 139)),
        ),
        Published(
            "RISQrypt",
            "an RV32 core with accelerators, at 60 MHz on an Artix-7 (ePrint 2026/312, as quoted "
            "in hudasol/post-quantum-security)",
            _thousands(mlkem768=(23, 28, 35), mldsa65=(120, 480, 126)),
        ),
    )
}

# PQ.V.ALU.E's table 5, in thousands: the total, hashing, polynomials and the rest.
BREAKDOWN = {
    (frozenset(extensions), operation): figures
    for extensions, row in {
        (): ((4_316, 3_514, 518, 283), (5_253, 3_459, 1_469, 324), (4_178, 3_223, 697, 257)),
        ("pqvalue",): (
            (3_970, 3_514, 172, 283),
            (4_218, 3_459, 434, 324),
            (3_712, 3_223, 232, 257),
        ),
        ("keccak",): ((825, 23, 518, 283), (1_817, 22, 1_469, 324), (976, 21, 697, 257)),
        ("pqvalue", "keccak"): ((479, 23, 172, 283), (782, 22, 434, 324), (511, 21, 232, 257)),
    }.items()
    for operation, figures in zip(_SIGNING, row, strict=True)
}


@dataclass(frozen=True)
class Gates:
    """In gate equivalents."""

    core: int
    added: int  # by the paper's instructions


PQVALUE_GATES = Gates(41_926, 6_526)  # its table 2, at 100 MHz
CVA6_GATES = Gates(109_400, 4_700)  # its table 7
ROCKET_SOC_GATES, ROCKET_OVERHEAD = 297_000, 0.1118

# HORCRUX's table 8: the LUTs and the flip-flops of each group.
HORCRUX_AREA = {
    "horcrux_keccak": (478, 0),
    "horcrux_reduce": (615, 0),
    "horcrux_compress": (680, 0),
    "horcrux_sample": (28, 0),
    "horcrux_field": (787, 287),
}


def published_for(config: Config) -> Published | None:
    return _BY_PRESET.get(preset_like(config) or "")
