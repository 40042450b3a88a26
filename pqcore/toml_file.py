"""Reads the TOML files that users write."""

import tomllib
from pathlib import Path
from typing import Any

from pqcore.errors import PqcoreError


def read_toml(path: Path, kind: str, newest_format: int) -> dict[str, Any]:
    """Its keys in lower case, without its checked `format`."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise PqcoreError(f"cannot read the {kind} file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise PqcoreError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise PqcoreError(f"{path} is not valid TOML: {error}.") from None
    settings = {key.lower(): value for key, value in table.items()}
    if len(settings) != len(table):
        raise PqcoreError(f"{path} gives a key twice, in different letter case. Keep one.")
    version = settings.pop("format", 1)
    if type(version) is not int or not 1 <= version <= newest_format:
        raise PqcoreError(
            f"{path} says format = {version!r}, but this pqcore reads {kind} files up to format "
            f"{newest_format}. Give a number with no quotes, or upgrade pqcore."
        )
    return settings
