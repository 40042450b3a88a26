"""A program, as read from an ELF file."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.constants import E_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from pqcore.errors import PqcoreError, TooLargeError
from pqcore.isa.marks import PUBLIC_RESULT
from pqcore.memory_map import MIB, Region, format_size
from pqcore.toolchain.inlining import InlinedCall, Inlining
from pqcore.toolchain.source_lines import SourcePlace, line_rows

MAX_FILE_SIZE = 256 * MIB
ELF_MAGIC = b"\x7fELF"


@dataclass(frozen=True)
class Image:
    name: str
    entry: int
    segments: tuple[tuple[int, bytes], ...]  # what to load, and where
    extent: Region  # all the memory that it names, zeroed variables included
    symbols: dict[str, int]
    functions: tuple[tuple[int, int, str], ...] = ()  # start, size (0 if unknown), name; sorted
    entries: tuple[tuple[int, str], ...] = ()  # those that can be called, and are no mere label
    file: bytes = b""
    zeroed: tuple[Region, ...] = ()  # its .bss, unless our runtime's start-up code clears that
    read_only: tuple[Region, ...] = ()  # its sections of code and constants
    is_compressed: bool = False  # as its header says
    public_results: frozenset[int] = frozenset()  # the instructions that are marked so

    @property
    def required_extensions(self) -> int:
        """As the pqextensions CSR has them."""
        return self.symbols.get("__pq_required_extensions", 0)

    @property
    def required_meanings(self) -> list[int]:
        """As the pqmeaning CSRs have them."""
        prefix = "__pq_required_meaning_"
        return [value for name, value in self.symbols.items() if name.startswith(prefix)]

    def check_fits(self, ram: Region, *, owner: str = "the") -> None:
        if self.extent.base not in ram or self.entry not in ram:
            address = self.entry if self.extent.base in ram else self.extent.base
            raise PqcoreError(
                f"{self.name} is linked at {address:#010x}, outside RAM. Link it at "
                f"{ram.base:#x}, as `pqcore compile` does."
            )
        if self.extent.end > ram.end:
            raise TooLargeError(
                f"{self.name} is too large: it needs {self.extent.end - ram.base:,} bytes, and "
                f"{owner} RAM has {ram.size:,}. Make it smaller, or raise ram_size."
            )
        if self.symbols.get("__stack_top", 0) > ram.end:
            raise PqcoreError(
                f"{self.name} has its stack beyond the end of {owner} RAM. Give its sources, or "
                f"compile it again with --set ram_size={format_size(ram.size)}."
            )

    def check_uncompressed(self) -> None:
        if self.is_compressed:
            raise PqcoreError(
                f"{self.name} is marked as having compressed (16-bit) instructions, which the core "
                "lacks. Build it and its libraries with -march=rv32im, without the c, and without "
                "`.option rvc`."
            )

    def load(self, ram: Region) -> bytearray:
        memory = bytearray(ram.size)
        for address, content in self.segments:
            memory[address - ram.base : address - ram.base + len(content)] = content
        return memory

    def function_at(self, address: int) -> str | None:
        """A label with no size counts too: assembly functions often give none."""
        before = self.functions[: bisect_right(self.functions, (address, 1 << 32))]
        inside = (name for start, size, name in reversed(before) if address < start + size)
        unsized = before[-1][2] if before and not before[-1][1] and address in self.extent else None
        return next(inside, unsized)

    def entry_before(self, address: int) -> tuple[int, str] | None:
        """The start and name of the function around an address, whatever labels lie between."""
        name = self.function_at(address)
        before = [each for each in self.entries if each[0] <= address]
        return (
            next((x for x in reversed(before) if x[1] == name), before[-1])
            if name and before
            else None
        )

    def source_line(self, address: int) -> str | None:
        """Such as "main.c:12", if the file has debugging information.

        For an intrinsic, it is the line that called it.
        """
        line = self.own_line(address)
        if line and line.startswith("pqcore_isa.h:") and (calls := self.inlined_calls(address)):
            return calls[-1].line
        return line

    def own_line(self, address: int) -> str | None:
        place = self.source_place(address)
        return place and f"{place.path.name}:{place.line}"

    def source_place(self, address: int) -> SourcePlace | None:
        index = bisect_right(self._lines, address, key=lambda row: row[0])
        return self._lines[index - 1][1] if index else None

    def inlined_calls(self, address: int) -> list[InlinedCall]:
        try:
            return self._inlining.calls_at(address)
        except (ELFError, DWARFError, LookupError):
            return []

    def names_known_at(self, address: int) -> set[str]:
        try:
            return self._inlining.names_at(address) | self.symbols.keys()
        except (ELFError, DWARFError, LookupError):
            return set()

    @cached_property
    def _inlining(self) -> Inlining:
        return Inlining(ELFFile(BytesIO(self.file)).get_dwarf_info())

    @cached_property
    def _lines(self) -> list[tuple[int, SourcePlace | None]]:
        elf = ELFFile(BytesIO(self.file)) if self.file else None
        if elf is None or not elf.has_dwarf_info():
            return []
        try:
            rows = list(line_rows(elf.get_dwarf_info()))
        except (ELFError, DWARFError, LookupError):
            return []  # the program still runs without its source lines
        return sorted(rows, key=lambda row: (row[0], row[1] is not None))


def read_within_limit(path: Path, name: str) -> bytes:
    if path.stat().st_size > MAX_FILE_SIZE:
        raise PqcoreError(f"{name} is too large: the limit is {MAX_FILE_SIZE // MIB} MiB.")
    return path.read_bytes()


def read_elf(path: Path, *, name: str | None = None) -> Image:
    file = read_within_limit(path, name := name or str(path))
    if not file.startswith(ELF_MAGIC):
        raise PqcoreError(f"{name} is not an ELF file. Make one with `pqcore compile`.")
    try:
        return _parse(name, file)
    except (ELFError, EOFError, LookupError, OverflowError, ValueError):
        raise PqcoreError(f"{name} is truncated or damaged. Build or copy it again.") from None


def _parse(name: str, file: bytes) -> Image:
    elf = ELFFile(BytesIO(file))
    cure = "Build it with -march=rv32im -mabi=ilp32, or with `pqcore compile`."
    if elf.elfclass != 32:
        raise PqcoreError(f"{name} is a 64-bit ELF file, and the core is 32-bit. {cure}")
    if elf["e_machine"] != "EM_RISCV" or not elf.little_endian:
        raise PqcoreError(f"{name} is not for little-endian RISC-V. {cure}")
    if elf["e_type"] == "ET_REL":
        raise PqcoreError(f"{name} is an object file, not a program. End its name in .o.")

    sections = [each for each in elf.iter_sections() if each["sh_flags"] & SH_FLAGS.SHF_ALLOC]
    segments, edges, zeroed = [], [], []
    for segment in elf.iter_segments("PT_LOAD"):
        content, start, size = segment.data(), segment["p_vaddr"], segment["p_memsz"]
        if len(content) < segment["p_filesz"]:
            raise EOFError
        # Linkers often put the ELF header in the first segment, below the first section.
        offsets = [
            each["sh_addr"] - start for each in sections if 0 <= each["sh_addr"] - start < size
        ]
        skip = min(offsets, default=size) if sections else 0
        if content[skip:]:
            segments.append((segment["p_paddr"] + skip, content[skip:]))
            edges += [segment["p_paddr"] + skip, segment["p_paddr"] + len(content)]
        if skip < size:
            edges += [start + skip, start + size]
        if (filled := max(skip, len(content))) < size:
            zeroed.append(Region(start + filled, size - filled))
    if not segments:
        raise PqcoreError(f"{name} has nothing to load. Link it as a program.")

    symbols, functions, entries, weak, public_results = {}, [], [], set(), set()
    for table in elf.iter_sections():
        for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
            section, value = symbol["st_shndx"], symbol["st_value"]
            if not symbol.name or symbol.name.startswith(("$", ".L")) or section == "SHN_UNDEF":
                continue
            if symbol.name.startswith(PUBLIC_RESULT):
                public_results.add(value)
                continue
            symbols[symbol.name] = value
            if symbol["st_info"]["bind"] == "STB_WEAK":
                weak.add(symbol.name)
            if (
                isinstance(section, int)
                and elf.get_section(section)["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
            ):
                functions.append((value, symbol["st_size"], symbol.name))
                if symbol["st_size"] or symbol["st_info"]["bind"] != "STB_LOCAL":
                    entries.append((value, symbol.name))
    # The runtime's _start is weak, so a strong one is the program's own.
    starts_in_runtime = "__pq_required_extensions" in symbols and "_start" in weak
    return Image(
        name=name,
        entry=elf["e_entry"],
        segments=tuple(segments),
        extent=Region(min(edges), max(edges) - min(edges)),
        symbols=symbols,
        functions=tuple(sorted(functions)),
        entries=tuple(sorted(entries)),
        file=file,
        zeroed=() if starts_in_runtime else tuple(zeroed),
        read_only=tuple(
            Region(each["sh_addr"], each["sh_size"])
            for each in sections
            if not each["sh_flags"] & SH_FLAGS.SHF_WRITE
        ),
        is_compressed=bool(elf["e_flags"] & E_FLAGS.EF_RISCV_RVC),
        public_results=frozenset(public_results),
    )
