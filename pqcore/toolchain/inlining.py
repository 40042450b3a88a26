"""Where inlined code was called from, which a line table does not say."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.die import DIE
from elftools.dwarf.dwarfinfo import DWARFInfo
from elftools.dwarf.ranges import BaseAddressEntry

from pqcore.toolchain.source_lines import source_paths


class InlinedCall(NamedTuple):
    function: str
    line: str  # of the call, such as "main.c:12"


class Inlining:
    """It reads a source file's debugging information only when an address in it is asked for."""

    def __init__(self, dwarf: DWARFInfo) -> None:
        self._units = [(list(_addresses(x.get_top_DIE(), x)), x) for x in dwarf.iter_CUs()]
        self._calls_in = cache(lambda unit: list(_calls(unit)))
        self._names_in = cache(lambda unit: set(map(_name, unit.iter_DIEs())))

    def calls_at(self, address: int) -> list[InlinedCall]:
        """An inner call follows its outer one."""
        units = self._units_at(address)
        return [call for unit in units for each, call in self._calls_in(unit) if address in each]

    def names_at(self, address: int) -> set[str]:
        """Of the variables, functions and types in the source file that has this address."""
        return set[str]().union(*map(self._names_in, self._units_at(address)))

    def _units_at(self, address: int) -> Iterator[CompileUnit]:
        return (unit for extents, unit in self._units if any(address in x for x in extents))


def _calls(unit: CompileUnit) -> Iterator[tuple[range, InlinedCall]]:
    if (program := unit.dwarfinfo.line_program_for_CU(unit)) is None:
        return
    paths = source_paths(unit, program)
    for entry in unit.iter_DIEs():
        if entry.tag == "DW_TAG_inlined_subroutine":
            file, line = (entry.attributes[f"DW_AT_call_{x}"].value for x in ("file", "line"))
            call = InlinedCall(_name(entry), f"{paths[file].name}:{line}")
            yield from ((each, call) for each in _addresses(entry, unit))


def _name(entry: DIE) -> str:
    for link in ("DW_AT_abstract_origin", "DW_AT_specification"):
        if "DW_AT_name" not in entry.attributes and link in entry.attributes:
            return _name(entry.get_DIE_from_attribute(link))
    name = entry.attributes.get("DW_AT_name")
    return name.value.decode(errors="replace") if name else "?"


def _addresses(entry: DIE, unit: CompileUnit) -> Iterator[range]:
    attributes = entry.attributes
    if "DW_AT_high_pc" in attributes:
        low, high = attributes["DW_AT_low_pc"].value, attributes["DW_AT_high_pc"]
        is_length = high.form.startswith("DW_FORM_data")
        yield range(low, low + high.value if is_length else high.value)
    elif "DW_AT_ranges" in attributes and (lists := entry.dwarfinfo.range_lists()):
        base = unit.get_top_DIE().attributes["DW_AT_low_pc"].value
        for each in lists.get_range_list_at_offset(attributes["DW_AT_ranges"].value, unit):
            if isinstance(each, BaseAddressEntry):
                base = each.base_address
            else:
                origin = 0 if each.is_absolute else base
                yield range(origin + each.begin_offset, origin + each.end_offset)
