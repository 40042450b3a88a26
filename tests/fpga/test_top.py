"""The board's top level, from its pins."""

from itertools import groupby

import pytest
from fpga.simulated_board import SimulatedBoard
from support import compiled

from pqcore import Config, PqcoreError
from pqcore.bench import ntt
from pqcore.bench.ntt_results import simulate
from pqcore.fpga.board import load_board
from pqcore.fpga.boot import flash_image
from pqcore.fpga.protocol import Cause, find_greeting
from pqcore.soc.serial import QUEUE_DEPTH, clocks_per_bit
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.platform import ABORT_STATUS

CONFIG = Config.preset("pqvalue", ram_size="64K")


def read_table(board):
    table = board.read_until(b"mlkem_intt", limit=500_000) + board.read_until(b"\n")
    return ntt.parse(table.decode())


@pytest.mark.slow
def test_the_table_comes_after_reset_and_on_a_key():
    board = SimulatedBoard(CONFIG, firmware=ntt.firmware(CONFIG, find_compiler()), in_c=True)
    (wanted,) = simulate([CONFIG], engine="model", compiler=find_compiler()).cycles
    assert read_table(board) == wanted
    board.run(3000)
    assert not board.output
    board.send(b" ")
    assert read_table(board) == wanted
    board.press_button()
    assert board.read_until(b"kernel") == b"\r\nkernel"


@pytest.mark.slow
def test_the_baud_rate_at_the_boards_own_clock():
    firmware, clock_hz = ntt.firmware(CONFIG, find_compiler()), load_board("ulx3s").clock_mhz * 1e6
    board = SimulatedBoard(CONFIG, firmware=firmware, clock_hz=clock_hz)
    assert board.read(2) == b"\r\n"


def test_0x55_at_12_mhz_and_1_mbaud_takes_12_clocks_a_bit():
    """From flash, which at a real clock also needs its time to wake."""
    config = Config.preset("rv32im", single_port_ram=True)
    text = '.section .text.init, "ax"; .globl _start; _start: li a0, 0x10000000; li a1, 0x55; sb a1, 0(a0); j .'
    flash = flash_image(b"", compiled(text, config), config)
    board = SimulatedBoard(config, flash=flash, clock_hz=12e6, baud=1_000_000)
    while board.tx and board.now < 100_000:
        board.run(1)
    levels = [0, *(board.run(1) or board.tx for _ in range(500))]
    assert [len(list(run)) for _, run in groupby(levels)][:-1] == [12] * 9
    assert board.output == b"\x55"


def board_that_echoes_late():
    text = """#include <pqcore.h>
        int main(void) { putchar('>'); while (pq_cycles() < 24000) {} for (;;) putchar(getchar()); }"""
    board = SimulatedBoard(CONFIG, firmware=compiled(text, CONFIG, ".c"))
    board.read_until(b">")
    return board


@pytest.mark.slow
def test_input_waits_until_the_program_reads_it():
    board = board_that_echoes_late()
    board.send(typed := bytes(range(QUEUE_DEPTH)))
    assert board.read(len(typed)) == typed
    board.send(b"more")
    assert board.read(4) == b"more"


@pytest.mark.slow
@pytest.mark.parametrize("too_many", [1, QUEUE_DEPTH])
def test_a_program_gets_the_input_before_a_loss_and_is_stopped_there(too_many):
    board = board_that_echoes_late()
    board.send(typed := bytes(n % 251 for n in range(QUEUE_DEPTH + too_many)))
    assert board.read(QUEUE_DEPTH - 1) == typed[: QUEUE_DEPTH - 1]
    assert board.read_until(b",") == b"\ninput was lost,"
    board.read_until(b"\n")
    assert find_greeting(board.read_until(b"\r\n"), [Cause.EXIT]).status == ABORT_STATUS


def test_a_baud_rate_that_is_off_is_refused():
    with pytest.raises(PqcoreError, match="2%"):
        clocks_per_bit(12e6, 1_843_200)
