"""Folders and zips as one tree. No zip is unpacked on disk, so its names cannot lead anywhere."""

import re
import stat
import unicodedata
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NoReturn
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pqcore.errors import PqcoreError
from pqcore.memory_map import MIB

MAX_ENTRIES = 100_000  # in one zip, and in one student's work
MAX_FOLDER_DEPTH = 16
MAX_ZIP_DEPTH = 3  # within one student's work
MAX_INNER_BYTES = 256 * MIB  # of the zips inside zips in one student's work, which are held in RAM

_CLUTTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
_SIGNS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a zip's entry
_ENTRY = b"PK\x01\x02"  # begins each entry of a zip's directory
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)


@dataclass(frozen=True)
class File:
    name: str
    size: int
    read: Callable[[], bytes]
    on_disk: Path | None = None


@dataclass(frozen=True)
class Folder:
    name: str
    children: Callable[[], list["Node"]]


Node = File | Folder


@dataclass(frozen=True)
class Found:
    path: PurePosixPath  # within the student's work, as in week2.zip/src/ntt.S
    file: File


def legible(text: str) -> str:
    """With accents spelled one way, and escapes for what a terminal would obey."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c
        for c in unicodedata.normalize("NFC", text)
    )


def is_clutter(node: Node) -> bool:
    return node.name.startswith(".") or node.name.lower() in _CLUTTER


def is_zip(node: Node) -> bool:
    return isinstance(node, File) and node.name.lower().endswith(".zip")


def on_disk(path: Path) -> Node:
    """It follows no link in a folder that leads out of that folder, nor any to a folder."""
    name = legible(path.resolve().name if path.name in ("", "..") else path.name)
    if path.is_dir():
        return Folder(name, partial(_listed, path))
    if path.is_file():
        return File(name, path.stat().st_size, path.read_bytes, path)
    return Folder(name, partial(_refuse, f"{path} is not a folder or a file. Check its name."))


def _listed(folder: Path) -> list[Node]:
    def is_stray(link: Path) -> bool:
        return not (link.is_file() and link.resolve().is_relative_to(folder.resolve()))

    return [
        _link(legible(path.name)) if path.is_symlink() and is_stray(path) else on_disk(path)
        for path in sorted(folder.iterdir())
    ]


def _link(name: str) -> File:
    message = f"{name} is a link, which is not followed. Put the file itself in its place."
    return File(name, 0, partial(_refuse, message))


def _refuse(message: str) -> NoReturn:
    raise PqcoreError(message)


def opened(file: File) -> Folder:
    """A zip as a folder."""
    too_many = PqcoreError(
        f"{file.name} has more than {MAX_ENTRIES:,} entries. Zip only the lab's files."
    )
    content = b"" if file.on_disk else file.read()
    if content.count(_ENTRY) > MAX_ENTRIES:  # before each of them costs memory
        raise too_many
    with _reading(file.name):
        archive = ZipFile(file.on_disk or BytesIO(content))
    if len(entries := archive.infolist()) > MAX_ENTRIES:
        raise too_many
    return Folder(file.name, partial(_entries, archive, [(_parts(x), x) for x in entries]))


def _parts(entry: ZipInfo) -> list[str]:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = [legible(x) for x in re.split(r"[/\\]", name) if x not in ("", ".", "..")]
    return [*parts, ""] if name.endswith(("/", "\\")) else parts


def _entries(archive: ZipFile, entries: Iterable[tuple[list[str], ZipInfo]]) -> list[Node]:
    nodes: list[Node] = []
    folders: dict[str, list[tuple[list[str], ZipInfo]]] = {}
    for parts, entry in entries:
        if len(parts) > 1:
            folders.setdefault(parts[0], []).append((parts[1:], entry))
        elif any(parts) and stat.S_ISLNK(entry.external_attr >> 16):
            nodes.append(_link(parts[0]))
        elif any(parts):
            nodes.append(File(parts[0], entry.file_size, partial(_unzip, archive, entry, parts[0])))
    nodes += [Folder(name, partial(_entries, archive, inside)) for name, inside in folders.items()]
    return sorted(nodes, key=lambda node: node.name)


def _unzip(archive: ZipFile, entry: ZipInfo, name: str) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise PqcoreError(f"{name} is in a zip with a password. Zip it again without one.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others unpack without a bound
        raise PqcoreError(f"{name} is compressed by an unusual method. Zip it again with Deflate.")
    with _reading(name), archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # the size that was checked, even if it is a lie


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise PqcoreError(
            f"{name} is damaged ({str(error) or 'cut short'}). Download or zip it again."
        ) from None


def walk(roots: Sequence[Node]) -> tuple[list[Found], list[str]]:
    """One student's files, the shallowest first, and a sentence on each place not searched."""
    found: list[Found] = []
    problems: list[str] = []
    entries, inner_bytes, top = 0, 0, PurePosixPath()
    queue = deque((x, top if isinstance(x, Folder) else top / x.name, 0) for x in roots)
    while queue:
        node, path, zips = queue.popleft()
        if isinstance(node, File) and not is_zip(node):
            found.append(Found(path, node))
            continue
        try:
            if isinstance(node, File):
                zips, size = zips + 1, 0 if node.on_disk else node.size
                _limit(path, zips, MAX_ZIP_DEPTH, "levels of zips")
                _limit(path, (inner_bytes + size) / MIB, MAX_INNER_BYTES // MIB, "MiB of zips")
                inner_bytes += size
                node = opened(node)
            _limit(path, len(path.parts), MAX_FOLDER_DEPTH, "levels of folders")
            children = node.children()
            if path != top and _SIGNS_OF_AN_ENVIRONMENT & {x.name for x in children}:
                continue
            entries += len(children)
            _limit(path, entries, MAX_ENTRIES, "files and folders")
            queue += [(x, path / x.name, zips) for x in children if not is_clutter(x)]
        except PqcoreError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"{node.name} cannot be read: {error.strerror}. Check its permissions.")
    return found, problems


def _limit(path: PurePosixPath, value: float, limit: int, unit: str) -> None:
    if value > limit:
        raise PqcoreError(
            f"{path} was not searched: it is past the limit of {limit:,} {unit}. Hand in only "
            "the lab's files."
        )
