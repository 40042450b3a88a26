"""A Keccak unit, and the hashing and sampling that run on it."""

from dataclasses import replace

from pqcore import Extension, Option, Provider, Recipe
from pqcore.reference.keccak import CHAIN_VALUE_BYTES, LANE_BITS

from .instructions import keccak

# Other extensions' assembly may include these too.
_HEADERS = ("keccak_moves", "keccak_yield", "mldsa_uniform_unit", "mlkem_shake", "slhdsa_node")
_WIDE_HEADERS = ("wide/keccak_width", "wide/keccak_sampling", "wide/slhdsa_steps")
_PORT = ("clear", "seek", "tell", "absorb", "squeeze", "permute")
_CHAINS = ("keep", "recall", *(f"chain{n}" for n in CHAIN_VALUE_BYTES))
_RANK, _SAMPLER_RANK = 30, 50  # the wide unit's own samplers outrank those of `lattice`


def _offer(file: str, *needs: str, rank: int = _RANK) -> Provider:
    mnemonics = [f"keccak.{each}" for each in (*_PORT, *needs)]
    return Provider(file.rpartition("/")[2], f"firmware/{file}.S", needs=mnemonics, rank=rank)


def _make(slices: int) -> Extension:
    providers = [
        *(_offer(name) for name in ("pq_keccak", "pq_sponge", "mlkem_prf")),
        *(_offer(name, "squeeze3") for name in ("mlkem_sample_ntt", "mldsa_sample_uniform")),
    ]
    if slices == LANE_BITS:
        headers = (*_WIDE_HEADERS, *_HEADERS)
        providers += [
            *(_offer(f"wide/{name}", *_CHAINS) for name in ("slhdsa_hash", "slhdsa_wots")),
            _offer("wide/mlkem_sample_ntt", "uniform12", "tally", rank=_SAMPLER_RANK),
            _offer("wide/mldsa_sample_uniform", "uniform23", "tally", rank=_SAMPLER_RANK),
        ]
    else:
        headers = ("narrow/keccak_width", *_HEADERS)
        providers.append(_offer("narrow/slhdsa_hash"))
    sources = [f"firmware/{each}.h" for each in headers]
    return replace(keccak(slices), sources=sources, provides=providers)


extension = Recipe("keccak", _make, {"slices": Option(LANE_BITS, [4, 8, 16, LANE_BITS])})
