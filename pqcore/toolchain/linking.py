"""Which objects a program is linked from, and the link itself."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.toolchain import libc, platform
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.library import Library
from pqcore.toolchain.objects import (
    exported_names,
    has_section,
    has_thread_locals,
    imported_names,
    names_in,
    string_literals,
)

# A space after the % is a flag too, but "50% faster" is the likelier meaning.
_FLOAT_FORMAT = re.compile(rb"%(?! L?[a-zA-Z]{2})[-+# ]*[0-9.*]*[lL]?[aefgAEFG]")
_SOFT_FLOAT = re.compile(r"__[a-z]+[sdt]f[a-z]*\d?")
_PRINTF = {"printf", "vprintf"}


def gather(
    own: Sequence[Path],
    members: Sequence[tuple[Path, bytes]],
    runtime: Sequence[Path],
    library: Library,
    compiler: Compiler,
) -> list[Path]:
    """In the order of linking. `members` are those of the user's libraries, still to be written."""
    own, waiting = list(own), dict(members)
    while True:
        ours = [*runtime, *library.objects_for([*own, *runtime])]
        # Its definitions are weak, as the runtime's are, so it must come first to replace any.
        objects = [*own, *_from_libc(own, ours, library, compiler), *ours]
        wanted = _imports(objects) - _exports(own)
        needed = next((x for x, file in waiting.items() if wanted & names_in(file).exported), None)
        if needed is None:
            return objects
        while needed:  # and what that needs of the user's libraries, before anything is compiled
            needed.write_bytes(waiting.pop(needed))
            own.append(needed)
            wanted = (wanted | imported_names(needed)) - _exports(own)
            needed = next((x for x in waiting if wanted & names_in(waiting[x]).exported), None)


def _from_libc(
    own: Sequence[Path], ours: Sequence[Path], library: Library, compiler: Compiler
) -> list[Path]:
    floats = any(map(_may_format_floats, own))
    defined, wanted = _exports([*own, *ours]), _imports([*own, *ours])
    if floats:
        defined -= _PRINTF - _exports(own)
    if any(map(has_thread_locals, own)):
        wanted.add("pq_thread_locals_start")
    if "_exit" in _exports(own) or any(has_section(each, ".fini_array") for each in own):
        defined -= {"exit"} - _exports(own)

    found: dict[Path, Path] = {}
    while True:
        sources = {name: libc.source_of(name, formats_floats=floats) for name in wanted - defined}
        _check_one_heap(sources, own)
        if not (new := sorted({*filter(None, sources.values())} - {*found})):
            return list(found.values())
        with ThreadPoolExecutor() as pool:
            objects = list(pool.map(lambda x: libc.object_of(x, compiler, [library.folder]), new))
        found |= zip(new, objects, strict=True)
        defined, wanted = defined | _exports(objects), wanted | _imports(objects)


def _check_one_heap(sources: dict[str, Path | None], own: Sequence[Path]) -> None:
    """picolibc's heap functions would misread the blocks of another allocator."""
    heap = [x for x, path in sources.items() if path and ("malloc" in path.stem or x == "realloc")]
    if heap and (replaced := {"malloc", "free"} & _exports(own)):
        raise PqcoreError(
            f"the program defines its own {' and '.join(sorted(replaced))}, but would get "
            f"{min(heap)} from the C library, which keeps another heap. Define {min(heap)} too."
        )


def _may_format_floats(path: Path) -> bool:
    formats = _FLOAT_FORMAT.findall(string_literals(path).replace(b"%%", b""))
    if wrong := next((each.decode() for each in formats if b"L" in each), None):
        raise PqcoreError(
            f"the program has the format {wrong}, but the C library cannot print or read a long "
            "double. Use a double, and leave the L out."
        )
    return bool(formats) or any(map(_SOFT_FLOAT.fullmatch, imported_names(path)))


def _exports(objects: Sequence[Path]) -> set[str]:
    return set[str]().union(*map(exported_names, objects))


def _imports(objects: Sequence[Path]) -> set[str]:
    return set[str]().union(*map(imported_names, objects))


def link(compiler: Compiler, objects: Sequence[Path], config: Config, scratch: Path) -> Path:
    script, program = scratch / "link.ld", scratch / "program.elf"
    uses_thread_locals = "pq_thread_locals_start" in _exports(objects)
    text = platform.linker_script(config, thread_locals=uses_thread_locals)
    script.write_text(text, encoding="utf-8", newline="\n")
    options = [*compiler.flags.for_linker, *compiler.link_options]
    arguments = ["-T", script, "-Wl,--gc-sections", *objects, *options, "-o", program]
    succeeded, messages = compiler.run(arguments, scratch=scratch)
    if not succeeded:
        raise PqcoreError(f"{compiler.description} could not link the program:\n{messages}")
    return program
