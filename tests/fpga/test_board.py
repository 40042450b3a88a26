"""Board files, and all that is checked before any hardware is made."""

import pytest
from support import ROOT

from pqcore import Config, Machine, PqcoreError
from pqcore.bench import ntt
from pqcore.fpga import board_file, pll
from pqcore.fpga.board import load_board
from pqcore.fpga.capacity import shortages
from pqcore.fpga.flow import Design
from pqcore.toolchain.compiler import find_compiler

RV32IM, PQVALUE = Config.preset("rv32im"), Config.preset("pqvalue")
EXAMPLE = ROOT / "examples" / "my_board.toml"
HX8K = 'platform = "ice40_hx8k_b_evn.ICE40HX8KBEVNPlatform"\nclock_mhz = 24\nram_size = "4K"\n'
UP5K = """device = "ice40up5k"
package = "sg48"
oscillator_mhz = 12
clock_mhz = 18
single_port_ram = true
[pins]
rx = 6
tx = 9
flash_cs_n = 16
flash_clk = 15
flash_copi = 14
flash_cipo = 17
"""


@pytest.mark.parametrize("name", [*board_file.shipped(), EXAMPLE])
@pytest.mark.parametrize("config", [RV32IM, PQVALUE], ids=lambda config: config.name)
def test_each_board_makes_its_clock_and_holds_the_default_firmware(name, config):
    design = Design(config, load_board(name))
    assert design.clock_mhz == pytest.approx(design.board.clock_mhz, rel=pll.TOLERANCE)
    assert ntt.firmware(design.config, find_compiler()).extent.end < design.config.ram.end


def test_the_default_firmware_has_stack_enough_on_the_smallest_board(write):
    config = load_board("ulx3s-12f").fit(RV32IM)
    program = write("ntt.elf", ntt.firmware(config, find_compiler()).file)
    assert ntt.parse(Machine(config, engine="model").run(program).output)


@pytest.mark.parametrize("mhz", [10, 25, 50, 55, 60, 62.5, 65, 100])
def test_ecp5_pll_stays_within_its_data_sheet(mhz):
    dividers = pll.closest(pll.ecp5_choices(25), mhz)
    assert 25 / dividers.reference * dividers.feedback / dividers.output == pytest.approx(mhz)
    assert 400 <= dividers.vco_mhz <= 800


def test_ice40_pll_agrees_with_icepll():
    # icepll -i 12 -o 20.25 gives DIVR 0, DIVF 53 and DIVQ 5.
    assert pll.closest(pll.ice40_choices(12), 20.25) == pll.Dividers(12, 1, 54, 32)


def test_the_esp32s_boot_pins_are_pulled_up():
    lines = Design(RV32IM, load_board("ulx3s-12f")).sources["top.lpf"].splitlines()
    for pin in ("L2", "F1"):
        (index,) = (n for n, line in enumerate(lines) if f'SITE "{pin}"' in line)
        assert "PULLMODE=UP" in lines[index + 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "mhz", "wanted"),
    [
        (UP5K + "clock = 35", None, ["SB_PLL40_PAD"]),
        (UP5K + "clock = 20", None, ["SB_PLL40_CORE"]),
        ('pll_input = "pad"\n' + UP5K + "clock = 20", None, ["SB_PLL40_PAD"]),
        (UP5K + "clock = 35", 12, []),
        ('base = "ulx3s-12f"', 25, []),
    ],
)
def test_the_form_of_the_pll(write, text, mhz, wanted):
    rtlil = Design(RV32IM, load_board(write("b.toml", text)), mhz=mhz).sources["top.il"]
    assert [
        each for each in ("SB_PLL40_PAD", "SB_PLL40_CORE", "EHXPLLL") if each in rtlil
    ] == wanted


def test_a_presets_table_follows_the_instructions_not_the_name(write):
    text = 'base = "icebreaker"\nclock_mhz = 18\nseed = 2\ntrim = "timer"\n[preset.rv32im]\nseed = 3\ntrim = []'
    board = load_board(write("b.toml", text))
    plain = Design(RV32IM.with_settings(name="mine", trim="mtval"), board)
    assert (plain.clock_mhz, plain.board.seed, plain.config.trim) == (18, 3, ("mtval",))
    extended = Design(RV32IM.with_settings(extensions="pqvalue"), board)
    assert (extended.board.seed, extended.config.trim) == (2, ("timer",))


