"""Runs an outside program."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from pqcore.errors import PqcoreError


def run_tool(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] = {},
    seconds: float | None = None,
) -> subprocess.CompletedProcess[str]:
    """Standard output and error come back together, as `stdout`. It may raise TimeoutExpired."""
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except OSError as error:
        raise PqcoreError(f"cannot run {command[0]}: {error.strerror}.") from None
