"""The versions that every report names."""

import platform
from importlib.metadata import version


def tool_versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("pqcore", "amaranth")}
    return packages | {"python": platform.python_version()}
