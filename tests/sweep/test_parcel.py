"""What a job takes with it to a worker of a cluster."""

import pickle

import pytest
from support import ROOT

from pqcore.config import Config
from pqcore.sweep import cluster
from pqcore.sweep.jobs import Simulation
from pqcore.sweep.suites import Benchmark

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    "names", [["kyber"], ["hamming.py"], ["kyber", "hamming.py"]], ids="+".join
)
def test_a_worker_gets_the_same_core_from_its_own_copies(names, monkeypatch):
    config = Config(extensions=[EXAMPLES / name for name in names])
    job = Simulation(config, Benchmark("ntt", ()), "model", "zig", "zig")
    parcel = pickle.loads(pickle.dumps(cluster.Parcel.of(job)))

    def describe(job):
        copies = job.config.extensions
        return [any(each.is_relative_to(EXAMPLES) for each in copies), job.config.meanings]

    monkeypatch.setattr(Simulation, "run", describe)
    monkeypatch.setattr(cluster, "collect", lambda work, *arguments: work(*arguments))
    assert cluster._perform(parcel) == [False, config.meanings]
