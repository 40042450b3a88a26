"""Finds assembly functions that run off their end, for want of `ret`."""

from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from struct import iter_unpack

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from pqcore.isa.fields import REGISTER_FIELDS
from pqcore.isa.rv32i import RV32I
from pqcore.toolchain.progress import log

_NOP = RV32I["addi"].match  # which pads for alignment


def check_endings(object_file: Path, source: Path) -> bytes:
    """Warns of a function that runs into the next. For one that runs out of the file, it gives
    assembly that puts an illegal word there, since any code at all might follow."""
    guards = []
    for section, words, entries in _code(ELFFile(BytesIO(object_file.read_bytes()))):
        for (start, name), (end, following) in pairwise(entries):
            if _goes_on(words[start:end], calls_return=False):
                log.warning(
                    "warning: %s: %s runs off its end into %s. It needs a `ret`, or if that is "
                    "meant, a `j %s`.",
                    *(source, name, following, following),
                )
        if _goes_on(words, calls_return=True) and section != ".text.init":
            guards.append(f'\n.section "{section}"\n.word 0')
    return "".join(guards).encode()


def _code(elf: ELFFile) -> Iterator[tuple[str, list[int], list[tuple[int, str]]]]:
    """Each section's name and words, and its global functions by the number of their first word."""
    tables = [each for each in elf.iter_sections() if isinstance(each, SymbolTableSection)]
    symbols = [x for each in tables for x in each.iter_symbols()]
    exported = [each for each in symbols if each["st_info"]["bind"] != "STB_LOCAL"]
    for number, section in enumerate(elf.iter_sections()):
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR and not section.data_size % 4:
            entries = [(x["st_value"] // 4, x.name) for x in exported if x["st_shndx"] == number]
            words = [word for (word,) in iter_unpack("<I", section.data())]
            yield section.name, words, sorted(entries)


def _goes_on(words: list[int], *, calls_return: bool) -> bool:
    """Whether the last instruction lets the core pass. A word that is no instruction is data."""
    last = next((word for word in reversed(words) if word != _NOP), None)
    if last is None:
        return False
    if RV32I["jal"].pattern.fits(last) or RV32I["jalr"].pattern.fits(last):
        return calls_return and REGISTER_FIELDS["rd"].extract(last) != 0
    return last & 3 == 3 and not any(RV32I[each].pattern.fits(last) for each in ("mret", "ebreak"))
