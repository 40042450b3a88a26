"""Our own instructions for ML-KEM and ML-DSA. A unit has one latency, so there are several."""

from pqcore import Extension, Provider, Recipe
from pqcore.units.butterfly import LATENCY_OPTIONS

from . import mldsa, mldsa_steps, mlkem, mlkem_kernels
from .units.fields import FieldUnit
from .units.packed_arithmetic import PackedArithmetic
from .units.packed_coding import PackedCoding
from .units.packed_sampling import PackedSampling
from .units.rejection import RejectionUnit
from .units.rounding import RoundingUnit


def _sampler(name: str, *needs: str) -> Provider:
    return Provider(name, f"firmware/{name}.S", needs=needs, rank=mlkem_kernels.RANK)


def _make(butterfly_latency: int) -> list[Extension]:
    # These two draw straight from the Keccak unit, with the macros that its extension brings.
    from_keccak = [f"keccak.{x}" for x in ("clear", "seek", "absorb", "permute", "squeeze3")]
    return [
        Extension(
            "lattice_pairs",  # of coefficients. Config files name it, in `model.latency`
            mlkem.arithmetic(),
            unit=PackedArithmetic,
            latency=butterfly_latency,
            provides=list(mlkem_kernels.providers()),
            notes=mlkem.LANE_NOTES,
        ),
        Extension(
            "lattice_coding", mlkem.coding(), unit=PackedCoding, latency=PackedCoding.LATENCY
        ),
        Extension(
            "lattice_sampling",
            mlkem.sampling(),
            unit=PackedSampling,
            latency=PackedSampling.LATENCY,
            provides=[_sampler("mlkem_sample_ntt", "lattice.accept12", *from_keccak)],
        ),
        Extension(
            "lattice_rejection",
            [mldsa.KEEP23, mldsa.KEEP4],
            unit=RejectionUnit,
            provides=[
                _sampler("mldsa_sample_uniform", "lattice.keep23", *from_keccak),
                _sampler("mldsa_sample_nibbles", "lattice.keep4"),
            ],
        ),
        Extension(
            "lattice_fields",
            [mldsa.FUNNEL, mldsa.EXCEEDS],
            unit=FieldUnit,
            latency=2,
            provides=list(mldsa_steps.providers()),
        ),
        Extension(
            "lattice_rounding",
            [*mldsa.HIGH_BITS.values(), mldsa.POWER2ROUND],
            unit=RoundingUnit,
            latency=3,
        ),
    ]


extension = Recipe("lattice", _make, LATENCY_OPTIONS)
