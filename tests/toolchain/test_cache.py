import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pqcore.toolchain.cache import cached


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PQCORE_CACHE", str(tmp_path))


def test_an_interrupted_build_is_not_taken_for_a_finished_one():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("thing", ["key"], interrupted)
    folder = cached("thing", ["key"], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_two_at_once_build_once():
    builds = []

    def slow(folder):
        builds.append(folder)
        time.sleep(0.2)
        (folder / "whole").touch()

    with ThreadPoolExecutor() as pool:
        folders = list(pool.map(lambda _: cached("thing", ["key"], slow), range(4)))
    assert len(builds) == 1
    assert all((folder / "whole").exists() for folder in folders)


def test_keys_do_not_run_together():
    assert cached("thing", ["ab", "c"], print) != cached("thing", ["a", "bc"], print)
