"""Writes generated files among a user's own, and never harms one of those.

A manifest in the folder records what was written, which tells our files from new or edited ones.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from pqcore.errors import PqcoreError

MANIFEST = ".pqcore-manifest.json"


def update_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Writes `files`, by relative path, and deletes our earlier ones that are not among them."""
    contents = {name: text.encode() for name, text in files.items()}
    hashes = {name: _hash(content) for name, content in contents.items()}
    earlier = _read_manifest(folder)

    names = sorted({*hashes, *earlier})
    found = (_obstacle(folder, name, earlier.get(name), hashes.get(name)) for name in names)
    if obstacles := list(dict.fromkeys(filter(None, found))):
        raise PqcoreError(
            f"{'; '.join(obstacles)}. Nothing was written. "
            "Move or delete what is in the way, or choose another folder."
        )

    for name in earlier.keys() - hashes.keys():
        (folder / name).unlink(missing_ok=True)
    contents[MANIFEST] = (json.dumps({"sha256": hashes}, indent=2) + "\n").encode()
    for name, content in contents.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != content:  # or make would rebuild it all
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _obstacle(folder: Path, name: str, old: str | None, new: str | None) -> str | None:
    """Why this file may not be replaced or deleted. `old` and `new` are its hashes."""
    path = folder / name
    for parent in path.parents:
        if (parent.exists() or parent.is_symlink()) and not parent.is_dir():
            return f"{parent} is not a folder"
    if path.is_symlink() or path.is_dir():
        return f"{path} was not written by pqcore"
    if not path.exists() or _hash(path.read_bytes()) in (old, new):
        return None
    return f"{path} has been edited" if old else f"{path} was not written by pqcore"


def _read_manifest(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        hashes = dict(json.loads(path.read_bytes())["sha256"])
        # These files may be deleted, so none may lie outside the folder.
        if all(_stays_inside(name) for name in hashes):
            return hashes
    except (ValueError, KeyError, TypeError):
        pass
    raise PqcoreError(
        f"{path} is not the list of files that pqcore wrote. Delete it, or choose another folder."
    )


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in re.split(r"[/\\]", name)
