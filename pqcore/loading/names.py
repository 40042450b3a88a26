"""Each mnemonic becomes a C function, so it must not be a name that C programs already have."""

import re
from functools import cache

from pqcore import resources
from pqcore.errors import PqcoreError, blame
from pqcore.isa.extension import Extension

# C23's keywords, then the names from the compiler's own headers.
_PART_OF_C = re.compile(
    "alignas|alignof|asm|auto|bool|break|case|char|const|constexpr|continue|default|do|double|else|"
    "enum|extern|false|float|for|goto|if|inline|int|long|nullptr|register|restrict|return|short|"
    "signed|sizeof|static|struct|switch|thread_local|true|typedef|typeof|typeof_unqual|union|"
    "unsigned|void|volatile|while|main|"
    r"offsetof|va_(list|start|arg|copy|end)|(u?int\w+|size|ptrdiff|wchar|max_align)_t"
)


def check_names(extension: Extension) -> None:
    for record in extension.instructions:
        name = record.c_name
        if owner := "C" if _PART_OF_C.fullmatch(name) else _declared().get(name):
            with blame(f"instruction {record.mnemonic!r}", record.location):
                raise PqcoreError(
                    f"its intrinsic would be {name}, which {owner} already uses. Choose another "
                    f"mnemonic, such as 'x.{record.mnemonic}'."
                )


@cache
def _declared() -> dict[str, str]:
    """The functions and macros of the runtime and the library, each with its header."""
    folder, names = resources.FIRMWARE / "include", {}
    for header in sorted(folder.rglob("*.h")):
        text = header.read_text(encoding="utf-8")
        text = re.sub(r"/\*.*?\*/|__attribute__\(\(.*?\)\)+ *", "", text, flags=re.DOTALL)
        for macro, function in re.findall(r"^#define (\w+)|^\w[\w *]*?(\w+)\(", text, re.MULTILINE):
            names[macro or function] = f"<{header.relative_to(folder).as_posix()}>"
    for name in ("stdio", "stdlib", "string"):  # their C++ forms list the standard's names
        text = (resources.FIRMWARE / "libc/include" / f"c{name}").read_text(encoding="utf-8")
        names |= dict.fromkeys(re.findall(r"::(\w+)", text), f"<{name}.h>")
    return names
