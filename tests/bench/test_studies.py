import json

import pytest
from support import cli

from pqcore import Config, PqcoreError
from pqcore.bench import studies
from pqcore.toolchain.compiler import find_compiler


def ntt_cycles(suite, key, *options):
    result = cli("bench", suite, "--json", "--engine", "model", *options)
    assert result.returncode == 0, result.stderr
    rows = json.loads(result.stdout)["rows"]
    return {key(row): row["cycles"] for row in rows if row["name"] == "mldsa_ntt"}


@pytest.mark.slow
def test_fewer_passes_are_faster():
    cycles = ntt_cycles("fusion", lambda row: row["fusion"], "--config", "btf")
    assert cycles["8x1"] > cycles["2+2+2+2"] > cycles["2+3+3"] > cycles["4+4"]


@pytest.mark.thorough
@pytest.mark.slow
def test_more_pairing_is_faster():
    cycles = ntt_cycles("pairing", lambda row: (row["butterfly_latency"], row["pairing"]))
    for latency in studies.LATENCIES:
        assert cycles[latency, "none"] > cycles[latency, "loads"] > cycles[latency, "loads+stores"]


def test_a_wrong_kernel_gives_no_figure(monkeypatch):
    idle = ".globl mldsa_ntt, mldsa_intt\nmldsa_ntt: mldsa_intt: ret\n"
    monkeypatch.setattr(studies, "ntt_kernels", lambda *_, **__: idle)
    with pytest.raises(PqcoreError, match="wrong result"):
        studies.fusion([Config.preset("rv32im")], engine="model", compiler=find_compiler())
