"""The interfaces that a coprocessor can have, and which instructions each can carry."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from amaranth.lib import wiring

from pqcore.config import PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.hosted.cvxif import CvXif
from pqcore.hosted.pcpi import HOST_INSTRUCTIONS, Pcpi
from pqcore.hosted.service import service
from pqcore.isa.extension import Extension
from pqcore.isa.fields import Pattern
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.pipeline.stages import Repertoire

ID_WIDTHS = range(3, 33)  # X_ID_WIDTH, as the specification allows it
DEFAULT_ID_WIDTH = 4

_MULTIPLY_ADD = (0x43, 0x47, 0x4B, 0x4F)  # at these opcodes, every host's third source is rs3


@dataclass(frozen=True, kw_only=True)
class Interface:
    title: str
    make: Callable[..., wiring.Component]
    has_ids: bool
    third_sources: tuple[str, ...]  # the fields that can name a third source
    hooks: str | None = None  # of firmware/hosts, if its usual host has no mstatus
    adapter: str | None = None  # of the same folder, if its usual host needs one
    taken: Mapping[str, Pattern] = field(default_factory=dict)  # the host's own instructions


INTERFACES = {
    "cvxif": Interface(
        title="CV-X-IF 1.0",
        make=partial(CvXif, is_ratified=True),
        has_ids=True,
        third_sources=("rs3", "rd"),
    ),
    "cvxif-0.2": Interface(
        title="CV-X-IF 0.2",
        make=partial(CvXif, is_ratified=False),
        has_ids=True,
        third_sources=("rs3",),
        adapter="pqcore_cv32e40x.sv",
    ),
    "pcpi": Interface(
        title="PCPI",
        make=Pcpi,
        has_ids=False,
        third_sources=(),
        hooks="picorv32_hooks.h",
        taken=HOST_INSTRUCTIONS,
    ),
}


def third_sources(config: Config) -> list[str]:
    """The fields from which its instructions take a third operand, where hosts differ in that."""
    records = (x for each in _with_units(config) for x in each.instructions)
    reads = (name for each in records if each.opcode not in _MULTIPLY_ADD for name in each.reads)
    return sorted({name for name in reads if READ_PORT[name] == 2})


def repertoire(config: Config) -> Repertoire:
    """The added instructions, and then the coprocessor's own."""
    extensions = [*_with_units(config), service(config, operands=3 if third_sources(config) else 2)]
    return Repertoire([x for each in extensions for x in each.instructions], extensions)


def coprocessor(
    config: Config, interface: Interface, *, id_width: int = DEFAULT_ID_WIDTH
) -> wiring.Component:
    check_carried(config, interface)
    options = {"id_width": id_width} if interface.has_ids else {}
    return interface.make(repertoire(config), **options)


def check_carried(config: Config, interface: Interface) -> None:
    config.require_rtl()
    if problem := _problem(config, interface):
        presets = [name for name in PRESETS if not _problem(Config.preset(name), interface)]
        raise PqcoreError(f"{problem} These presets would work: {', '.join(presets)}.")


def _with_units(config: Config) -> list[Extension]:
    return [each for each in config.added if each.unit]


def _problem(config: Config, interface: Interface) -> str | None:
    if not _with_units(config):
        return f"{config.name} adds no instruction to RV32IM, so there is nothing to export."
    own = repertoire(config).extensions[-1].instructions
    taken = {**interface.taken, **{each.mnemonic: each.pattern for each in own}}
    by_reason: dict[str, list[str]] = {}
    for extension in _with_units(config):
        for record in extension.instructions:
            if reason := next(_obstacles(record, extension, interface, taken), None):
                by_reason.setdefault(reason, []).append(record.mnemonic)
    if by_reason:
        listed = "; ".join(f"{', '.join(names)} ({why})" for why, names in by_reason.items())
        return f"{interface.title} cannot carry these instructions of {config.name}: {listed}."
    if len(third_sources(config)) > 1:
        return (
            f"some instructions of {config.name} read rs3 and others read rd, but a host takes "
            "the third source from only one of those fields."
        )
    return None


def _obstacles(
    record: Instruction, extension: Extension, interface: Interface, taken: Mapping[str, Pattern]
) -> Iterator[str]:
    if extension.is_coprocessor:
        yield "a unit with a memory port"
    if len(record.writes) > 1:
        yield "two results"
    for name in record.writes:
        if name != "rd":
            yield f"a result in {name}, not rd"
    for name in record.reads:
        if READ_PORT[name] == 2 and name not in interface.third_sources:
            has_too_many = len(record.reads) == 3 and not interface.third_sources
            yield "three sources" if has_too_many else f"{name} as a source"
    if "rd" in record.reads and record.opcode in _MULTIPLY_ADD:
        yield "rd as a source, at an opcode where the host gives rs3"
    for name, pattern in taken.items():
        if pattern.overlaps(record.pattern):
            yield f"the same encoding as {name}"
