"""From a user's files to a program: with the runtime, the library and the generated headers."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, repeat
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore.config import Config
from pqcore.errors import PqcoreError, TooLargeError
from pqcore.memory_map import BANK_SIZE
from pqcore.toolchain import intrinsics, platform
from pqcore.toolchain.archives import check_object, read_archive, read_object
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.elf import ELF_MAGIC, Image, read_elf
from pqcore.toolchain.endings import check_endings
from pqcore.toolchain.headers import INCLUDE
from pqcore.toolchain.hints import explain
from pqcore.toolchain.languages import CXX_SUFFIXES, KINDS
from pqcore.toolchain.library import RUNTIME, Library
from pqcore.toolchain.linking import gather, link
from pqcore.toolchain.objects import names_in

Files = str | PathLike[str] | Sequence[str | PathLike[str]]

_CALLER = (RUNTIME / "start.S", RUNTIME / "call.S")  # in place of the runtime's own start


def as_paths(files: Files) -> list[Path]:
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    for path in paths:
        if not path.is_file():
            problem = "is not a file" if path.exists() else "does not exist"
            raise PqcoreError(f"{path} {problem}. Give {KINDS}, or one .elf file.")
    return paths


def is_elf(path: Path) -> bool:
    """Whether it is a whole program."""
    with path.open("rb") as file:
        looks_so = file.read(len(ELF_MAGIC)) == ELF_MAGIC and not _has_suffix(path, ".o")
    return looks_so or _has_suffix(path, ".elf")


def _has_suffix(path: Path, suffix: str) -> bool:
    return path.suffix.lower() == suffix


def build_program(
    files: Files,
    config: Config,
    compiler: Compiler,
    *,
    callee: str | None = None,
    options: Sequence[str] = (),
) -> Image:
    """Compiles sources, or reads one ELF file. With `callee`, that runs in place of main."""
    paths = as_paths(files)
    if elf := next(filter(is_elf, paths), None):
        if len(paths) > 1 or callee or compiler.flags:
            raise PqcoreError(
                f"{elf} is already linked. Give it alone to `run`, with no compiler flags, or "
                "give sources."
            )
        return _read_linked(elf)
    if not paths and not callee:
        raise PqcoreError(f"no files were given. Give {KINDS}, or one .elf file.")
    if callee and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", callee):
        raise PqcoreError(f"{callee!r} is not the name of a function.")

    with TemporaryDirectory(prefix="pqcore-") as folder:
        scratch = Path(folder)
        members = _library_members(paths, scratch)
        library = Library(config, compiler)
        runtime = sorted(library.folder.glob("*.o"))

        def object_of(number: int, source: Path, flags: Sequence[str]) -> Path:
            output = scratch / f"{number}-{source.stem[:40]}.o"
            _make_object(source, output, compiler, [library.folder, INCLUDE], flags)
            return output

        try:
            sources = [path for path in paths if not _has_suffix(path, ".a")]
            is_cxx = (path.suffix.lower() in CXX_SUFFIXES for path in sources)
            flags = [[*options, *compiler.flags.for_compiler(is_cxx=each)] for each in is_cxx]
            with ThreadPoolExecutor() as pool:
                own = list(pool.map(object_of, count(), sources, flags))
                if callee:
                    runtime.remove(library.folder / "start.S.o")
                    defines = _caller_defines(callee, own, members)
                    own += pool.map(object_of, count(len(own)), _CALLER, repeat(defines))
            objects = gather(own, members, runtime, library, compiler)
            program = link(compiler, objects, config, scratch)
        except PqcoreError as error:
            raise PqcoreError(explain(str(error), config, callee)) from None
        image = read_elf(program, name=str(paths[0]) if paths else str(callee))
    data_size = image.extent.end + platform.LEAST_STACK - config.code.end
    if config.single_port_ram and data_size > BANK_SIZE:
        raise TooLargeError(
            f"{image.name} is too large: its data and stack need {data_size:,} bytes, and their "
            f"bank of RAM has {BANK_SIZE:,}. Make it smaller."
        )
    image.check_fits(config.ram)
    if any(start + size > config.code.end for start, size, _ in image.functions):
        raise TooLargeError(
            f"{image.name} is too large: its code must fit in {config.code.size:,} bytes."
        )
    if image.extent.end + platform.LEAST_STACK > config.ram.end:
        raise TooLargeError(f"{image.name} leaves no room for a stack. Raise ram_size.")
    return image


def _make_object(
    source: Path, output: Path, compiler: Compiler, includes: Sequence[Path], flags: Sequence[str]
) -> None:
    if _has_suffix(source, ".o"):
        output.write_bytes(read_object(source))
        return
    make = partial(compiler.compile, source, output, includes, flags, scratch=output.parent)
    make()
    if compiler.flags.others:
        check_object(output.read_bytes(), f"{source}, with {compiler.flags},")
    is_users_assembly = _has_suffix(source, ".s") and source.parent != RUNTIME
    if is_users_assembly and (guards := check_endings(output, source)):
        make(ending=guards)


def _library_members(paths: Sequence[Path], scratch: Path) -> list[tuple[Path, bytes]]:
    """Each with the place that it gets if it is needed. Its name there is for messages."""
    members = [each for path in paths if _has_suffix(path, ".a") for each in read_archive(path)]
    return [
        (scratch / f"member{number}-{re.sub(r'[^A-Za-z0-9_]', '_', Path(name).stem[:40])}.o", file)
        for number, (name, file) in enumerate(members)
    ]


def _caller_defines(
    callee: str, own: Sequence[Path], members: Sequence[tuple[Path, bytes]]
) -> list[str]:
    files = [*(path.read_bytes() for path in own), *(file for _, file in members)]
    needs_tp = any(names_in(file).has_thread_locals for file in files)
    return [f"-DPQ_CALLEE={callee}", *(["-DPQ_THREAD_LOCALS"] if needs_tp else [])]


def build_bare(assembly: str, config: Config, compiler: Compiler) -> Image:
    """A whole program with its own `_start`. It is quick, since no library is built."""
    with TemporaryDirectory(prefix="pqcore-") as folder:
        scratch = Path(folder)
        source, output = scratch / "bare.S", scratch / "bare.o"
        source.write_text(assembly, encoding="utf-8", newline="\n")
        (scratch / "pqcore_isa.inc").write_text(
            intrinsics.assembler_macros(config), encoding="utf-8", newline="\n"
        )
        compiler.compile(source, output, [INCLUDE], scratch=scratch)
        return read_elf(link(compiler, [output], config, scratch), name="the program")


def _read_linked(path: Path) -> Image:
    image = read_elf(path)
    # riscv-tests and riscv-arch-test set the flag for padding and traps, and run on this core.
    if not {"tohost", "begin_signature"} & image.symbols.keys():
        image.check_uncompressed()
    return image
