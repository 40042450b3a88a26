"""What a core is made of: the frozen Config, the presets, and config files."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from itertools import combinations
from operator import or_
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pqcore import mldsa_forms
from pqcore.errors import PqcoreError, unknown
from pqcore.isa.extension import MAX_PIPELINED_LATENCY, Extension
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.isa.privileged import MEANING_CSRS, misa
from pqcore.isa.recipe import Recipe
from pqcore.isa.rv32i import RV32I
from pqcore.knobs import Knobs, as_knobs, with_knobs
from pqcore.loading import options as extension_options
from pqcore.loading.identity import Part
from pqcore.loading.listing import Entry, as_list, definitions, without_repeats
from pqcore.loading.meaning import meaning
from pqcore.loading.names import check_names
from pqcore.memory_map import (
    BANK_SIZE,
    RAM_BASE,
    SIMULATED_RAM_SIZE,
    Region,
    format_size,
    parse_ram_size,
)
from pqcore.primitives.catalogue import check_providers
from pqcore.timing import PAIRINGS, Timing, timing_of
from pqcore.toml_file import read_toml
from pqcore.units.butterfly import DEFAULT_LATENCY
from pqcore.units.check import check_unit
from pqcore.units.rv32m import RV32M

FORMAT = 1
DEFAULT_PRESET = "pqvalue"
PRESETS: dict[str, dict[str, Any]] = {
    "rv32im": {},
    "pqvalue1": {"extensions": ("pqvalue1",)},
    "pqvalue": {"extensions": ("pqvalue",)},
    "btf": {"extensions": ("btf",), "pairing": "loads+stores"},
    "horcrux": {"extensions": ("horcrux",)},
    "nttcop": {"extensions": ("nttcop",)},
    "small": {"extensions": ("pqvalue1", "keccak"), "options": {"keccak.slices": 8}},
    "mid": {"extensions": ("pqvalue", "keccak", "lattice"), "options": {"keccak.slices": 8}},
    "max": {"extensions": ("pqvalue", "keccak", "lattice", "clmul", "hqc"), "pairing": "general"},
}
FLIP_FLOPS = "flip-flops"
REGISTER_FILES = ("ram", FLIP_FLOPS)
TRIMS = {
    "counters": "the counters cannot be written, and their upper halves read zero",
    "mtval": "mtval reads zero",
    "timer": "there is no CLINT, so no timer or software interrupt",
}


@dataclass(frozen=True, kw_only=True)
class Config:
    """A core: RV32IM and these extensions. Make one with `preset` or `load`."""

    name: str = "custom"
    extensions: Sequence[Entry] = ()  # built-in names, files, folders and records
    butterfly_latency: int = DEFAULT_LATENCY
    ram_size: int | None = None  # None: 4 MiB in simulation, and a board's own size on a board
    single_port_ram: bool = False  # the UP5K's: a bank for code and a bank for data
    trim: Sequence[str] = ()  # what is left out to save area: keys of TRIMS
    pairing: str = "none"  # which instructions issue two at a time: a key of PAIRINGS
    model: Mapping[str, Any] | Knobs = ()  # timing rules that only the model engine has
    options: Mapping[str, Any] | Knobs = ()  # of the extensions, as EXTENSION.OPTION
    library_avoids: Sequence[str] = ()  # instructions that the library does without
    mldsa_form: str = "auto"  # "fast", "small", or for each parameter set by the RAM's size
    register_file: str = "ram"  # what it is made of: "ram" suits an FPGA, and "flip-flops" a chip

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or not self.name.isprintable():
            raise PqcoreError(f"name must be a line of text, not {self.name!r}.")
        latency = self.butterfly_latency
        if type(latency) is not int or not 1 <= latency <= MAX_PIPELINED_LATENCY:
            raise PqcoreError(
                f"butterfly_latency must be a whole number from 1 to {MAX_PIPELINED_LATENCY}, "
                f"not {latency!r}."
            )
        object.__setattr__(self, "extensions", without_repeats(as_list(self.extensions)))
        recipes = [each for each in self._definitions if isinstance(each, Recipe)]
        given = dict(as_knobs(self.options))
        object.__setattr__(self, "options", extension_options.checked(given, recipes))
        if self.ram_size is not None:
            object.__setattr__(self, "ram_size", parse_ram_size(self.ram_size))
        if type(self.single_port_ram) is not bool:
            raise PqcoreError(
                f"single_port_ram must be true or false, not {self.single_port_ram!r}."
            )
        if self.single_port_ram and self.ram.size != 2 * BANK_SIZE:
            raise PqcoreError(
                f"single-port RAM is {format_size(2 * BANK_SIZE)}. Leave ram_size out."
            )
        object.__setattr__(self, "trim", _names("trim", self.trim, TRIMS))
        if (pairing := str(self.pairing).lower().replace(" ", "")) not in PAIRINGS:
            raise unknown("pairing", self.pairing, PAIRINGS)
        object.__setattr__(self, "pairing", pairing)
        if self.single_port_ram and (self.paired or self.has_coprocessor):
            feature = "paired issue" if self.paired else "a coprocessor"
            raise PqcoreError(
                f"{self.name} does not fit a UP5K: {feature} needs more LUTs than it has, and more "
                "ports than its single-port RAM. The preset small would fit: use --config small."
            )
        for first, second in combinations(self.instructions, 2):
            if first.overlaps(second) or first.c_name == second.c_name:
                shared = "encoding" if first.overlaps(second) else "mnemonic"
                raise PqcoreError(
                    f"{self._describe(first)} and {self._describe(second)} have the same "
                    f"{shared}. Change one of them, or leave one extension out."
                )
        if len(self.outside) > len(MEANING_CSRS):
            raise PqcoreError(
                f"a core has at most {len(MEANING_CSRS)} extensions of your own, and this has "
                f"{len(self.outside)}. Put several instructions in one extension."
            )
        for extension in self.outside:
            check_names(extension)
            check_unit(extension)
            check_providers(extension)
        added = [record.mnemonic for each in self.added for record in each.instructions]
        avoided = _names("added instruction", self.library_avoids, added)
        object.__setattr__(self, "library_avoids", avoided)
        if (form := str(self.mldsa_form).lower()) not in mldsa_forms.CHOICES:
            raise unknown("mldsa_form", self.mldsa_form, mldsa_forms.CHOICES)
        object.__setattr__(self, "mldsa_form", form)
        if (made_of := str(self.register_file).lower()) not in REGISTER_FILES:
            raise unknown("register_file", self.register_file, REGISTER_FILES)
        object.__setattr__(self, "register_file", made_of)
        object.__setattr__(self, "model", as_knobs(self.model))
        _ = self.timing  # checks the knobs

    @classmethod
    def preset(cls, name: str, /, **settings: Any) -> Self:
        """A preset, changed as by `with_settings`."""
        key = str(name).lower()
        if key not in PRESETS:
            raise unknown("preset", name, PRESETS)
        return cls(name=key, **PRESETS[key]).with_settings(**settings)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """The config in a TOML file."""
        settings = read_toml(Path(path), "config", FORMAT)
        try:
            settings["extensions"] = as_list(settings.get("extensions", ()), Path(path).parent)
            base = cls.preset(settings.pop("base", DEFAULT_PRESET))
            return base.with_settings(**{"name": Path(path).stem} | settings)
        except PqcoreError as error:
            raise PqcoreError(f"{path}: {error}") from None

    def with_settings(self, /, **settings: Any) -> Self:
        """A copy with these keys changed. `extensions` and `model` add to what is there.

        An extension's options are set as `name={"option": 8}`, or by their dotted names.
        """
        keys = [field.name for field in fields(self)]
        if not isinstance(settings.get("options", ()), Mapping | tuple):
            raise PqcoreError("set an extension's option by its name, as in keccak.slices = 8.")
        options = dict(as_knobs(self.options) + as_knobs(settings.get("options", ())))
        for key in [key for key in settings if key not in keys]:
            if "." not in key and not isinstance(settings[key], Mapping):
                raise unknown("config key", key, [each for each in keys if each != "options"])
            options |= as_knobs({key: settings.pop(key)})
        settings["options"] = options
        settings["extensions"] = (*self.extensions, *as_list(settings.get("extensions", ())))
        settings["model"] = dict(as_knobs(self.model) + as_knobs(settings.get("model", ())))
        return replace(self, **settings)

    def require_rtl(self) -> None:
        if knobs := [f"model.{name}" for name, _ in as_knobs(self.model)]:
            raise PqcoreError(
                f"{self.name} sets {' and '.join(knobs)}, which only the timing model has, so "
                "there is no RTL for it. Leave that out, or simulate with --engine model."
            )

    def __getstate__(self) -> dict[str, Any]:
        # The derived records hold functions, which cannot be sent to another process.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _definitions(self) -> dict[Extension | Recipe, bool]:
        """Each with whether it is from outside pqcore."""
        return {
            each: not isinstance(entry, str)
            for entry in self.extensions
            for each in definitions(entry)
        }

    @cached_property
    def parts(self) -> list[Part]:
        options, latency = as_knobs(self.options), self.butterfly_latency
        return [
            Part(each, extension_options.values_for(each, options, latency), is_outside)
            for each, is_outside in self._definitions.items()
        ]

    @cached_property
    def added(self) -> tuple[Extension, ...]:
        """The records of `extensions`."""
        return tuple(each for part in self.parts for each in part.records)

    @cached_property
    def outside(self) -> tuple[Extension, ...]:
        """Those that are not built in."""
        return tuple(each for part in self.parts if part.is_outside for each in part.records)

    @cached_property
    def usable(self) -> dict[str, Instruction]:
        """The instructions that the library may use."""
        return {x.mnemonic: x for x in self.instructions if x.mnemonic not in self.library_avoids}

    @property
    def all_extensions(self) -> tuple[Extension, ...]:
        """Those that have a unit."""
        return (*RV32M, *(each for each in self.added if each.unit))

    @cached_property
    def instructions(self) -> tuple[Instruction, ...]:
        return (*RV32I.values(), *(i for each in self.all_extensions for i in each.instructions))

    @cached_property
    def owners(self) -> dict[str, Extension]:
        """The extension of each mnemonic that is not RV32I's."""
        return {i.mnemonic: each for each in self.all_extensions for i in each.instructions}

    @cached_property
    def timing(self) -> Timing:
        ports = {"read_ports": self.read_ports, "write_ports": self.write_ports}
        return with_knobs(
            timing_of(self.all_extensions, self.pairing, **ports), as_knobs(self.model)
        )

    @property
    def latencies(self) -> dict[str, int]:
        return self.timing.latencies

    @property
    def paired(self) -> bool:
        return self.pairing != "none"

    @property
    def issue_width(self) -> int:
        """How many instructions can issue in a cycle."""
        return 2 if self.paired else 1

    @property
    def has_coprocessor(self) -> bool:
        return any(extension.is_coprocessor for extension in self.added)

    @property
    def read_ports(self) -> int:
        """One each for rs1 and rs2, and a third if any instruction reads rd or rs3.

        With paired issue, the side pipe has two more, and a write port of its own.
        """
        last = max(READ_PORT[field] for each in self.instructions for field in each.reads)
        return last + 1 + 2 * self.paired

    @property
    def write_ports(self) -> int:
        return max(len(instruction.writes) for instruction in self.instructions) + self.paired

    @property
    def ram(self) -> Region:
        default = 2 * BANK_SIZE if self.single_port_ram else SIMULATED_RAM_SIZE
        return Region(RAM_BASE, self.ram_size or default)

    @property
    def code(self) -> Region:
        """The part of RAM that instructions can be fetched from."""
        return Region(RAM_BASE, BANK_SIZE) if self.single_port_ram else self.ram

    @property
    def chosen_mldsa_forms(self) -> dict[str, str]:
        """For each of ML-DSA's parameter sets, such as "65", either "fast" or "small"."""
        return mldsa_forms.forms(
            self.mldsa_form, ram_size=self.ram.size, single_port_ram=self.single_port_ram
        )

    @property
    def extension_id(self) -> int:
        """What the pqextensions CSR reads."""
        return reduce(or_, (part.id_bits for part in self.parts), 0)

    @property
    def meanings(self) -> tuple[int, ...]:
        """What the pqmeaning CSRs read."""
        own = (each for part in self.parts if not part.built_in for each in part.records)
        return tuple(meaning(each) for each in own if each.unit)

    @property
    def misa(self) -> int:
        standard = (
            part.built_in and part.built_in.is_standard for part in self.parts if part.id_bits
        )
        return misa("IM" if all(standard) else "IMX")

    def settings(self) -> dict[str, Any]:
        """The keys of a config file that gives this config."""
        names = [str(x) if isinstance(x, str | Path) else x.name for x in self.extensions]
        return {
            "format": FORMAT,
            "name": self.name,
            "base": "rv32im",
            "extensions": names,
            "butterfly_latency": self.butterfly_latency,
            **({"ram_size": format_size(self.ram_size)} if self.ram_size else {}),
            **({"single_port_ram": True} if self.single_port_ram else {}),
            **({"trim": list(self.trim)} if self.trim else {}),
            **({"pairing": self.pairing} if self.paired else {}),
            **({"library_avoids": list(self.library_avoids)} if self.library_avoids else {}),
            **({"mldsa_form": self.mldsa_form} if self.mldsa_form != "auto" else {}),
            **({"register_file": self.register_file} if self.register_file != "ram" else {}),
            **dict(as_knobs(self.options)),
            **({"model": dict(as_knobs(self.model))} if self.model else {}),
        }

    def to_toml(self) -> str:
        # JSON's numbers, strings and lists are TOML's too.
        settings = self.settings()
        knobs = {f'model."{name}"': value for name, value in settings.pop("model", {}).items()}
        pairs = (settings | knobs).items()
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in pairs)

    def _describe(self, instruction: Instruction) -> str:
        owners = (e.name for e in self.added if any(i is instruction for i in e.instructions))
        is_outside = any(i is instruction for e in self.outside for i in e.instructions)
        place = f", {instruction.location}" if is_outside and instruction.location else ""
        return f"{instruction.mnemonic} (of {next(owners, 'RV32IM')}{place})"


