"""The one rule for choosing: of the offers whose instructions the core has, the highest rank."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeVar

from pqcore.codegen.target import Target
from pqcore.errors import PqcoreError
from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.isa.provider import Provider

REPLACING = 1 << 30  # the rank of what an extension lists under `replaces`

# A provider of one of these does the work of others, which then do not run. So it has to outrank
# their providers too.
SHORTCUTS = {
    "slhdsa_wots": ("slhdsa_hash",),
    "mldsa_intt_of_product": ("mldsa_intt", "mldsa_pointwise"),
    "mldsa_intt_of_dot_add": ("mldsa_intt", "mldsa_dot_add"),
    "hqc_try_sparse_product": (
        *("hqc_multiply", "hqc_block_product", "carry-less product"),
        *("hqc_flip_bits", "hqc_add_entries"),
    ),
}


class Offer(NamedTuple):
    extension: Extension
    provider: Provider

    @property
    def rank(self) -> int:
        return self.provider.rank

    def __str__(self) -> str:
        return f"{self.extension.name} ({self.provider.location})"


class RoleOffer(NamedTuple):
    record: Instruction
    rank: int

    def __str__(self) -> str:
        return f"{self.record.mnemonic} ({self.record.location})"


AnyOffer = TypeVar("AnyOffer", bound=Offer | RoleOffer)


def highest(offers: Sequence[AnyOffer], what: str) -> AnyOffer | None:
    first, second, *_ = [*sorted(offers, key=lambda each: -each.rank), None, None]
    if first and second and first.rank == second.rank:
        cure = "Keep one." if first.rank == REPLACING else f"Give one a rank above {first.rank}."
        raise PqcoreError(f"{first} and {second} tie as providers of {what}. {cure}")
    return first


def offers_of(extension: Extension) -> list[Offer]:
    replacing = (
        Provider(name, source, rank=REPLACING, location=extension.location)
        for name, source in extension.replaces.items()
    )
    return [Offer(extension, each) for each in (*extension.provides, *replacing)]


def lacking(target: Target, provider: Provider) -> list[str]:
    return [mnemonic for mnemonic in provider.needs if mnemonic not in target.usable]


def chosen(target: Target, name: str) -> Offer | None:
    """Who provides a primitive or a step. With None, pqcore's plain code does."""
    offers = (offer for extension in target.added for offer in offers_of(extension))
    able = [x for x in offers if name in x.provider.names and not lacking(target, x.provider)]
    best = highest(able, name)
    return None if best and _better_part(target, best, name) else best


def _better_part(target: Target, offer: Offer, name: str) -> Offer | None:
    """The provider of something that `name` is a shortcut for, if that outranks `offer`."""
    parts = (chosen(target, each) for each in SHORTCUTS.get(name, ()))
    return next((each for each in parts if each and each.rank > offer.rank), None)


def step(target: Target, name: str, plain: Any) -> Any:
    """The function or class for a step of the generated kernels."""
    return offer.provider.source if (offer := chosen(target, name)) else plain


def chosen_roles(target: Target, q: int) -> dict[str, RoleOffer]:
    """The instruction for each operation mod q that the core has one for."""
    offers: dict[str, list[RoleOffer]] = {}
    for record in target.usable.values():
        if record.role and record.role.q == q:
            offers.setdefault(record.role.operation, []).append(RoleOffer(record, record.role.rank))
    best = {name: highest(each, f"{name} mod {q}") for name, each in offers.items()}
    return {name: offer for name, offer in best.items() if offer}


def overlooked(target: Target, used: Collection[str]) -> list[str]:
    """The outside instructions that some generated code lacks, although their owner may expect it.

    One that a provider needs is not missed, nor one with a role if others of its extension serve.
    """
    providers = (each for extension in target.outside for each in extension.provides)
    winners = (x for x in providers if any(_wins(target, x, name) for name in x.names))
    known = {*used, *(mnemonic for provider in winners for mnemonic in provider.needs)}
    missed = []
    for extension in target.outside:
        serves = any(record.mnemonic in used for record in extension.instructions)
        records = (each for each in extension.instructions if not (each.role and serves))
        missed += [record.mnemonic for record in records if record.mnemonic not in known]
    return missed


def _wins(target: Target, provider: Provider, name: str) -> bool:
    offer = chosen(target, name)
    return offer is not None and offer.provider is provider


def passed_over(target: Target) -> Iterator[tuple[Offer, str, str]]:
    """Each outside provider that is not chosen for one of its names: that name, and the reason."""
    for offer in (each for extension in target.outside for each in offers_of(extension)):
        missing = lacking(target, offer.provider)
        for name in offer.provider.names:
            shortcuts = (each for each, parts in SHORTCUTS.items() if name in parts)
            rivals = [chosen(target, name), _better_part(target, offer, name)]
            rivals += [chosen(target, each) for each in shortcuts]
            winner = next((x for x in rivals if x and x.extension is not offer.extension), None)
            if missing:
                yield offer, name, _lack(target, missing)
            elif winner:
                verb = "outranks it" if winner.rank > offer.rank else "does its work"
                yield offer, name, f"{winner.extension.name} {verb}, with rank {winner.rank}."


def _lack(target: Target, missing: Sequence[str]) -> str:
    added = [record.mnemonic for each in target.added for record in each.instructions]
    if not (absent := [each for each in missing if each not in added]):
        return f"library_avoids has {' and '.join(missing)}."
    close = get_close_matches(absent[0].lower(), target.usable, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return f"the core lacks {' and '.join(absent)}.{guess}"
