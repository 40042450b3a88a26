"""Text made from the RTL, kept so that a warm run need not elaborate the design again."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from pqcore.config import Config
from pqcore.soc.memories import Memories
from pqcore.toolchain.cache import cached, source_digest

_MAKERS_OF_RTL = ("isa", "reference", "units", "primitives", "extensions", "loading")
_MAKERS_OF_RTL += ("pipeline", "soc", "sim")


def remembered(
    kind: str, config: Config, memories: Memories | None, make: Callable[[], str], *also: str
) -> str:
    """`also` is whatever else the text depends on.

    An outside extension can depend on anything, so with one the text is always made anew.
    """
    if config.outside:
        return make()

    def build(folder: Path) -> None:
        (folder / "text").write_text(make(), encoding="utf-8", newline="\n")

    settings = config.settings() | {"name": None}
    settings.pop("mldsa_form", None)  # both forms run on the same hardware
    key = [source_digest(*_MAKERS_OF_RTL), version("amaranth"), repr(settings), repr(memories)]
    return (cached(kind, [*key, *also], build) / "text").read_text(encoding="utf-8")
