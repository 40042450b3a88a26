import pickle

import pytest

from pqcore import Config, PqcoreError


@pytest.mark.parametrize(
    ("preset", "ports"), [("rv32im", (2, 1)), ("pqvalue1", (2, 1)), ("pqvalue", (3, 2))]
)
def test_ports_follow_from_the_instructions(preset, ports):
    config = Config.preset(preset)
    assert (config.read_ports, config.write_ports) == ports


def test_a_printed_config_loads_as_itself(write):
    config = Config.preset("pqvalue1", name='Zoë "1"', butterfly_latency=2, ram_size="256K")
    assert Config.load(write("c.toml", config.to_toml())) == config
    assert pickle.loads(pickle.dumps(config)) == config


def test_only_a_register_file_of_flip_flops_is_written_down(write):
    config = Config.preset("rv32im", register_file="Flip-Flops")
    assert Config.load(write("c.toml", config.to_toml())).register_file == "flip-flops"
    assert "register_file" not in Config.preset("rv32im").settings()


def test_a_file_as_windows_saves_it(write):
    path = write("Zoë Li/My Core.TOML", '\ufeffBase = "PQValue1"\r\nRAM_size = "64 kib"\r\n')
    assert Config.load(path) == Config.preset("pqvalue1", name="My Core", ram_size=65536)


def test_a_larger_extension_takes_the_place_of_its_part():
    assert Config.preset("pqvalue1", extensions=["pqvalue"]).extensions == ("pqvalue",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("butterfly_latnecy = 3", "'butterfly_latnecy'. Did you mean 'butterfly_latency'"),
        ("butterfly_latency = 0", "from 1 to 8"),
        ("butterfly_latency = true", "from 1 to 8"),
        ('base = "big"', "unknown preset 'big'"),
        ('extensions = ["nope"]', "unknown extension 'nope'"),
        ('ram_size = "50K"', 'multiple of 4K .* "48K" or "52K"'),
        ('ram_size = "1024M"', "to 64M"),
        ('register_file = "latches"', "unknown register_file 'latches'.* ram, flip-flops"),
        ("format = 2", "upgrade pqcore"),
        ("name = ", "not valid TOML"),
        pytest.param("ram_size = " + "1" * 5000, "not valid TOML", id="a huge number"),
        pytest.param("trim = " + "[" * 3000, "not valid TOML", id="deep lists"),
        ("options = 8", "as in keccak.slices = 8"),
        ("name = 'a'\nNAME = 'b'", "twice"),
        ("name = 'a'".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_by_name(write, content, message):
    with pytest.raises(PqcoreError, match=message) as refusal:
        Config.load(write("bad.toml", content))
    assert "bad.toml" in str(refusal.value)
