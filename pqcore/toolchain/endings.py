"""Finds assembly functions that run off their end, for want of `ret`."""

from io import BytesIO
from itertools import pairwise
from pathlib import Path
from struct import iter_unpack

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from pqcore.isa.fields import REGISTER_FIELDS
from pqcore.isa.rv32i import RV32I
from pqcore.toolchain.progress import log

_NOP = RV32I["addi"].match  # which pads for alignment
_NEVER_RETURN = {"exit", "_exit", "abort", "longjmp", "pq_fatal"}


def check_endings(object_file: Path, source: Path) -> bytes:
    """Warns of a function that runs into the next. For one that runs out of the file, it gives
    assembly that puts an illegal word there, since any code at all might follow."""
    elf, guards = ELFFile(BytesIO(object_file.read_bytes())), []
    for number, section in enumerate(elf.iter_sections()):
        if not section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR or section.data_size % 4:
            continue
        code = _Code(elf, number)
        for (start, name), (end, following) in pairwise(code.entries):
            if code.goes_on(start, end) and not code.is_data(start):
                log.warning(
                    "warning: %s: %s runs off its end into %s. It needs a `ret`, or if that is "
                    "meant, a `j %s`.",
                    *(source, name, following, following),
                )
        if code.goes_on(0, section.data_size) and section.name != ".text.init":
            guards.append(f'\n.section "{section.name}"\n.word 0')
    return "".join(guards).encode()


class _Code:
    """One section. Places in it are in bytes."""

    def __init__(self, elf: ELFFile, number: int) -> None:
        self._words = [word for (word,) in iter_unpack("<I", elf.get_section(number).data())]
        tables = (each for each in elf.iter_sections() if isinstance(each, SymbolTableSection))
        symbols = [each for table in tables for each in table.iter_symbols()]
        own = [each for each in symbols if each["st_shndx"] == number]
        exported = (each for each in own if each["st_info"]["bind"] != "STB_LOCAL")
        self.entries = sorted((each["st_value"], each.name) for each in exported)
        # Assemblers mark where data and code begin with $d and $x.
        self._marks = sorted((x["st_value"], x.name[:2]) for x in own if x.name.startswith("$"))
        self._last_calls = {
            each["r_offset"]
            for table in elf.iter_sections()
            if isinstance(table, RelocationSection) and table["sh_info"] == number
            for each in table.iter_relocations()
            if symbols[each["r_info_sym"]].name in _NEVER_RETURN
        }

    def is_data(self, place: int) -> bool:
        return [mark for start, mark in self._marks if start <= place][-1:] == ["$d"]

    def goes_on(self, start: int, end: int) -> bool:
        """Whether the last instruction lets the core pass."""
        places = (at for at in reversed(range(start, end, 4)) if self._words[at // 4] != _NOP)
        if (place := next(places, None)) is None:
            return False
        last = self._words[place // 4]
        if _is(last, "jal", "jalr"):
            is_call = REGISTER_FIELDS["rd"].extract(last) != 0
            return is_call and not {place, place - 4} & self._last_calls
        return last & 3 == 3 and not _is(last, "mret", "ebreak")


def _is(word: int, *mnemonics: str) -> bool:
    return any(RV32I[each].pattern.fits(word) for each in mnemonics)
