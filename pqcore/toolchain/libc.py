"""The C library beyond the runtime: picolibc, each file compiled when a program first needs it."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore.toolchain.cache import cached, folder_digest
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.headers import GLUE, INCLUDE, PICOLIBC, PICOLIBC_PACKAGE
from pqcore.toolchain.objects import weaken

_FOLDERS = ("tinystdio", "stdlib", "string", "ctype", "errno", "search", "locale")
_MATH_FOLDERS = ("common", "math")
_OPTIONS = ("-Os", "-w", "-D_LIBC", "-DPOSIX_IO", "-D_GNU_SOURCE")
# Each makes its own form of vfprintf or vfscanf the one that has that name.
_OPTIONS += ("-DFORMAT_DEFAULT_DOUBLE", "-DFORMAT_DEFAULT_INTEGER")

# These want files, a clock or entropy. Leaving them out makes the linker name the function.
_NEED_A_SYSTEM = {"fopen", "fdopen", "freopen", "remove", "mktemp", "tmpfile", "tmpnam"}
_NEED_A_SYSTEM |= {"arc4random", "arc4random_uniform", "system", "onexit"}

# Most files define the symbol that they are named after. Here are the others.
_OURS = {
    "std[ioe]*": "streams.c",
    "sbrk": "heap.c",
    "__*lock_*": "locks.c",
    "pq_main_stack_limit": "heap.c",
    "realloc": "realloc.c",
    **dict.fromkeys(("exit", "_exit", "atexit", "__cxa_atexit"), "exit.c"),
    "pq_thread_locals_*": "thread_locals.c",
    "_Z[nd][wal]*": "new.c",
    "__cxa_[gp]*": "cxx.c",
    "__dso_handle": "cxx.c",
}
_THEIRS = {
    "getc": "tinystdio/fgetc.c",
    "putc": "tinystdio/fputc.c",
    "__file_str_get": "tinystdio/filestrget.c",
    "__file_str_put": "tinystdio/filestrput.c",
    "__file_str_put_alloc": "tinystdio/filestrputalloc.c",
    "__posix_sflags": "tinystdio/sflags.c",
    "__d_vfprintf": "tinystdio/vfprintf.c",
    "__dtoa_engine": "tinystdio/dtoa_ryu.c",
    "__ftoa_engine": "tinystdio/ftoa_ryu.c",
    "__atod_engine": "tinystdio/atod_ryu.c",
    "__atof_engine": "tinystdio/atof_ryu.c",
    "__double_compute*": "tinystdio/ryu_table.c",
    "__pow5Factor": "tinystdio/ryu_table.c",
    "__*log2pow5": "tinystdio/ryu_log2pow5.c",
    "__log10Pow?": "tinystdio/ryu_log10.c",
    "__pow5bits": "tinystdio/ryu_pow5bits.c",
    "__*128": "tinystdio/ryu_umul128.c",
    "__mulPow5*": "tinystdio/ryu_divpow2.c",
    "_findenv": "stdlib/getenv_r.c",
    "__ascii_mbtowc": "stdlib/mbtowc_r.c",
    "__ascii_wctomb": "stdlib/wctomb_r.c",
    "_rand_next": "stdlib/random.c",
    "__malloc_free": "stdlib/nano-malloc-free.c",
    "__malloc_*": "stdlib/nano-malloc-malloc.c",
    "aligned_alloc": "stdlib/nano-malloc-memalign.c",
    "_strerror_r": "string/strerror.c",
    "_user_strerror": "string/u_strerr.c",
    "isgraph": "ctype/isprint.c",
    "setlocale": "locale/locale.c",
    "__global_locale": "locale/locale.c",
    "__localeconv_l": "locale/localeconv.c",
    "_C_numeric_locale": "locale/lnumeric.c",
    "*[tg]jmp": "machine/riscv/setjmp.S",
    "erfc": "../libm/math/s_erf.c",
    "erfcf": "../libm/math/sf_erf.c",
    "*lgamma_r": "../libm/math/sr_lgamma.c",
    "*lgammaf_r": "../libm/math/srf_lgamma.c",
    "ldexp": "../libm/common/s_scalbn.c",
    "ldexpf": "../libm/common/sf_scalbn.c",
    "__fpclassifyd": "../libm/common/s_fpclassify.c",
}
# Floating point would add some 20 kB to each program that formats text.
_WITHOUT_FLOATS = {"vfprintf": "tinystdio/vfiprintf.c", "vfscanf": "tinystdio/vfiscanf.c"}


def source_of(symbol: str, *, formats_floats: bool = True) -> Path | None:
    """The file that defines it, if any does."""
    others = _THEIRS if formats_floats else _THEIRS | _WITHOUT_FLOATS
    for folder, table in ((GLUE, _OURS), (PICOLIBC, others)):
        if name := next((table[each] for each in table if fnmatchcase(symbol, each)), None):
            return folder / name
    return _named_files().get(symbol.strip("_"))


@cache
def _named_files() -> dict[str, Path]:
    """From picolibc's own lists, which leave out the files of its other configurations."""
    folders = [PICOLIBC / each for each in _FOLDERS]
    folders += [PICOLIBC.parent / "libm" / each for each in _MATH_FOLDERS]
    files = {}
    for folder in folders:
        listing = (folder / "CMakeLists.txt").read_text(encoding="utf-8")
        for stem in re.findall(r"^\s+([\w-]+)\.c$", listing, re.MULTILINE):
            # Of two for one function, the one with a prefix is that of our configuration.
            if (symbol := _symbol_in(stem)) not in files or symbol != stem:
                files[symbol] = folder / f"{stem}.c"
    return {name: path for name, path in files.items() if name not in _NEED_A_SYSTEM}


def _symbol_in(stem: str) -> str:
    """As `sinf` is in sf_sin.c, `kernel_sin` in k_sin.c, and `malloc` in nano-malloc-malloc.c."""
    if found := re.fullmatch(r"([sk])(f?)_(\w+)", stem):
        return f"{'kernel_' if found[1] == 'k' else ''}{found[3]}{found[2]}"
    stem = re.sub(r"^(nano-malloc-|pico-)|(?<=^math_)errf?_", "", stem)
    return stem.replace("-", "_").strip("_")


def object_of(source: Path, compiler: Compiler, includes: Collection[Path]) -> Path:
    """`includes` has the config's headers, which only assembly and our own files see."""
    is_ours = source.parent == GLUE
    options = () if is_ours else _OPTIONS
    folders = [INCLUDE, PICOLIBC / "locale", PICOLIBC.parent / "libm/common"]
    folders += includes if is_ours or source.suffix == ".S" else []

    def build(folder: Path) -> None:
        with TemporaryDirectory(prefix="pqcore-") as scratch:
            compiler.compile(source, folder / name, folders, options, scratch=Path(scratch))
        if not is_ours:
            weaken(folder / name)

    name = f"{source.name}.o"
    key = [version(PICOLIBC_PACKAGE), folder_digest(GLUE, "*"), folder_digest(INCLUDE, "*")]
    key += [repr(compiler), str(options), str(folders), source.parent.name, name]
    return cached("libc", key, build) / name
