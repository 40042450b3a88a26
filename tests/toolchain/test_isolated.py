import os
import time

import psutil
import pytest

from pqcore import PqcoreError
from pqcore.toolchain import isolated
from pqcore.toolchain.isolated import StoppedError

WORK = """
import os, subprocess, sys
from pqcore.toolchain.isolated import Allow

def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    yield [os.getpid(), child.pid]
    yield Allow(0.2)
    child.wait()

def crash():
    print("noise")
    yield 1
    os._exit(0)

def fail():
    yield 1 // 0

def swell():
    hoard = [b"x" * 2**28]
    while hoard:
        pass
    yield
"""


@pytest.fixture
def work(write, monkeypatch):
    monkeypatch.syspath_prepend(write("isolated_work.py", WORK).parent)
    return __import__("isolated_work")


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_hang_ends_with_all_that_it_started(work):
    items = isolated.stream(work.hang)
    pids = next(items)
    assert os.getpid() not in pids and all(map(is_running, pids))
    with pytest.raises(StoppedError, match=r"within 0\.2 seconds"):
        next(items)
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_crash_keeps_what_came_before(work):
    items = isolated.stream(work.crash)
    assert next(items) == 1
    with pytest.raises(StoppedError, match="crashed"):
        next(items)


def test_an_exception_names_its_line(work):
    with pytest.raises(PqcoreError, match=r"isolated_work.py:17: ZeroDivisionError"):
        list(isolated.stream(work.fail))


def test_memory_is_limited(work):
    with pytest.raises(StoppedError, match=r"more than 0\.25 GiB"):
        list(isolated.stream(work.swell, gibibytes=0.25))
