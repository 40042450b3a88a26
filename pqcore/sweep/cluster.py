"""Runs jobs on a Dask cluster whose workers share no folder with us."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from pqcore.errors import PqcoreError
from pqcore.loading.outside import python_files
from pqcore.sweep.jobs import Job, Outcome, collect, installation
from pqcore.toolchain.library_files import source_files
from pqcore.toolchain.progress import log

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 120


@dataclass(frozen=True)
class Parcel:
    """A job, with the files of its outside extensions."""

    job: Job
    files: dict[str, bytes]  # by their path below a folder that they share
    places: dict[str, str]  # each extension's file or folder there, by the name in the config
    installation: str

    @classmethod
    def of(cls, job: Job) -> Self:
        named = [each for each in job.config.extensions if isinstance(each, Path)]
        files = {path: text for each in named for path, text in python_files(each).items()}
        for extension in job.config.outside:
            for path in source_files(extension):
                files[Path(os.path.normpath(path))] = path.read_bytes()
        root = os.path.commonpath([path.parent for path in files]) if files else ""
        below = {path: path.relative_to(root).as_posix() for path in files}
        places = {path.as_posix(): path.relative_to(root).as_posix() for path in named}
        return cls(job, {below[path]: text for path, text in files.items()}, places, installation())


def _perform(parcel: Parcel) -> Outcome:
    """On a worker."""
    if parcel.installation != installation():
        return Outcome(error="a worker has another pqcore or other tools. Install the same there.")
    with TemporaryDirectory(prefix="pqcore-") as folder:
        for name, text in parcel.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(text)
        return collect(_run_unpacked, parcel, Path(folder))


def _run_unpacked(parcel: Parcel, folder: Path) -> Iterator[dict[str, Any]]:
    config = parcel.job.config
    extensions = [
        folder / parcel.places[each.as_posix()] if isinstance(each, Path) else each
        for each in config.extensions
    ]
    return replace(parcel.job, config=replace(config, extensions=extensions)).run()


def on_cluster(address: str, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
    try:
        dask: Any = import_module("distributed")
    except ImportError:
        raise PqcoreError(
            '--scheduler needs Dask. In a clone of pqcore, run: pip install ".[dask]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # or it prints tracebacks
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PqcoreError(
            f"no Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from None
    with client:
        try:
            log.info("Waiting for a worker of %s", address)
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise PqcoreError(
                f"{address} has no worker. Start some with `dask worker {address}`."
            ) from None
        futures = {
            client.submit(_perform, Parcel.of(job), pure=False, priority=-n): job
            for n, job in enumerate(jobs)
        }
        for future in dask.as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # Dask's own, or whatever loading the job raised there
                outcome = Outcome(error=f"the cluster failed: {type(error).__name__}: {error}")
            yield futures[future], outcome
