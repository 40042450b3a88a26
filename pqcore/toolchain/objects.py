"""The symbols and instructions of object files, before they are linked."""

import re
from collections.abc import Iterable
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from struct import iter_unpack
from typing import NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_ST_INFO_BIND
from elftools.elf.sections import SymbolTableSection

from pqcore.isa.instruction import Instruction

_NOT_TEXT = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f\ufffd]")
_ST_INFO_OFFSET = 12  # in an Elf32_Sym


class Names(NamedTuple):
    exported: frozenset[str]  # what an object defines for others to link to
    imported: frozenset[str]  # what it needs others to define
    has_thread_locals: bool


def exported_names(path: Path) -> frozenset[str]:
    return names_in(path.read_bytes()).exported


def imported_names(path: Path) -> frozenset[str]:
    return names_in(path.read_bytes()).imported


def has_thread_locals(path: Path) -> bool:
    return names_in(path.read_bytes()).has_thread_locals


@lru_cache(maxsize=4096)
def names_in(file: bytes) -> Names:
    sections = list(ELFFile(BytesIO(file)).iter_sections())
    symbols = [
        table.get_symbol(index)
        for table in sections
        if isinstance(table, SymbolTableSection)
        for index in range(table["sh_info"], table.num_symbols())  # the local ones come first
    ]
    undefined = [each for each in symbols if each["st_shndx"] == "SHN_UNDEF"]
    return Names(
        frozenset(each.name for each in symbols) - {each.name for each in undefined},
        frozenset(each.name for each in undefined if each["st_info"]["bind"] != "STB_WEAK"),
        any(each["sh_flags"] & SH_FLAGS.SHF_TLS for each in sections),
    )


def has_section(path: Path, opening: str) -> bool:
    sections = ELFFile(BytesIO(path.read_bytes())).iter_sections()
    return any(each.name.startswith(opening) for each in sections)


def string_literals(path: Path) -> bytes:
    """Whatever in its data looks like a C string."""
    sections = ELFFile(BytesIO(path.read_bytes())).iter_sections("SHT_PROGBITS")
    kinds = SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_EXECINSTR
    data = (each.data() for each in sections if each["sh_flags"] & kinds == SH_FLAGS.SHF_ALLOC)
    pieces = b"\0".join(data).split(b"\0")
    return b"\0".join(each for each in pieces if b"%" in each and _is_text(each))


def _is_text(content: bytes) -> bool:
    return not _NOT_TEXT.search(content.decode(errors="replace"))


def instructions_in(file: bytes, records: Iterable[Instruction]) -> set[Instruction]:
    """Those of `records` that the code of an object or a program holds."""
    words = {
        word
        for section in ELFFile(BytesIO(file)).iter_sections()
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
        for (word,) in iter_unpack("<I", section.data()[: section.data_size & ~3])
    }
    return {each for each in records if any(word & each.mask == each.match for word in words)}


def weaken(path: Path) -> None:
    """Makes an object's definitions weak, so that a program's own of the same name win."""
    file = bytearray(path.read_bytes())
    for table in ELFFile(BytesIO(file)).iter_sections():
        for index, symbol in enumerate(
            table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
        ):
            if symbol["st_info"]["bind"] == "STB_GLOBAL" and isinstance(symbol["st_shndx"], int):
                info = table["sh_offset"] + index * table["sh_entsize"] + _ST_INFO_OFFSET
                file[info] = ENUM_ST_INFO_BIND["STB_WEAK"] << 4 | file[info] & 0xF
    path.write_bytes(file)
