from statistics import geometric_mean

import pytest

from pqcore import Config, PqcoreError
from pqcore.bench import cpi
from pqcore.bench.cpi_results import simulate
from pqcore.toolchain.compiler import find_compiler


@pytest.mark.slow
def test_ordinary_c_takes_under_1_3_cycles_an_instruction(cc):
    results = simulate([Config.preset("pqvalue")], engine="compiled", compiler=find_compiler(cc))
    rows = results.as_json()["rows"]
    assert [row["name"] for row in rows] == list(cpi.PROGRAMS)
    # The linked list waits for each of its loads, and the matrix product for each multiplication.
    *rows, linked_list, matrix = rows
    assert linked_list["cpi"] < 1.6 and matrix["cpi"] < 1.6
    assert sum(row["cycles"] for row in rows) < 1.3 * sum(row["instructions"] for row in rows)
    for row in rows:
        # Clang's inner loop there is six instructions, a load-use stall and a taken branch.
        assert 1 <= row["cpi"] < (8 / 6 if (cc, row["name"]) == ("zig", "insertion_sort") else 1.3)


@pytest.mark.slow
def test_general_pairing_takes_at_most_0_9_cycles_an_instruction():
    results = simulate([Config.preset("max")], engine="compiled", compiler=find_compiler("gcc"))
    ratios = [row["cpi"] for row in results.as_json()["rows"]]
    assert geometric_mean(ratios[:5]) <= 0.9
    assert max(ratios) < 1.05


def test_a_wrong_result_gets_no_figure(monkeypatch):
    others = [each for each in cpi.defines() if "state_machine" not in each]
    monkeypatch.setattr(cpi, "defines", lambda: [*others, "-DCHECKSUM_state_machine=0"])
    with pytest.raises(PqcoreError, match=r"^state_machine gave a wrong result"):
        simulate([Config.preset("rv32im")], engine="model", compiler=find_compiler())
