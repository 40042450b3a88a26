import sys
from pathlib import Path

import pytest
from hypothesis import settings

# For `results`. It comes last, so that an installed pqcore is still the one under test.
sys.path.append(str(Path(__file__).parent.parent))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's own folder, and gives its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(params=["zig", pytest.param("gcc", marks=pytest.mark.slow)])
def cc(request):
    """Both compilers. GCC is not installed everywhere, so it runs with the slow tests."""
    return request.param
