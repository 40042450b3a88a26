"""A compiler's or a linker's complaint, with its cause and its cure where pqcore knows them."""

import re
from pathlib import Path

from pqcore.config import PRESETS, Config
from pqcore.isa.fields import REGISTER_NAMES
from pqcore.toolchain.languages import not_utf8

# Each as GCC and Clang say it.
MISSING_HEADER = r"([^\s':]+)'? ?(?:: No such file|file not found)"
_NULL_CHARACTER = r"^(.+?):\d+:\d+: (?:warning|error): null character|detected in '(.+?)', but enc"
_ERROR = re.compile(
    r"^(.+?):(\d+):(?:\d+:)? (?:[Ee]rror:|note: while in| Info: macro)", re.MULTILINE
)
_UNDEFINED = r"undefined (?:reference to|symbol:) [`']?({})\b"

_LIKE_A_DIRECTIVE = re.compile(
    r"\s*#\s+(if|ifdef|ifndef|elif|else|endif|include|define|undef|line|error|\d+)\b"
)
_CURES_FOR_UNDEFINED = {
    "pq_randombytes": (
        "The _random functions draw their randomness from a function of yours, and there is no "
        "default. Define `int pq_randombytes(uint8_t *out, size_t bytes)`, which fills `out` from "
        "an approved generator and returns 0, or else returns non-zero. See <pqcore/random.h>."
    ),
    "fopen|freopen|fdopen|tmpfile|remove|rename|open|close|read|write|lseek": (
        "There are no files. stdin, stdout and stderr are the UART, and fmemopen reads memory."
    ),
    "time|clock|gettimeofday|clock_gettime": "There is no clock but pq_cycles() in <pqcore.h>.",
    r"__cxa_throw|__gxx_personality_v0|_Unwind_\w+|vtable for __cxxabiv1": (
        "C++ has no exceptions or RTTI here. Build with -fno-exceptions -fno-rtti."
    ),
}


def explain(messages: str, config: Config, callee: str | None) -> str:
    if not re.search(r" could not (compile|link) ", messages) or "`sources`" in messages:
        return messages  # it is pqcore's, and has its cure
    if found := re.search(_NULL_CHARACTER, messages, re.MULTILINE):
        return not_utf8(found[1] or found[2])
    for found in _ERROR.finditer(messages):
        if problem := _problem_in_assembly(Path(found[1]), int(found[2]), config):
            return f"{found[1]}:{found[2]}: {problem}"
    return "\n".join(filter(None, [messages, _cure(messages, config, callee)]))


def _problem_in_assembly(path: Path, number: int, config: Config) -> str | None:
    """Those of which the compiler's own words would mislead."""
    if path.suffix.lower() != ".s" or not path.is_file():
        return None
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    line = lines[number - 1] if 0 < number <= len(lines) else ""
    if found := _LIKE_A_DIRECTIVE.match(line):
        return (
            f"the preprocessor reads `# {found[1]}` as a directive. If `{line.strip()}` is a "
            "comment, begin it with // instead."
        )
    statement = re.sub(r"^\s*([\w.$]+:\s*)*|(#|//|/\*|;).*", "", line)
    mnemonic, *operands = re.split(r"[\s,]+", statement.strip())
    records = (each for extension in config.added for each in extension.instructions)
    if record := next((each for each in records if each.mnemonic == mnemonic.lower()), None):
        for name, given in zip(record.operands, operands, strict=False):
            if re.fullmatch(r"[-+~(]*\d.*", given):
                return (
                    f"{record.mnemonic} takes a register as {name}, not the number {given}. Put "
                    f"it in one first, as in `li {REGISTER_NAMES[5]}, {given}`."
                )
    return None


def _cure(messages: str, config: Config, callee: str | None) -> str | None:
    if found := re.search(MISSING_HEADER, messages):
        if not Path(found[1]).suffix:
            return (
                f"There is no C++ standard library, so no <{found[1]}>. There is <new>, and the C "
                "library's headers, such as <cstdint>."
            )
        return (
            f"{found[1]} is not beside the source, nor among the C library's or pqcore's headers. "
            "Give its folder with -I."
        )
    # A file or a folder may well be named after an instruction.
    messages = re.sub(r"\S*[/\\]\S*|\S+\.[cSsho]\b", "", messages)
    own = {record.mnemonic for record in config.instructions}
    for preset in PRESETS:
        for record in Config.preset(preset).instructions:
            if record.mnemonic not in own and _mentions(messages, record.mnemonic, record.c_name):
                return f"{config.name} has no {record.mnemonic}. Use --config {preset}."
    if _mentions(messages, *(x.mnemonic for each in config.added for x in each.instructions)):
        return "In assembly files its operands are registers. In C, call its intrinsic."
    entry = callee or "main"
    missing_entry = (
        f"No file defines {entry}. It must not be static. In assembly it needs .globl, and in C++ "
        'extern "C".'
    )
    cures = {**_CURES_FOR_UNDEFINED, entry: missing_entry}
    return next((cures[x] for x in cures if re.search(_UNDEFINED.format(x), messages)), None)


def _mentions(messages: str, *names: str) -> bool:
    return any(re.search(rf"\b{re.escape(name)}\b", messages) for name in names)
