"""Extensions that are folders: copies of the built-in ones, and options."""

import json
import shutil

import pytest
from support import ROOT, assert_refused, cli, slow_unless

from pqcore import Config, Machine, PqcoreError, resources
from pqcore.extensions import BUILT_IN
from pqcore.sweep.space import points
from pqcore.toolchain.library import all_sources

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

KYBER = ROOT / "examples/kyber"
FOLDERS = [path.parent.name for path in sorted(resources.PACKAGE.glob("extensions/*/__init__.py"))]
PRESET_WITH = {"keccak": "max", "lattice": "max", "clmul": "max", "hqc": "max"}


def copy_of(name, tmp_path):
    return shutil.copytree(resources.PACKAGE / "extensions" / name, tmp_path / "Zoë Li" / "mine")


def test_every_folder_is_registered():
    assert {"keccak", "lattice", "nttcop"} <= {*FOLDERS} <= BUILT_IN.keys()


@pytest.mark.parametrize("name", slow_unless(["clmul"], FOLDERS))
def test_a_copy_takes_the_place_of_the_built_in(name, tmp_path):
    original = Config.preset(PRESET_WITH.get(name, name))
    copy = original.with_settings(extensions=[folder := copy_of(name, tmp_path)])
    assert copy.extensions == tuple(folder if x == name else x for x in original.extensions)
    assert all(str(folder) in each.location for each in copy.outside) and copy.outside
    assert (copy.extension_id, copy.meanings) == (original.extension_id, ())
    if name != "clmul":
        assert all_sources(copy) == all_sources(original)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param("lattice", marks=pytest.mark.thorough), "keccak", "nttcop"]
)
def test_a_copy_gives_the_same_results_and_cycles_on_the_rtl(name, tmp_path):
    def rows(*more):
        result = cli("bench", "mlkem", "--only", "512", "--config", preset, "--json", *more)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["rows"], result.stderr

    preset = PRESET_WITH.get(name, name)
    (original, _), (copy, _) = rows(), rows("--extension", copy_of(name, tmp_path))
    assert [(x["name"], x["cycles"]) for x in copy] == [(x["name"], x["cycles"]) for x in original]


def test_firmware_tells_an_edited_copy_from_the_original(tmp_path):
    path = copy_of("clmul", tmp_path) / "instructions.py"
    config = Config.preset("rv32im", extensions=["clmul", path.parent])
    path.write_text(path.read_text().replace("(a, b) >> 32", "(a, b) >> 31"))
    edited = Config.preset("rv32im", extensions=["clmul", path.parent])
    assert not config.meanings and edited.meanings
    assert not edited.extension_id & config.extension_id


def test_a_folder_beside_a_config_file_hides_the_built_in(write, tmp_path):
    folder = shutil.copytree(resources.PACKAGE / "extensions/clmul", tmp_path / "clmul")
    file = write("c.toml", 'base = "rv32im"\nextensions = ["clmul"]')
    assert Config.load(file).extensions == (folder,)
    result = cli("config", "--config", "max", "--extension", "clmul", "--json", cwd=tmp_path)
    assert str(folder) in json.loads(result.stdout)["extensions"]
    result = cli("config", "--config", "max", "--json", cwd=tmp_path)
    assert "clmul" in json.loads(result.stdout)["extensions"]


def test_a_folder_with_no_extension(write, tmp_path):
    write("empty/notes.txt", "")
    assert_refused(cli("config", "--extension", tmp_path / "empty"), "empty", "__init__.py")
    write("loose/mine.py", "")
    assert_refused(cli("config", "--extension", tmp_path / "loose"), "name one file", "mine.py")
    write("bare/__init__.py", "x = 1")
    assert_refused(cli("config", "--extension", tmp_path / "bare"), "bare", "defines no extension")


