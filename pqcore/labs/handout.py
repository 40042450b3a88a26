"""Copies a lab into a student's folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore import resources
from pqcore.labs.catalogue import HANDOUT, Lab
from pqcore.toolchain.outputs import copy_into

PRIMER = "primer"


def hand_out(lab: Lab, folder: Path) -> list[str]:
    """Gives the subfolders that it left out: one that the handout never names may hold answers."""
    assert lab.folder
    handout = lab.folder / HANDOUT
    text = handout.read_bytes() if handout.is_file() else b""
    text = text.replace(f"../{PRIMER}/".encode(), f"{PRIMER}/".encode())

    def is_linked(name: str) -> bool:
        return any(f"{start}{name}/".encode() in text for start in ("](", "](./", '="', "]: "))

    folders = {x.name: x for x in lab.folder.iterdir() if x.is_dir() and x.name[0] not in "._"}
    copied = {name: path for name, path in folders.items() if is_linked(name)}
    if lab.is_shipped or is_linked(PRIMER):
        primers = (each / PRIMER for each in (lab.folder, lab.folder.parent, resources.LABS))
        if primer := next(filter(Path.is_dir, primers), None):
            copied[PRIMER] = primer
    with TemporaryDirectory(prefix="pqcore-") as name:
        (relinked := Path(name, HANDOUT)).write_bytes(text)
        files = [relinked if path == handout else path for path in lab.files]
        copy_into(folder, [*files, *copied.values()])
    deeper = [f"{n}/{x.name}" for n, path in copied.items() for x in path.iterdir() if x.is_dir()]
    return sorted([*folders.keys() - copied.keys(), *deeper])
