"""All that an extension can provide: the primitives, and the steps of the generated kernels."""

import re

from pqcore.codegen.target import Target
from pqcore.errors import PqcoreError, blame, unknown
from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.isa.provider import Provider
from pqcore.primitives.backends import arithmetic_mod, backend_for
from pqcore.primitives.backends.modular import ModularBackend
from pqcore.primitives.choice import chosen, chosen_roles, offers_of
from pqcore.primitives.hqc import contracts as hqc
from pqcore.primitives.keccak import contracts as keccak
from pqcore.primitives.mldsa import contracts as mldsa
from pqcore.primitives.mlkem import contracts as mlkem
from pqcore.primitives.ntt import contracts as ntt
from pqcore.reference import MLDSA, MLKEM

RINGS = {"mlkem": MLKEM, "mldsa": MLDSA}

CONTRACTS = {
    contract.name: contract
    for group in (
        *(ntt.contracts(prefix, ring) for prefix, ring in RINGS.items()),
        *(module.contracts() for module in (keccak, mlkem, mldsa, hqc)),
    )
    for contract in group
}

# The form of each one's source. It is tested through the primitives that it helps to make.
STEPS = {
    arithmetic_mod("Q"): "A subclass of `Backend`, for any modulus Q",
    "mldsa exceeds": "`f(loop, flag, x, bound)` gives 1 if `flag` is 1 or x mod± q reaches `bound`",
    "mldsa power2round": "`f(loop, a, b)` gives t1 and 4096 - t0, for t = a + b mod q",
    "mldsa high bits 32": "`f(loop, r, bounds)` gives HighBits(r), for gamma2 = (q - 1) / 32",
    "mldsa high bits 88": "The same, for gamma2 = (q - 1) / 88",
    "unpack fields": "`f(loop, words, width, count)` yields the fields of ML-DSA's packed words",
    "pack fields": "`f(loop, fields, width)` yields the words, and drops bits above a field",
    "keccak rotation": "`f(block)` gives a function that turns a lane's two words left by a number",
    "keccak chi": "`f(block, a, b, c)` gives a ^ (~b & c)",
    "carry-less product": "A subclass of `LimbProduct`",
}


def check_providers(extension: Extension) -> None:
    for _, provider in offers_of(extension):
        with blame(f"extension {extension.name}", provider.location):
            for name in provider.names:
                _check(name, provider)


def _check(name: str, provider: Provider) -> None:
    if name not in CONTRACTS:
        if re.sub(r"(?<=mod )\d+$", "Q", name) not in STEPS:
            raise unknown("library primitive", name, [*CONTRACTS, *STEPS])
        if not callable(provider.source):
            raise PqcoreError(f"{name!r} is a step of a generator, so give a function, not a file.")
    elif ring := CONTRACTS[name].ring:
        for verb, values in (("take", provider.takes), ("give", provider.gives)):
            if values and (values[0] > 0 or values[-1] < ring.q - 1):
                raise PqcoreError(
                    f"{name} must {verb} at least range({ring.q}), not only {values}."
                )


def role_limit(target: Target, record: Instruction) -> str | None:
    """Why the library uses an instruction seldom or never, although it has a role."""
    if not (role := record.role):
        return None
    name, moduli = record.mnemonic, [ring.q for ring in RINGS.values()]
    if role.q not in moduli:
        return (
            f"The role of {name} is mod {role.q}, and the library works only mod "
            f"{' and '.join(map(str, moduli))}. Correct its q, or use it through `ntt_kernels`."
        )
    if name not in target.usable:
        return f"library_avoids has {name}."
    roles = chosen_roles(target, role.q)
    if (winner := roles[role.operation]).record is not record:
        return (
            f"{winner.record.mnemonic} has the role of {name}, with a higher rank: {winner.rank}."
        )
    if isinstance(backend_for(target, role.q), ModularBackend):
        return None
    if ModularBackend.can_use(roles.keys()) and (other := chosen(target, arithmetic_mod(role.q))):
        return f"The arithmetic of {other.extension.name} outranks {name}, with rank {other.rank}."
    return (
        f"The library uses {name} only where the values already lie in its {role.takes}, since no "
        f"butterfly, nor all of add, sub and mul, has a role mod {role.q}. Widen its `takes`, or "
        "add those instructions."
    )
