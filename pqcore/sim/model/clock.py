"""The timing model: when each instruction passes the commit point, and why no sooner.

It keeps the rules of `pqcore.timing`, and sees only the stream of instructions. So the same clock
times the model's own run, and follows that of the RTL.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from pqcore.config import Config
from pqcore.isa.background import BackgroundInstruction
from pqcore.isa.disassemble import identify
from pqcore.isa.fields import registers_in
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import BaseInstruction, Kind, writes_csr
from pqcore.memory_map import BANK_BIT
from pqcore.sim.model.queue import QueueTiming
from pqcore.sim.record import Retired
from pqcore.timing import COMMIT_LATENCY, ISSUES_ALONE

NO_WORD = 0  # stands for an instruction that was not fetched; it is not a legal one

_REDIRECTING = (Kind.JALR, Kind.MRET, Kind.FENCE_I)
_PAIR_TO_EXECUTE = 2  # cycles


@dataclass(slots=True)
class _Work:
    """What a unit does while the core runs on."""

    reason: str
    steps: bytes = b""
    start: int = 0  # the cycle that it would have begun in, had it never been stopped


@dataclass(slots=True)
class _Shape:
    """All that timing needs to know of one instruction word."""

    record: Instruction | None = None
    sources: tuple[int, ...] = ()
    destinations: tuple[int, ...] = ()
    latency: int = 0
    reason: str = ""  # why an instruction that reads its result waits
    port_cycles: int = 0  # beyond the first, where the register file has too few ports
    predicted: bool = False
    step: int = 4  # from its pc to that of the word that is fetched after it
    awaits: tuple[_Work, ...] = ()
    effect: "Callable[[_Shape, Retired], None] | None" = None


class Clock:
    """Call `issue` and then `retire` for each instruction.

    Times here leave out the cycles in which the whole pipeline stands still.
    """

    def __init__(self, config: Config, word_at: Callable[[int], int]) -> None:
        """`word_at` reads memory, for the word that an instruction might pair with."""
        self._config, self._timing, self._word_at = config, config.timing, word_at
        self._code = range(config.code.base, config.code.end)
        self._owners = config.owners
        self._shapes: dict[int, _Shape] = {}
        self._partners: dict[tuple[int, int], _Shape | None] = {}
        self._shape = _Shape()
        self._frozen = self._issue = 0
        self._queue = QueueTiming() if self._timing.has_queue else None
        self._fetch_depth = 4 if self._queue else 2  # from an address to execute
        self._arrival = self._fetch_depth  # when the next instruction reaches execute
        self._decode_free = 0  # when the last instruction left decode
        self._restart_fetch()
        self._ready, self._reasons = [0] * 32, [""] * 32
        self._unfetched: tuple[int, ...] = ()  # times at which no instruction can arrive
        self._work = {
            each.name: _Work(f"{each.name} busy", bytes(each.start_up))
            for each in config.added
            if not each.pipelined
        }
        self._on_bus = [self._work[each.name] for each in config.added if each.is_coprocessor]

        self.in_pair = False  # the next instruction has issued beside the last
        self.pairs = 0
        self.stalls: Counter[str] = Counter({"reset": self._arrival + 1})
        self.on_stall: Callable[[str, int], None] | None = None

    @property
    def decode_cycle(self) -> int:
        """When the next instruction leaves decode, which is where interrupts are taken."""
        return self._arrival + self._frozen - 1

    def issue(self, word: int, pc: int) -> int:
        """The cycle in which `word` reaches commit."""
        shape = self._shape = self._shapes.get(word) or self._learn(word)
        if self.in_pair:
            self.in_pair = False
            self.pairs += 1
            return self._issue + self._frozen + 1

        sources, awaits = shape.sources, shape.awaits
        if (self._queue or self._timing.pairs) and (partner := self._pair_stage(word, pc)):
            sources, awaits, self.in_pair = sources + partner.sources, awaits + partner.awaits, True
        while self._arrival in self._unfetched:
            self._delay("fetch port", 1)
        time, ready, latest = self._arrival, self._ready, 0
        for register in sources:
            if ready[register] > time:
                time, latest = ready[register], register
        if latest:
            self._stall(self._reasons[latest], time - self._arrival)
        self._issue, self._arrival = time, time + 1
        if shape.port_cycles:
            self.wait("register ports", shape.port_cycles)
        for work in awaits:
            self.wait(
                work.reason, max(work.start + len(work.steps) - self._issue - self._frozen, 0)
            )
        return self._issue + self._frozen + 1

    def wait(self, reason: str, cycles: int) -> None:
        """The instruction stays in execute for that much longer."""
        self._issue += cycles
        self._delay(reason, cycles)

    def freeze(self, reason: str, cycles: int) -> None:
        """It stays in commit for that much longer, and nothing else moves."""
        self._frozen += cycles
        self._stall(reason, cycles)

    def retire(self, record: Retired) -> int:
        """Returns the cycles for which it stayed in commit beyond the first."""
        if record.trap:
            if self._shape.effect == self._access:
                self._take_bus()
            self._flush("trap", self._timing.redirect_penalty)
            return 0
        shape = self._shape
        for register in shape.destinations:
            self._ready[register] = self._issue + shape.latency
            self._reasons[register] = shape.reason
        if shape.effect is None:
            return 0
        before = self._frozen
        shape.effect(shape, record)
        return self._frozen - before

    def _stall(self, reason: str, cycles: int) -> None:
        if cycles:
            self.stalls[reason] += cycles
            if self.on_stall:
                self.on_stall(reason, cycles)

    def _delay(self, reason: str, cycles: int) -> None:
        """The next instruction arrives that much later."""
        self._arrival += cycles
        self._stall(reason, cycles)

    def _flush(self, reason: str, penalty: int) -> None:
        """All that is younger is cancelled, and fetch starts again."""
        self.in_pair = False
        self._delay(reason, penalty)
        self._restart_fetch()

    def _restart_fetch(self) -> None:
        if self._queue:
            self._queue.restart(self._arrival - _PAIR_TO_EXECUTE)

    def _pair_stage(self, word: int, pc: int) -> _Shape | None:
        """Gives the instruction's partner, if it has one. Both leave the queue."""
        shape, queue = self._shape, self._queue
        address = pc + shape.step
        partner = self._partner(word, self._word_at(address)) if address in self._code else None
        if queue:
            time = max(queue.next_ready(), self._decode_free)
            self._decode_free = self._arrival - 1
            queue.pop(time, predicted=shape.predicted)
            if partner is None or queue.next_ready() > time:
                return None
            queue.pop(time, predicted=partner.predicted)
        return partner

    # The effects.

    def _access(self, _: _Shape, record: Retired) -> None:
        if self._on_bus:
            self._take_bus()
        if self._config.single_port_ram and not record.address >> BANK_BIT & 1:
            # That is the bank that fetch uses, so this cycle's fetch is lost.
            self._unfetched = (*self._unfetched[-1:], self._issue + self._fetch_depth)
        if self._timing.wait_states and record.address in self._config.ram:
            self.freeze("wait states", self._timing.wait_states)

    def _take_bus(self) -> None:
        """The coprocessor stands still if it wanted the bus in this cycle."""
        for work in self._on_bus:
            step = self._issue + self._frozen - work.start
            if step < len(work.steps) and work.steps[step]:
                work.start += 1 + self._timing.wait_states

    def _start_work(self, shape: _Shape, record: Retired) -> None:
        assert isinstance(shape.record, BackgroundInstruction)
        steps = shape.record.steps_for(shape.record.arguments(record.word, record.ports))
        work = self._work[self._owners[shape.record.mnemonic].name]
        work.steps = steps.replace(b"\1", b"\1" + bytes(self._timing.wait_states))
        work.start = self._issue + self._frozen + 1
        self._await_unit(shape, record)

    def _jump(self, shape: _Shape, _: Retired) -> None:
        self._take("jump", shape)

    def _branch(self, shape: _Shape, record: Retired) -> None:
        assert shape.record
        if shape.record.reference(record.operand0, record.operand1):
            self._take("taken branch", shape)
        elif shape.predicted:
            self._flush("loop exit", self._timing.jump_penalty)

    def _take(self, reason: str, shape: _Shape) -> None:
        if not shape.predicted:
            self._flush(reason, self._timing.jump_penalty)
        elif not self._queue:
            self._delay(reason, max(self._timing.jump_penalty - 1, 0))
        elif not self.in_pair:
            target_arrives = self._queue.next_ready() + _PAIR_TO_EXECUTE
            self._delay(reason, max(target_arrives - self._arrival, 0))

    def _redirect(self, shape: _Shape, _: Retired) -> None:
        assert shape.record
        self._flush(shape.record.mnemonic, self._timing.redirect_penalty)

    def _await_unit(self, shape: _Shape, _: Retired) -> None:
        assert shape.record
        mnemonic = shape.record.mnemonic
        self.freeze(self._owners[mnemonic].name, self._timing.latencies[mnemonic] - shape.latency)

    def _learn(self, word: int) -> _Shape:
        shape = self._shapes[word] = _Shape(record := identify(word, self._config.instructions))
        if record is None:
            return shape
        timing, mnemonic = self._timing, record.mnemonic
        shape.sources = registers_in(word, record.reads)
        shape.destinations = registers_in(word, record.writes)
        shape.latency = timing.latencies[mnemonic]
        shape.reason = timing.result_reason(mnemonic)
        reads, writes = timing.registers[mnemonic]
        shape.port_cycles = max(
            (reads - 1) // timing.read_ports, (writes - 1) // timing.write_ports, 0
        )

        if mnemonic.startswith("fence"):
            shape.awaits = tuple(self._work.values())
        if not isinstance(record, BaseInstruction):
            if not (owner := self._owners[mnemonic]).pipelined:
                in_background = isinstance(record, BackgroundInstruction)
                shape.latency = min(shape.latency, COMMIT_LATENCY)
                shape.effect = self._start_work if in_background else self._await_unit
                if owner.is_coprocessor:  # they take turns
                    shape.awaits = tuple(self._on_bus)
                elif owner.name in self._work:
                    shape.awaits = (self._work[owner.name],)
        elif record.kind in (Kind.LOAD, Kind.STORE):
            shape.effect = self._access
        elif record.kind in (Kind.JAL, Kind.BRANCH):
            assert record.immediate_field
            offset, is_jal = record.immediate_field.extract(word), record.kind is Kind.JAL
            shape.predicted = timing.predicts and (is_jal or offset < 0)
            shape.step = offset if shape.predicted else shape.step
            shape.effect = self._jump if is_jal else self._branch
        elif record.kind in _REDIRECTING or (record.kind is Kind.CSR and writes_csr(record, word)):
            shape.effect = self._redirect
        return shape

    def _partner(self, word: int, following: int) -> _Shape | None:
        if (word, following) not in self._partners:
            first, second = self._shape, self._shapes.get(following) or self._learn(following)
            pairs = (
                first.record
                and second.record
                and self._timing.issue_together(
                    first.record.mnemonic,
                    second.record.mnemonic,
                    first.destinations,
                    second.sources + second.destinations,
                )
                and not any(each.fits(word) or each.fits(following) for each in ISSUES_ALONE)
            )
            self._partners[word, following] = second if pairs else None
        return self._partners[word, following]