def _names(kind: str, given: object, known: Iterable[str]) -> tuple[str, ...]:
    names = {str(each).lower() for each in (given if isinstance(given, list | tuple) else [given])}
    if wrong := sorted(names.difference(known)):
        raise unknown(kind, wrong[0], known)
    return tuple(sorted(names))


def with_keys(
    config: Config, changes: Iterable[tuple[str, object]], *, among_others: bool = False
) -> Config:
    """With keys as the command line has them, where a knob or an option has a dotted name.

    `among_others` leaves out the options of extensions that this config lacks.
    """
    knobs, options = {}, {}
    for key, value in changes:
        table, _, knob = key.partition(".")
        if table == "model" and knob:
            knobs[knob] = value
        elif knob:
            options[key] = value
        else:
            config = config.with_settings(**{key: value})
    if among_others:
        names = {part.definition.name.lower() for part in config.parts}
        options = {key: x for key, x in options.items() if key.partition(".")[0] in names}
    return config.with_settings(model=knobs, options=options)  # last, since they name extensions


def lacks_option(config: Config, key: str) -> bool:
    """Whether `key` names an extension's option, and is not set in this config."""
    return "." in key and not key.startswith("model.") and key not in dict(config.options)


def check_distinct_names(configs: Sequence[Config]) -> None:
    for first, second in combinations(configs, 2):
        if first.name == second.name:
            raise PqcoreError(
                f"two configs are named {first.name}, so their rows would look alike. Give one a "
                'name of its own in its file, as in name = "other".'
            )


def preset_like(config: Config) -> str | None:
    """The preset that has the same extensions and pairing."""
    alike = (each for each in map(Config.preset, PRESETS) if each.pairing == config.pairing)
    return next((each.name for each in alike if each.extension_id == config.extension_id), None)
