"""Runs a program under the tracker."""

from support import engine_for

from pqcore.leak.tracker import Tracker
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image


def leaks_in(image, config, engine="compiled"):
    tracker, simulator = Tracker(), engine_for(config, engine)
    run = run_image(simulator, image, Console(), max_cycles=10**9, prepare=tracker.attach)
    assert run.exit_code == 0
    return tracker.findings.leaks()