def test_options_are_set_in_every_way_and_kept_in_a_file(write):
    config = Config.preset("rv32im", extensions=[KYBER], kyber={"latency": 2})
    assert config.latencies["kyber.ct"] == 2
    assert Config.load(write("c.toml", config.to_toml())) == config
    assert Config.load(
        write("t.toml", f"extensions = ['{KYBER}']\n[Kyber]\nLatency = 3")
    ).options == (("kyber.latency", 3),)
    printed = cli("config", "--set", "kyber.latency=4", "--extension", KYBER).stdout
    assert "# kyber.mul, latency 4" in printed
    assert Config.load(write("p.toml", printed)).latencies["kyber.mul"] == 4


def test_an_option_applies_to_the_configs_that_have_its_extension(write):
    own = write("own.toml", f"base = 'rv32im'\nextensions = ['{KYBER}']")
    program = write("p.c", '#include <pqcore.h>\nint main(void) { PQ_BENCH("r", rand()); }')
    command = ["bench", program, "--engine", "model", "--config", own, "--config", "rv32im"]
    configs = json.loads(cli(*command, "--set", "kyber.latency=1", "--json").stdout)["config"]
    assert [each.get("kyber.latency") for each in configs] == [1, None]
    assert_refused(cli(*command, "--set", "kyper.latency=1"), "no extension named kyper")


def test_a_sweep_has_one_point_where_an_option_does_not_apply():
    def labels(axes):
        axes = {"extensions": ["none", "lattice"]} | axes
        found = points([Config.preset("pqvalue")], axes, boards=0, check=lambda config: None)
        return [point.label.removeprefix("pqvalue extensions=") for point in found]

    key = "lattice.butterfly_latency"
    assert labels({key: [3, 4]}) == ["none", f"lattice {key}=3", f"lattice {key}=4"]
    for wrong, words in (("lattice.latency", "Did you mean"), ("latice.x", "no extension named")):
        with pytest.raises(PqcoreError, match=words):
            labels({wrong: [3, 4]})


def test_the_butterfly_latency_of_one_extension():
    config = Config.preset("max", butterfly_latency=4, lattice={"butterfly_latency": 3})
    assert (config.latencies["pq.mod_mul_kyb"], config.latencies["lattice.ct2"]) == (4, 3)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kyber.latency": 6}, r"from 1 to 5, not 6.*kyber.__init__\.py"),
        ({"kyber.latency": True}, "from 1 to 5, not True"),
        ({"kyber.latenci": 2}, r"Did you mean 'kyber.latency'.*__init__\.py"),
        ({"kyper.latency": 2}, "no extension named kyper.*options are: kyber.latency"),
        ({"clmul.width": 2, "extensions": ["clmul"]}, "clmul .* has no options"),
        ({"library_avoids": "kyber.cd"}, "Did you mean 'kyber.ct'"),
    ],
    ids=str,
)
def test_a_wrong_option(settings, words):
    with pytest.raises(PqcoreError, match=words):
        Config.preset("rv32im", extensions=[KYBER]).with_settings(**settings)


@pytest.mark.parametrize("latency", slow_unless([5], [1, 2, 3, 4, 5]))
def test_the_example_is_as_fast_as_pqvalue(latency):
    def cycles(config, name):
        return Machine(config, engine="model").call([], name, bytearray(512)).cycles

    own = Config.preset("rv32im", extensions=[KYBER], kyber={"latency": latency})
    for name in ("mlkem_ntt", "mlkem_intt"):
        assert cycles(own, name) <= 1.05 * cycles(
            Config.preset("pqvalue", butterfly_latency=latency), name
        )


@pytest.mark.slow
def test_a_sweep_varies_an_option():
    arguments = ["--config", "rv32im", "--extension", KYBER, "--set", "kyber.latency=1,5,9"]
    result = cli("sweep", *arguments, "--suite", "ntt", "--engine", "model", "--json")
    assert "from 1 to 5" in result.stdout + result.stderr
    assert result.stdout.count('"kyber.latency": "') >= 2