def test_a_files_own_clock_wins_over_its_bases_presets(write):
    write("folder/first.toml", EXAMPLE.read_text())
    board = load_board(write("folder/second.toml", 'base = "first.toml"\nclock_mhz = 30'))
    assert Design(RV32IM, board).clock_mhz == 30


def test_a_file_from_windows(write):
    text = EXAMPLE.read_text().replace('"G2"', '"g2"').replace("BG381", "caBGA381")
    board = load_board(write("b.toml", "\ufeff" + text.replace("\n", "\r\n").replace("rx", "RX")))
    assert (board.package, board.pins) == ("BG381", load_board(EXAMPLE).pins)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 2", "upgrade pqcore"),
        ("", "device is missing"),
        ('base = "bad.toml"', "base leads back"),
        ('base = "ulx3"', "Did you mean 'ulx3s'"),
        ("clock = 50", "unknown key 'clock'"),
        ('clock_mhz = "50"', "clock_mhz must be a number"),
        ("clock_mhz = nan", "clock_mhz must be a number"),
        ("seed = true", "seed must be a whole number"),
        ("baud = 0", "baud must be"),
        ('trim = ["clock"]', "trim must be one of"),
        ('ram_size = "50K"', "ram_size must be a multiple of 4K"),
        ('device = "XC7A35T"', "device must be one of"),
        ('description = "a\\u001b[2J"', "description must be a line"),
        ('programmer = "--bulk-erase"', "programmer must be"),
        ("pull_up = ['A1\"; LOCATE']", "pull_up must be a pin"),
        ('[pins]\nrx = "6\\nset_io x 7"', "pins.rx must be a pin"),
        ("[pins]\nbaud = 9600", "baud is under [pins]"),
        ("pins = 3", "pins must be a table"),
        ("[preset.pqvalu]", "Did you mean 'pqvalue'"),
        ("[preset.rv32im]\nseed = 0", "preset.rv32im.seed must be"),
        ('platform = "ulx3s.Nothing"', "amaranth-boards has no"),
        ('platform = "arty_a7.ArtyA7_35Platform"', "not a board that pqcore fits"),
        ('platform = "icestick.ICEStickPlatform"', "not a board that pqcore fits"),
        ('base = "ulx3s"\npackage = "SG48"', "package must be one of"),
        ('base = "ulx3s"\nsingle_port_ram = true', "has none"),
        ('base = "ulx3s"\noscillator_mhz = 12', "pins.clock go together"),
        ('base = "ulx3s"\npull_up = ["G2"]', "shares a pin"),
        ('base = "ulx3s"\nreset_button = "knob"', "no reset button 'knob'"),
        ('base = "ulx3s"\nreset_button = "led"', "not an input"),
        ('base = "icebreaker"\n[pins]\nrx = "4"', "pins.tx is missing"),
        ('base = "icebreaker"\nspeed = 8', "speed means nothing"),
        ('base = "icebreaker"\nram_size = "64K"', "single-port RAM is 128K"),
        (UP5K.split("flash")[0] + "clock = 35", "no SPI flash"),
    ],
)
def test_a_bad_file_is_named_with_its_key(write, text, words):
    with pytest.raises(PqcoreError) as raised:
        load_board(write("bad.toml", text))
    assert "bad.toml" in str(raised.value)
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("text", "size", "words"),
    [
        ('base = "ulx3s-12f"', "64K", "34 block RAMs, 2 more than the 32 .* 60K or less"),
        ('base = "ulx3s"', "64M", "412K or less"),
        (HX8K, "8K", "one read port.* 4K or less"),
    ],
)
def test_an_impossible_ram_size(write, text, size, words):
    with pytest.raises(PqcoreError, match=words):
        Design(RV32IM.with_settings(ram_size=size), load_board(write("b.toml", text)))


def test_a_device_of_another_family_than_the_platform(write):
    with pytest.raises(PqcoreError, match="not of its platform's family"):
        load_board(write("b.toml", 'base = "ulx3s"\ndevice = "iCE40UP5K"'))


def test_an_ecp5_that_is_too_full_to_route_is_refused():
    board = load_board("ulx3s-25f")
    assert "do not route" in shortages({"luts": 24_273}, board)[0]
    assert not shortages({"luts": 24_000}, board)
    assert not shortages({"luts": 12_000}, load_board("ulx3s-12f"))
