"""Writes traces as NumPy's .npy files, one at a time, so that they need not fit in memory."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.lib.format import write_array_header_1_0

from pqcore.errors import PqcoreError
from pqcore.leak.power.sampler import Trace

# SCALib takes these types for traces and for their classes.
_TYPES = {"traces.npy": "<i2", "groups.npy": "<u2", "secrets.npy": "|u1"}
_MOST_CHANGES = np.iinfo(np.int16).max


def check_folder(folder: Path) -> None:
    if folder.is_file() or not folder.parent.is_dir():
        raise PqcoreError(f"cannot save traces in {folder}. Name a folder inside one that exists.")
    if there := [name for name in _TYPES if (folder / name).exists()]:
        raise PqcoreError(
            f"{folder} already has {there[0]}. Choose another folder, or delete that."
        )


@contextmanager
def saving(folder: Path, count: int, first: Trace) -> Iterator[Callable[[Trace, bool], None]]:
    """The files appear only once they are whole."""
    shapes = (count, len(first.changes)), (count,), (count, len(first.secret))
    size = count * (2 * len(first.changes) + 2 + len(first.secret))
    folder.mkdir(exist_ok=True)
    if size > shutil.disk_usage(folder).free:
        raise PqcoreError(f"the traces need {size:,} bytes, which {folder} lacks. Take fewer.")

    with TemporaryDirectory(dir=folder) as scratch:
        with ExitStack() as stack:
            files = [stack.enter_context(Path(scratch, name).open("wb")) for name in _TYPES]
            for file, kind, shape in zip(files, _TYPES.values(), shapes, strict=True):
                write_array_header_1_0(
                    file, {"descr": kind, "fortran_order": False, "shape": shape}
                )

            def save(trace: Trace, is_fixed: bool) -> None:
                if len(trace.secret) != len(first.secret) or trace.changes.max() > _MOST_CHANGES:
                    raise PqcoreError(
                        "the traces cannot be saved. Each must mark as many secret bytes as the "
                        f"first, and change at most {_MOST_CHANGES:,} bits in a cycle."
                    )
                rows = trace.changes, [0 if is_fixed else 1], list(trace.secret)
                for file, kind, row in zip(files, _TYPES.values(), rows, strict=True):
                    file.write(np.asarray(row).astype(kind).tobytes())

            yield save
        for name in _TYPES:
            Path(scratch, name).replace(folder / name)
