"""HQC's and SLH-DSA's C, built for this machine: quick enough for whole answer files."""

import ctypes
import subprocess
import sys
from functools import cache
from pathlib import Path

from pqcore import resources
from pqcore.reference import keccak
from pqcore.toolchain.cache import cached, folder_digest
from pqcore.toolchain.compiler import ZIG

LIB = resources.FIRMWARE / "lib"
PRIMITIVES = Path(__file__).with_name("host_primitives.c")
NAME = "host" + {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


@cache
def _library():
    sources = [PRIMITIVES, LIB / "sha3/pq_sponge.c", *LIB.glob("hqc/*.c")]
    sources += [*LIB.glob("slhdsa/*.c"), *LIB.glob("sha2/pq_*.c")]
    options = ["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-fno-sanitize=undefined"]
    options.append("-DPQ_CORE_IS_CHECKED")
    options += [f"-I{each}" for each in (LIB, LIB / "sha2", LIB / "sha3", LIB / "hqc")]
    options += ["-idirafter", resources.FIRMWARE / "include"]  # the host's own <stdint.h> first
    for table in ("ROUND_CONSTANTS", "ORIGINS", "ROTATIONS"):
        options.append(f"-D{table}={','.join(map(hex, getattr(keccak, table)))}")

    def build(folder):
        subprocess.run([*ZIG, "cc", *options, *sources, "-o", NAME], cwd=folder, check=True)

    key = [folder_digest(resources.FIRMWARE, "*"), PRIMITIVES.read_bytes()]
    return ctypes.CDLL(str(cached("host", key, build) / NAME))


def on_host(name, *arguments):
    def converted(each):
        if isinstance(each, bytearray | memoryview):
            return (ctypes.c_char * len(each)).from_buffer(each)
        return ctypes.c_size_t(each) if isinstance(each, int) else each

    return getattr(_library(), name)(*map(converted, arguments))
