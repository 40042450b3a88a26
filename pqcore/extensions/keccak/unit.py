"""The Keccak unit: the 1600-bit state, a round a cycle, and four bytes at a time in or out.

The state is read as four banks, each with one byte of every word, so that four bytes at any
position take one from each. An instruction reads them in the cycle that takes it. In the next,
it answers, or writes them back changed. The instruction behind it is then four bytes further on,
or is a seek, so it never reads a byte that is still to be written.

Signals are a lane wide at most, because simulators are slow on wider ones.
"""

from collections.abc import Sequence
from functools import reduce
from operator import xor

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore import StatefulUnit
from pqcore.reference.keccak import (
    LANE_BITS,
    LANES,
    ORIGINS,
    ROTATIONS,
    ROUND_CONSTANTS,
    ROUNDS,
    lane,
)
from pqcore.units.logic import from_table, named, registered

from .chain import CHAINS, LOADS, ChainInput
from .samplers import Samplers

POSITION_BITS = 8
_BANKS = 4
_LANE_BYTES = LANE_BITS // 8
_THREE_BYTES = ("keccak.squeeze3", "keccak.uniform12", "keccak.uniform23")


class _Round(wiring.Component):
    """`after` is a round of `before`; or with no rounds left, `word` in every place, or `block`.

    So the state needs no multiplexer before it, and a bit costs two 4-input LUTs: theta with
    the gate that makes it zero, and chi with the OR that brings in those.
    """

    before: list[Signal]
    running: Signal
    rounds_left: Signal
    word: Signal  # zero while running
    block: list[Signal]  # the same
    after: list[Signal]

    def __init__(self) -> None:
        super().__init__(
            {
                "before": In(LANE_BITS).array(LANES),
                "running": In(1),
                "rounds_left": In(range(ROUNDS + 1)),
                "word": In(32),
                "block": In(LANE_BITS).array(LANES),
                "after": Out(LANE_BITS).array(LANES),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        parities = [Signal(LANE_BITS, name=f"parity{x}") for x in range(5)]
        for x, parity in enumerate(parities):
            m.d.comb += parity.eq(reduce(xor, (self.before[lane(x, y)] for y in range(5))))
        effects = [parities[x - 1] ^ parities[(x + 1) % 5].rotate_left(1) for x in range(5)]

        moved = [Signal(LANE_BITS, name=f"moved{index}") for index in range(LANES)]
        for signal, origin in zip(moved, ORIGINS, strict=True):
            mixed = self.before[origin] ^ effects[origin % 5]
            m.d.comb += signal.eq(Mux(self.running, mixed.rotate_left(ROTATIONS[origin]), 0))

        constant = from_table([0, *reversed(ROUND_CONSTANTS)], self.rounds_left)
        for index, after in enumerate(self.after):
            y, x = divmod(index, 5)
            chi = moved[index] ^ (~moved[lane(x + 1, y)] & moved[lane(x + 2, y)])
            iota = chi ^ constant if index == 0 else chi
            m.d.comb += after.eq(iota | (self.word.replicate(2) | self.block[index]))
        return m


class KeccakUnit(StatefulUnit):
    is_prompt = True

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.round = round_ = _Round()
        lanes = [Signal(LANE_BITS, name=f"lane{index}") for index in range(LANES)]
        position = Signal(POSITION_BITS)
        taken = self.valid & self.ready

        # Beside the position is the row that each bank has its next byte in.
        rows = [Signal(POSITION_BITS - 2, name=f"row{bank}") for bank in range(_BANKS)]
        moved = Signal.like(position)
        with m.If(self.runs("keccak.clear", "keccak.permute", *LOADS)):
            m.d.comb += moved.eq(0)
        with m.Elif(self.runs("keccak.seek")):
            m.d.comb += moved.eq(self.sources[0][:POSITION_BITS])
        with m.Else():
            m.d.comb += moved.eq(position + Mux(self.runs(*_THREE_BYTES), 3, 4))
        with m.If(taken & ~self.runs("keccak.tell", "keccak.keep", "keccak.tally")):
            m.d.sync += position.eq(moved)
            for bank, row in enumerate(rows):
                m.d.sync += row.eq((moved + (_BANKS - 1 - bank))[2:POSITION_BITS])

        rounds_left, running = round_.rounds_left, round_.running
        loading, chaining = Signal(), Signal()  # a recall or a chain step first fills the state
        m.d.sync += [loading.eq(taken & self.runs(*LOADS)), chaining.eq(taken & self.runs(*CHAINS))]
        with m.If(taken & self.runs("keccak.permute") | chaining):
            m.d.sync += [rounds_left.eq(ROUNDS), running.eq(1), self.ready.eq(0)]
        with m.Elif(taken & self.runs(*LOADS)):
            m.d.sync += self.ready.eq(0)
        with m.Elif(loading):
            m.d.sync += self.ready.eq(1)
        with m.Elif(running):
            is_last = rounds_left == 1
            m.d.sync += [rounds_left.eq(rounds_left - 1), running.eq(~is_last)]
            m.d.sync += self.ready.eq(is_last)
        m.d.comb += self.busy.eq(running | loading)

        # The first cycle: what the second needs. Only those that act wait for `valid`.
        clearing, absorbing = Signal(), Signal()
        m.submodules.samplers = samplers = Samplers()
        m.d.sync += [
            self.done.eq(taken),
            clearing.eq(taken & self.runs("keccak.clear")),
            absorbing.eq(taken & self.runs("keccak.absorb")),
            samplers.samples12.eq(taken & self.runs("keccak.uniform12")),
            samplers.samples23.eq(taken & self.runs("keccak.uniform23")),
            samplers.exchanges.eq(taken & self.runs("keccak.tally")),
        ]

        telling = registered(m, "telling", self.runs("keccak.tell"))
        three_bytes = registered(m, "three_bytes", self.runs("keccak.squeeze", "keccak.squeeze3"))
        fourth_byte = registered(m, "fourth_byte", self.runs("keccak.squeeze"))
        operand = registered(m, "operand", self.sources[0])
        origin = registered(m, "origin", position)
        written_rows = [registered(m, f"written_row{bank}", row) for bank, row in enumerate(rows)]

        state_bytes = [each.word_select(at, 8) for each in lanes for at in range(_LANE_BYTES)]
        by_bank = Cat(select(state_bytes[bank::_BANKS], row) for bank, row in enumerate(rows))
        by_bank = named(m, "by_bank", by_bank)
        in_order = select([by_bank.rotate_right(8 * n) for n in range(_BANKS)], position[:2])
        in_order = named(m, "in_order", Mux(clearing, 0, in_order))
        m.d.comb += samplers.next_bits.eq(in_order)
        fetched = registered(m, "fetched", in_order)

        # The second cycle: the answer, and the write.
        squeezed = Cat(Mux(three_bytes, fetched[:24], 0), Mux(fourth_byte, fetched[24:], 0))
        m.d.comb += [
            samplers.clears.eq(clearing),
            samplers.bits.eq(fetched),
            samplers.operand.eq(operand),
            self.results[0].eq(squeezed | Mux(telling, origin, 0) | samplers.word),
            self.results[1].eq(samplers.address),
        ]

        changed = named(m, "changed", Mux(absorbing, fetched ^ operand, 0))
        turned = [changed.rotate_left(8 * n) for n in range(_BANKS)]
        m.d.comb += round_.word.eq(select(turned, origin[:2]))
        m.d.comb += [port.eq(each) for port, each in zip(round_.before, lanes, strict=True)]
        m.submodules.chain = chain = ChainInput()
        m.d.sync += chain.keeps.eq(taken & self.runs("keccak.keep"))
        m.d.sync += chain.loads.eq(Cat(taken & self.runs(name) for name in LOADS))
        m.d.comb += chain.step.eq(operand)
        m.d.comb += [port.eq(each) for port, each in zip(chain.state, lanes, strict=False)]
        m.d.comb += [port.eq(each) for port, each in zip(round_.block, chain.block, strict=True)]

        everywhere = named(m, "everywhere", running | clearing | loading)
        next_bytes = [
            Mux(
                everywhere | (written_rows[at % _BANKS] == at // _BANKS),
                round_.after[at // _LANE_BYTES].word_select(at % _LANE_BYTES, 8),
                byte,
            )
            for at, byte in enumerate(state_bytes)
        ]
        with m.If(everywhere | absorbing):
            for index, each in enumerate(lanes):
                m.d.sync += each.eq(Cat(next_bytes[_LANE_BYTES * index :][:_LANE_BYTES]))
        return m


def select(choices: Sequence[Value], index: Value) -> Value:
    """Zero past the last. It is a tree, of which a simulator follows only one branch."""
    if not choices or len(index) == 0:
        return choices[0] if choices else Const(0)
    half = 1 << (len(index) - 1)
    return Mux(index[-1], select(choices[half:], index[:-1]), select(choices[:half], index[:-1]))
