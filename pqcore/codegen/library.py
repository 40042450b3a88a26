"""The generated part of the firmware library."""

from pqcore.codegen import ntt
from pqcore.config import Config


def generated_sources(config: Config) -> dict[str, str]:
    """File names and their text."""
    return ntt.library_sources(config)
