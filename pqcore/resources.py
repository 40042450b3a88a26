"""Where the files that ship with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package; a checkout keeps them beside it.
_ROOT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent

BOARDS = _ROOT / "boards"
EXAMPLES = _ROOT / "examples"
FIRMWARE = _ROOT / "firmware"
LABS = _ROOT / "labs"
