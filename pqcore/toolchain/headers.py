"""Where the headers are that every program can include."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from pqcore import resources

INCLUDE = resources.FIRMWARE / "include"
GLUE = resources.FIRMWARE / "libc"  # what picolibc and C++ need from a platform

PICOLIBC_PACKAGE = "pythondata-software-picolibc"
PICOLIBC = Path(
    str(distribution(PICOLIBC_PACKAGE).locate_file("pythondata_software_picolibc/data/newlib/libc"))
)


@cache
def system_options() -> tuple[str, ...]:
    folders = [GLUE / "include", *(PICOLIBC / x for x in ("tinystdio", "machine/riscv", "include"))]
    return tuple(part for folder in folders for part in ("-isystem", str(folder)))
