"""From a user's files to a program: with the runtime, the library and the generated headers."""

import codecs
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore import resources
from pqcore.codegen import intrinsics, platform
from pqcore.codegen.library import extension_sources, generated_sources
from pqcore.codegen.ntt.unrolling import paired_limit
from pqcore.config import PRESETS, Config
from pqcore.errors import PqcoreError, blame
from pqcore.memory_map import BANK_SIZE
from pqcore.toolchain.cache import cached, file_contents
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.elf import ELF_MAGIC, Image, exported_names, read_elf, weaken
from pqcore.toolchain.progress import log

Files = str | PathLike[str] | Sequence[str | PathLike[str]]

_INCLUDE = resources.FIRMWARE / "include"
_RUNTIME = resources.FIRMWARE / "runtime"


def as_paths(files: Files) -> list[Path]:
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    for path in paths:
        if not path.is_file():
            problem = "is not a file" if path.exists() else "does not exist"
            raise PqcoreError(f"{path} {problem}. Give a .c, .S or .elf file.")
    return paths


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".elf" or file.read(len(ELF_MAGIC)) == ELF_MAGIC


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
        if len(paths) > 1 or callee:
            raise PqcoreError(f"{elf} is already linked. Give it alone to `run`, or give sources.")
        return read_elf(elf)
    if not paths and not callee:
        raise PqcoreError("no files were given. Give .c and .S files, or one .elf file.")
    if callee and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", callee):
        raise PqcoreError(f"{callee!r} is not the name of a function.")

    library = _library(config, compiler)
    with TemporaryDirectory(prefix="pqcore-") as folder:
        scratch = Path(folder)
        objects = sorted(library.glob("*.o"))
        jobs = [(path, options) for path in paths]
        if callee:
            objects.remove(library / "start.S.o")
            defines = [f"-DPQ_CALLEE={callee}"]
            jobs += [(_RUNTIME / "start.S", defines), (_RUNTIME / "call.S", defines)]
        own = [scratch / f"{index}-{path.stem[:40]}.o" for index, (path, _) in enumerate(jobs)]
        try:
            _compile_all(compiler, library, jobs, own, scratch)
            program = _link(compiler, [*own, *objects], config, scratch)
        except PqcoreError as error:
            raise PqcoreError(f"{error}{_hint(str(error), config, callee)}") from None
        image = read_elf(program, name=str(paths[0]) if paths else str(callee))
    data_size = image.extent.end + platform.LEAST_STACK - config.code.end
    if config.single_port_ram and data_size > BANK_SIZE:
        raise PqcoreError(
            f"{image.name} is too large: its data and stack need {data_size:,} bytes, and their "
            f"bank of RAM has {BANK_SIZE:,}. Make it smaller."
        )
    image.check_fits(config.ram)
    if any(start + size > config.code.end for start, size, _ in image.functions):
        raise PqcoreError(
            f"{image.name} is too large: its code must fit in {config.code.size:,} bytes."
        )
    if image.extent.end + platform.LEAST_STACK > config.ram.end:
        raise PqcoreError(f"{image.name} leaves no room for a stack. Raise ram_size.")
    return image


def build_bare(assembly: str, config: Config, compiler: Compiler) -> Image:
    """A whole program with its own `_start`. It is quick, since no library is built."""
    with TemporaryDirectory(prefix="pqcore-") as folder:
        scratch = Path(folder)
        source, output = scratch / "bare.S", scratch / "bare.o"
        source.write_text(assembly, encoding="utf-8")
        (scratch / "pqcore_isa.inc").write_text(intrinsics.assembler_macros(config), "utf-8")
        _compile_all(compiler, scratch, [(source, ())], [output], scratch)
        return read_elf(_link(compiler, [output], config, scratch), name="the program")


@cache
def _own_sources() -> list[bytes]:
    return file_contents(resources.FIRMWARE) + file_contents(resources.PACKAGE, "*.py")


def _library(config: Config, compiler: Compiler) -> Path:
    """A folder with the generated headers, and the objects of the runtime and the library."""
    headers = {
        "pqcore_isa.h": intrinsics.c_header(config),
        "pqcore_isa.inc": intrinsics.assembler_macros(config),
        "pqcore_platform.h": platform.platform_header(config),
    }

    def build(folder: Path) -> None:
        log.info("Compiling the library for %s with %s", config.name, compiler.description)
        generated = generated_sources(config)
        for name, text in (headers | generated).items():
            (folder / name).write_text(text, encoding="utf-8")
        sources = [
            *_RUNTIME.glob("*.c"),
            _RUNTIME / "start.S",
            *(folder / name for name in generated if name.endswith((".c", ".S"))),
        ]
        with TemporaryDirectory(prefix="pqcore-") as scratch:
            objects = [folder / f"{source.name}.o" for source in sources]
            _compile_all(compiler, folder, [(s, ()) for s in sources], objects, Path(scratch))
        _check_replacements(config, objects)
        for path in objects:
            weaken(path)

    # The kernels follow from our own code, the instructions, their timing and the room for them.
    key = [*_own_sources(), *headers.values(), repr(config.timing), repr(compiler)]
    key += [str(paired_limit(config))]
    key += [str(extension_sources(config)), str([list(each.replaces) for each in config.added])]
    return cached("library", key, build)


