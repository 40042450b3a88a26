"""Our own instructions for HQC: a sparse product in a RAM of its own, and steps of the decoders."""

from pqcore import Extension, Provider, Recipe

from . import codes, sparse
from .codes_unit import CodesUnit
from .sparse_unit import SparseUnit

_RANK = 50  # above every built-in provider of the product in software


def _offer(name: str, suffix: str, *needs: str) -> Provider:
    return Provider(name, f"firmware/{name}{suffix}", needs=needs, rank=_RANK)


def _make() -> list[Extension]:
    all_of_sparse = (each.mnemonic for each in sparse.RECORDS)
    return [
        Extension(
            "hqc_sparse",
            sparse.RECORDS,
            unit=SparseUnit,
            state=sparse.State,
            uses=sparse.random_use,
            provides=[_offer("hqc_try_sparse_product", ".S", *all_of_sparse)],
            notes=sparse.NOTES,
        ),
        Extension(
            "hqc_codes",
            codes.RECORDS,
            unit=CodesUnit,
            latency=CodesUnit.LATENCY,
            provides=[
                _offer("hqc_reed_solomon", ".c", "hqc.mul4"),
                _offer("hqc_reed_muller", ".c", "hqc.peak_low", "hqc.peak_high"),
            ],
        ),
    ]


extension = Recipe("hqc", _make)
