"""Object files and libraries that a user built elsewhere."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import E_FLAGS
from elftools.elf.elffile import ELFFile

from pqcore.errors import PqcoreError
from pqcore.toolchain.elf import ELF_MAGIC, read_within_limit
from pqcore.toolchain.objects import names_in

_MAGIC, _THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"
_HEADER_BYTES, _NAME, _SIZE = 60, slice(0, 16), slice(48, 58)
_EXTENSIONS = {"i", "m", "zmmul", "zicsr", "zifencei", "zicntr", "zbkc"}
_CURE = "Build it with a RISC-V compiler and -march=rv32im -mabi=ilp32, or give its sources."


def read_object(path: Path) -> bytes:
    check_object(content := read_within_limit(path, str(path)), str(path))
    return content


def read_archive(path: Path) -> list[tuple[str, bytes]]:
    """The name and content of each member."""
    file = read_within_limit(path, str(path))
    if file.startswith(_THIN_MAGIC):
        raise PqcoreError(
            f"{path} is a thin archive, which only names its objects. Give those, or make it "
            "again without ar's T option."
        )
    if not file.startswith(_MAGIC):
        raise PqcoreError(f"{path} is not a library. Make it with `ar rcs`, or give its sources.")
    try:
        members = list(_members(file))
    except ValueError:
        raise PqcoreError(f"{path} is truncated or damaged. Build or copy it again.") from None
    for name, content in members:
        check_object(content, f"{name} in {path}")
    return members


def _members(file: bytes) -> Iterator[tuple[str, bytes]]:
    """GNU's ar keeps long names in a member called //, and BSD's before each member's content."""
    at, long_names = len(_MAGIC), b""
    while at < len(file):
        header, at = file[at : at + _HEADER_BYTES], at + _HEADER_BYTES
        name, size = header[_NAME].strip(), int(header[_SIZE])
        content, at = file[at : at + size], at + size + size % 2
        if len(content) != size:
            raise ValueError
        if name == b"//":
            long_names = content
        elif re.fullmatch(rb"/\d+", name):
            name = long_names[int(name[1:]) :].partition(b"\n")[0]
        elif name.startswith(b"#1/"):
            name, content = content[: int(name[3:])], content[int(name[3:]) :]
        if not name.startswith((b"/", b"__.SYMDEF")):  # the indexes
            yield name.rstrip(b"/\0").decode(errors="replace"), content


def check_object(file: bytes, name: str) -> None:
    """The linker would accept some of these, and the core would then trap or miscompute."""
    if not file.startswith(ELF_MAGIC):
        raise PqcoreError(f"{name} is not an ELF object file. {_CURE} Leave -flto out.")
    try:
        problem = _problem(ELFFile(BytesIO(file)))
        if not problem and "__gnu_lto_slim" in names_in(file).exported:
            problem = "was built with -flto, and holds no code"
    except (ELFError, LookupError, OverflowError, ValueError):
        raise PqcoreError(f"{name} is truncated or damaged. Build or copy it again.") from None
    if problem:
        raise PqcoreError(f"{name} {problem}. {_CURE}")


def _problem(elf: ELFFile) -> str | None:
    flags = elf["e_flags"]
    if elf["e_machine"] != "EM_RISCV" or not elf.little_endian:
        return f"is for {elf.get_machine_arch()}, not for little-endian RISC-V"
    if elf.elfclass != 32:
        return "is for 64-bit RISC-V, and the core is 32-bit"
    if elf["e_type"] != "ET_REL":
        return "is already linked"
    if flags & E_FLAGS.EF_RISCV_RVC:
        return "has compressed (16-bit) instructions, which the core lacks"
    if flags & E_FLAGS.EF_RISCV_FLOAT_ABI:
        return "passes values in floating-point registers, which the core lacks"
    if flags & E_FLAGS.EF_RISCV_RVE:
        return "is for RV32E, whose calling convention differs"
    attributes = elf.get_section_by_name(".riscv.attributes")
    if found := re.search(rb"rv32\w+", attributes.data() if attributes else b""):
        names = [re.sub(r"\d+p\d+$", "", each) for each in found[0][4:].decode().split("_")]
        if foreign := [each for each in names if each not in _EXTENSIONS and each[:1] != "x"]:
            return f"is built for the extension {foreign[0].upper()}, which the core lacks"
    return None