def _check_replacements(config: Config, objects: Sequence[Path]) -> None:
    for extension in config.added:
        for primitive, source in extension.replaces.items():
            if not any(primitive in exported_names(path) for path in objects):
                with blame(f"extension {extension.name}", extension.location):
                    raise PqcoreError(
                        f"{'a function' if callable(source) else source} replaces {primitive}, but "
                        "does not define it. It must not be static, and in assembly needs .globl."
                    )


def _compile_all(
    compiler: Compiler,
    library: Path,
    jobs: Sequence[tuple[Path, Sequence[str]]],
    objects: Sequence[Path],
    scratch: Path,
) -> None:
    def compile_one(job: tuple[Path, Sequence[str]], output: Path) -> None:
        source, options = job
        includes = [f"-I{folder}" for folder in (source.parent, library, _INCLUDE)]
        arguments = [
            *options,
            *includes,
            "-c",
            *_language(source, scratch / output.stem),
            "-o",
            output,
        ]
        succeeded, messages = compiler.run(arguments, scratch=scratch)
        if not succeeded:
            raise PqcoreError(f"{compiler.description} could not compile {source}:\n{messages}")
        if messages:
            log.warning("%s", messages)

    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_one, jobs, objects))


def _language(source: Path, copy: Path) -> list[str | Path]:
    """How to give a source to the compiler. Assembly gets the extensions' macros unasked."""
    source = source.absolute()  # so that a name that starts with - or @ is not an option
    if source.suffix.lower() == ".c":
        return ["-x", "c", source]
    if source.suffix == ".S":
        return ["-include", "pqcore_isa.inc", "-x", "assembler-with-cpp", source]
    if source.suffix == ".s":  # no preprocessor here: it would read "# if" in a comment
        copy = copy.with_name(f"{copy.name}.s")
        opening = f'.include "pqcore_isa.inc"\n# 1 {json.dumps(str(source), ensure_ascii=False)}\n'
        copy.write_bytes(
            opening.encode() + source.read_bytes().removeprefix(codecs.BOM_UTF8) + b"\n"
        )
        return ["-x", "assembler", copy]
    raise PqcoreError(f"{source} is not a .c, .S, .s or .elf file. Headers are found by #include.")


def _link(compiler: Compiler, objects: Sequence[Path], config: Config, scratch: Path) -> Path:
    script, program = scratch / "link.ld", scratch / "program.elf"
    script.write_text(platform.linker_script(config), encoding="utf-8")
    arguments = ["-T", script, "-Wl,--gc-sections", *objects, *compiler.link_options, "-o", program]
    succeeded, messages = compiler.run(arguments, scratch=scratch)
    if not succeeded:
        raise PqcoreError(f"{compiler.description} could not link the program:\n{messages}")
    return program


def _hint(messages: str, config: Config, callee: str | None) -> str:
    """The cure, when a compiler's message is about something that pqcore knows."""
    own = {record.mnemonic for record in config.instructions}
    for preset in PRESETS:
        for record in Config.preset(preset).instructions:
            names = (record.mnemonic, record.c_name)
            if record.mnemonic not in own and any(
                re.search(rf"\b{re.escape(n)}\b", messages) for n in names
            ):
                return f"\n{config.name} has no {record.mnemonic}. Use --config {preset}."
    if re.search(r"\.h'? ?(: No such file|file not found)|\b(malloc|calloc|free)\b", messages):
        return f"\nThe runtime is small, with no heap. Its headers are in {_INCLUDE}."
    if any(
        re.search(rf"\b{re.escape(i.mnemonic)}\b", messages)
        for e in config.added
        for i in e.instructions
    ):
        return "\nIn assembly files its operands are registers. In C, call its intrinsic."
    entry = callee or "main"
    if re.search(rf"undefined (reference to|symbol:) .?{entry}\b", messages):
        return f"\nNo file defines {entry}. It must not be static, and in assembly needs .globl."
    return ""
