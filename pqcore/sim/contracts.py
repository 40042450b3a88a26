"""Tests providers against their contracts on the model, before a program may rely on them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from pqcore import resources
from pqcore.config import Config
from pqcore.errors import CallerError, PqcoreError
from pqcore.primitives.cases import breach
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.primitives.choice import chosen, overlooked, passed_over
from pqcore.primitives.contract import Contract
from pqcore.primitives.ranges import library_backend
from pqcore.sim.call import Argument, call
from pqcore.sim.model import ModelEngine
from pqcore.sim.usage import why_unused
from pqcore.toolchain.cache import cached, source_digest
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import Files, build_program
from pqcore.toolchain.flags import NO_FLAGS
from pqcore.toolchain.library import Library, private_folders, refusal
from pqcore.toolchain.objects import exported_names, instructions_in
from pqcore.toolchain.progress import log

CALLERS = resources.FIRMWARE / "contracts"


def checked_program(
    files: Files,
    config: Config,
    compiler: Compiler,
    *,
    callee: str | None = None,
    options: Sequence[str] = (),
) -> Image:
    """As `build_program`. It tests each primitive that an outside extension had a hand in."""
    image = build_program(files, config, compiler, callee=callee, options=options)
    check_outside(config, compiler, among=_linked(image))
    return image


def check_outside(config: Config, compiler: Compiler, among: Collection[str] = CONTRACTS) -> int:
    """Returns how many primitives have passed. One is tested again only when it changes."""
    if not config.outside or not among:
        return 0
    _note_passed_over(config, among)
    library = Library(config, compiler)
    records = [each for extension in config.outside for each in extension.instructions]
    own = set[str]().union(*map(exported_names, library.folder.glob("*.o")))
    can_help = any(each.role for each in records) or any(x.provides for x in config.outside)
    passed = 0
    for name in among:
        contract, offer = CONTRACTS[name], chosen(config, name)
        code = b""
        if not own.intersection(contract.functions):
            is_outside = offer and offer.extension in config.outside
            if not is_outside and not (can_help and library.files[name].is_generated):
                continue
            code = library.build([name])[0].read_bytes()
            if not is_outside and not instructions_in(code, records):
                continue
        ranges = contract.ring and library_backend(config, contract.ring).ranges
        key = [name, code, library.folder.name, repr((ranges, config.meanings))]
        key.append(source_digest("primitives"))
        cached("contract", key, lambda _, each=contract: check_contract(each, config, compiler))
        passed += 1
    return passed


def check_contract(contract: Contract, config: Config, compiler: Compiler) -> None:
    log.info("Testing %s against its contract", contract.name)
    roomy = replace(config, ram_size=None, single_port_ram=False)
    function = contract.caller or contract.name
    files = [] if function in CONTRACTS else [CALLERS / f"{function}.c"]
    options = [f"-I{folder}" for folder in private_folders()]
    image = build_program(
        files, roomy, compiler.with_flags(NO_FLAGS), callee=function, options=options
    )

    def run(arguments: Sequence[Argument]) -> int:
        engine = ModelEngine(roomy)
        return call(engine, image, function, arguments, max_cycles=contract.max_cycles).value

    try:
        problem = breach(contract, config, run)
    except PqcoreError as error:
        problem = error.problem if isinstance(error, CallerError) else str(error).rstrip(".")
    if not problem:
        return
    problem = (
        f"breaks the contract of {contract.name}: {problem}. docs/primitives.md has it: "
        f"{contract.summary}. `pqcore config` shows this core's ranges."
    )
    if offer := chosen(config, contract.name):
        raise refusal(offer, f"{problem} Correct it, or do not provide that primitive.")
    places = ", ".join(dict.fromkeys(each.location for each in config.outside)) or "pqcore"
    raise PqcoreError(f"{places}: the code that this gives {problem} Check its sources and roles.")


def note_unused(image: Image, config: Config) -> None:
    """A program that calls the library may well be meant to gain from an outside instruction."""
    if config.outside and _linked(image):
        records = (each for extension in config.outside for each in extension.instructions)
        used = [record.mnemonic for record in instructions_in(image.file, records)]
        if missed := overlooked(config, used):
            reason = why_unused(config, [x for x in config.instructions if x.mnemonic in missed])
            _warn_once(
                f"neither this program nor its part of the library uses {', '.join(missed)}. "
                f"{reason} `pqcore config` shows the library's choices."
            )


def _note_passed_over(config: Config, among: Collection[str]) -> None:
    for offer, name, reason in passed_over(config):
        is_step = name not in CONTRACTS
        was_asked = any(each in config.library_avoids for each in offer.provider.needs)
        if (name in among or is_step) and not was_asked:
            _warn_once(f"{offer} does not provide {name} on {config.name}: {reason}")


@cache
def _warn_once(message: str) -> None:
    log.warning("warning: %s", message)


def _linked(image: Image) -> list[str]:
    return [name for name, each in CONTRACTS.items() if image.symbols.keys() & each.functions]
