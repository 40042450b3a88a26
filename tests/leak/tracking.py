"""Runs a program under the tracker."""

from support import engine_for

from pqcore.leak.tracker import Tracker
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image


def leaks_in(image, config, engine="compiled"):
    trackers = []

    def prepare(run):
        trackers.append(Tracker(run))
        run.on_batch = trackers[0].follow

    run = run_image(engine_for(config, engine), image, Console(), max_cycles=10**9, prepare=prepare)
    assert run.exit_code == 0
    return trackers[0].findings.leaks()
