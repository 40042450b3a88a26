"""The suites of hashes and whole schemes."""

import json
import subprocess
import sys

import pytest
from support import ROOT, assert_refused, cli

from pqcore import Config, PqcoreError
from pqcore.bench import scheme_results, worth
from pqcore.cli.display import progress
from pqcore.sim import contracts
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.progress import Countdown

MAX = Config.preset("max")


def figures(suite, *configs, engine="compiled", **options):
    results = scheme_results.simulate(
        suite, configs, engine=engine, compiler=find_compiler(), **options
    )
    assert results.as_table().row_count == len(results.figures()) and results.notes()
    return {(row["name"], row["config"]): row for row in results.figures()}


def test_a_scheme_is_reported_beside_published_figures():
    result = cli("bench", "mlkem", "--config", "max", "--only", "768", "--json")
    keygen, _, decaps = json.loads(result.stdout)["rows"]
    assert (keygen["name"], decaps["published"]["Ye et al."]) == ("mlkem768_keygen", 197_000)
    assert decaps["published"]["RISQrypt"] == 35_000
    assert keygen["microseconds"] == round(keygen["cycles"] / keygen["clock_mhz"], 1)
    assert sum(decaps["shares"].values()) == decaps["cycles"] and all(decaps["shares"].values())
    assert 3 * 512 < decaps["stack_bytes"] <= 8192 < decaps["code_bytes"]


@pytest.mark.slow
def test_signing_counts_its_rounds():
    row = figures("mldsa", MAX, only=["65"], messages=4)["mldsa65_sign", "max"]
    assert row["messages"] == 4 and row["rounds"] > 1
    assert 40_000 < row["cycles"] / row["rounds"] < 210_000


@pytest.mark.slow
def test_the_form_of_mldsa_is_reported():
    configs = [MAX, MAX.with_settings(name="lean", mldsa_form="small")]
    results = scheme_results.simulate(
        "mldsa", configs, engine="compiled", compiler=find_compiler(), only=["65"], messages=1
    )
    assert [row["form"] for row in results.figures()] == ["fast"] * 3 + ["small"] * 3
    assert "ML-DSA-65 is in its small form on lean." in results.notes()


@pytest.mark.slow
def test_hashes():
    rows = figures("sha3", Config.preset("rv32im"), MAX, only=["SHA3_512"])
    assert rows["sha3_512", "max"]["cycles"] < 400 < rows["sha3_512", "rv32im"]["cycles"] < 15_000


def test_a_wrong_primitive_gets_no_figure_and_an_idle_instruction_a_warning(
    write, caplog, monkeypatch
):
    def config(source, replaced):
        write("own.c", source)
        text = (ROOT / "examples/hamming.py").read_text(encoding="utf-8")
        text = text.replace("unit=Hamming", f"unit=Hamming, replaces={replaced}")
        return Config.preset("rv32im", extensions=[write("own.py", text)])

    wrong = config("void pq_keccak_f1600(void) {}", {"pq_keccak_f1600": "own.c"})
    with pytest.raises(PqcoreError, match="breaks the contract of pq_keccak_f1600"):
        figures("sha3", wrong, engine="model", only=["sha3_512"])
    monkeypatch.setattr(contracts, "check_outside", lambda *_, **__: 0)  # as if it slipped through
    with pytest.raises(PqcoreError, match="sha3_512 gave a wrong result"):
        figures("sha3", wrong, engine="model", only=["sha3_512"])
    figures("sha3", config("", {}), engine="model", only=["sha3_512"])
    assert "hamming never ran" in caplog.text


def test_options_of_other_suites_are_refused():
    assert_refused(cli("bench", "mlkem", "--only", "769"), "'769'", "512, 768, 1024")
    assert_refused(cli("bench", "ntt", "--messages", "3"), "--messages is for schemes, mldsa")
    assert_refused(cli("bench", "lattice", "--config", "pqvalue"), "try max")


@pytest.mark.slow
def test_one_outside_instruction_speeds_up_mlkem(caplog):
    plain, faster = Config.preset("rv32im"), Config.load(ROOT / "examples/binomial.toml")
    rows = figures("mlkem", plain, faster, only=["768"])
    saved = (
        rows["mlkem768_encaps", "rv32im"]["cycles"] - rows["mlkem768_encaps", "binomial"]["cycles"]
    )
    assert saved > 5000
    assert "never ran" not in caplog.text


@pytest.mark.slow
def test_the_breakdown_moves_time_out_of_hashing():
    results = scheme_results.breakdown(
        [Config.preset("pqvalue")], engine="compiled", compiler=find_compiler()
    )
    rows = {(row["name"], row["config"]): row for row in results.figures()}
    plain, unit = (rows["mldsa65_verify", name] for name in ("pqvalue", "pqvalue+keccak"))
    assert plain["shares"]["hashing"] > 0.8 * plain["cycles"] > 10 * unit["cycles"]
    assert abs(plain["shares"]["polynomials"] - unit["shares"]["polynomials"]) < 100
    assert (plain["published"]["total"], unit["published"]["total"]) == (3_712_000, 511_000)
    assert results.as_table().row_count == 6


@pytest.mark.slow
def test_what_an_instruction_is_worth():
    table = worth.worth(
        "lattice", [MAX], engine="compiled", compiler=find_compiler(), only=["accept12"]
    )
    (row,) = table.as_json()["rows"]
    assert row["cycles_without"] > 1.05 * row["cycles"]
    assert 0 < row["luts"] < row["unit_luts"] and table.as_table().row_count == 1


@pytest.mark.thorough
@pytest.mark.slow
def test_hqc_and_slhdsa():
    rows = figures("slhdsa", MAX) | figures("hqc", Config.preset("horcrux"), only=["1"])
    assert len(rows) == 6 and all(
        row["cycles"] < min(row["published"].values()) for row in rows.values()
    )


def test_only_its_own_suite_loads_the_lgpl_package():
    script = """if True:
        import contextlib, importlib, pkgutil, sys
        import pqcore.cli

        def bench(*arguments):
            with contextlib.suppress(SystemExit):
                pqcore.cli.main(["bench", *arguments, "--config", "rv32im", "--engine", "model"])
            print("loaded" if "slhdsa" in sys.modules else "absent")

        for command in pkgutil.iter_modules(pqcore.cli.__path__, "pqcore.cli."):
            importlib.import_module(command.name)
        bench("sha3", "--only", "sha3_512")
        bench("slhdsa", "--only", "128s", "--messages", "1")  # refused, by the oracle's estimate
    """
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert "sha3_512" in result.stdout, result.stderr
    assert result.stdout.split()[-2:] == ["absent", "loaded"]


def test_a_run_of_hours_is_refused_at_once():
    result = cli("bench", "slhdsa", "--only", "128s", "--config", "rv32im", "--messages", "1")
    assert_refused(result, "would take about", "such as max")


def test_a_long_run_shows_an_estimate_and_its_progress(capsys):
    with progress():
        countdown = Countdown("it", 80_000_000)
        for cycle in range(0, 80_000_000, 100_000):
            countdown.reach(cycle)
    first, *others = capsys.readouterr().err.splitlines()
    assert first == "Running it: about 80 million cycles"
    assert [line.split()[2] for line in others] == ["0%,", "25%,", "50%,", "75%,"]
