"""The core's two memory ports, seen from the core."""

from amaranth.hdl import Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

JUMP = data.StructLayout({"taken": 1, "target": 32})

FETCH_BUS = wiring.Signature(
    {
        "address": Out(32),
        "jump": Out(JUMP),
        "unless_jump": Out(32),
        "valid": In(1),
        "word": In(32),
        "error": In(1),
        "next_address": Out(32),
        "next_word": In(32),
        "has_next": In(1),
        "invalidate": Out(1),
    }
)

DATA_BUS = wiring.Signature(
    {
        "request": Out(1),
        "address": Out(32),
        "write": Out(1),
        "byte_enables": Out(4),
        "write_data": Out(32),
        "done": In(1),
        "read_data": In(32),
        "error": In(1),
    }
)


class FetchBus(wiring.PureInterface):
    """The core shows an address in every cycle, and `valid` answers that of the cycle before.

    A memory that needs longer refuses, by leaving `valid` low. The core then shows the same address
    again, or another if it has changed its mind. `valid` is low in the first cycle after a reset.

    A `fence.i` raises `invalidate` for one cycle, when all older stores are done. A memory that
    keeps copies of words must read them anew, beginning with the address of that cycle.

    `address` is the jump's target if it is taken, and else `unless_jump`. A memory with an address
    multiplexer of its own can use those, to keep the late `taken` for its last level of logic.

    For paired issue, a memory that can also give the word after `word` raises `has_next`.
    That counts only without `error`. `next_address` is `address` + 4, but ready as early.
    """

    address: Signal
    jump: data.View
    unless_jump: Signal
    valid: Signal
    word: Signal
    error: Signal
    next_address: Signal
    next_word: Signal
    has_next: Signal
    invalidate: Signal


class DataBus(wiring.PureInterface):
    """A request lasts one cycle and cannot be refused; `done` answers it in a later cycle.

    The next request comes in the cycle of `done` at the earliest. `write` is high only beside
    `request`. `byte_enables` has a bit for each byte of the word that is moved. `error` counts only
    beside `done`.
    """

    request: Signal
    address: Signal
    write: Signal
    byte_enables: Signal
    write_data: Signal
    done: Signal
    read_data: Signal
    error: Signal
