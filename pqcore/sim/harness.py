"""What the two RTL engines simulate. driver.py is its Python side.

The logic that decides when Python must look is hardware too, so an engine has only to serve the
RAM and to hand over `report` in each cycle with `attention`.
"""

from collections.abc import Sequence
from itertools import product

from amaranth.hdl import Cat, Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.isa.fields import REGISTER_FIELDS, WORD_MASK, Pattern
from pqcore.isa.instruction import MAX_RESULTS, MAX_SOURCES, READ_PORT, Instruction
from pqcore.isa.privileged import Csr
from pqcore.isa.role import Domain
from pqcore.isa.rv32i import RV32I
from pqcore.isa.stack_guard import STACK_POINTER
from pqcore.memory_map import BANK_BIT, FINISHER
from pqcore.pipeline.core import WATCHER
from pqcore.pipeline.patterns import is_one_of, matches_any
from pqcore.pipeline.watch.probe import PROBE
from pqcore.pipeline.watch.retire import RETIRED
from pqcore.sim.behind_wishbone import BehindWishbone
from pqcore.sim.buffers import FENCES, commands
from pqcore.sim.record import BRIEF, BRIEF_FORMAT
from pqcore.sim.residues import safe_values
from pqcore.soc.memories import Memories
from pqcore.soc.soc import Soc

CLOCK_PERIOD = 20e-9  # only waveforms show it
READS_CYCLE = Pattern(WORD_MASK & ~REGISTER_FIELDS["rd"].mask, RV32I["csrrs"].encode(imm=Csr.CYCLE))
FREE_RANGES = 5  # of addresses, in which a store needs no attention

CONTROLS = data.StructLayout(
    {
        **dict.fromkeys(("max_cycles", "probe_from"), 64),
        **dict.fromkeys(("entry", "tohost", "seed", "patience", "error_bytes"), 32),
        **dict.fromkeys(("free_starts", "free_sizes"), data.ArrayLayout(32, FREE_RANGES)),
        # One range around all the buffers that a coprocessor owns.
        **dict.fromkeys(("owned_start", "owned_size"), 32),
        **dict.fromkeys(("received_data", "wait_states"), 8),
        **dict.fromkeys(("received", "ended", "random_waits", "random_interrupts"), 1),
        **dict.fromkeys(("trace", "sparse_trace", "batches", "marks"), 1),
    }
)
EVENTS = data.StructLayout(
    {
        "cycle": 64,
        "last_pc": 32,
        "next_pc": 32,
        "exit_code": 16,
        **dict.fromkeys(("finished", "send", "send_data", "take", "polled", "expired"), 8),
        **dict.fromkeys(("hung", "external_edge", "bus_refused"), 8),
    }
)
CONTROL_BYTES = (CONTROLS.size + 31) // 32 * 4
# A report has the events, the probe, the registers, and one record or a pair.
REGISTERS_AT, RECORD_BYTES = (EVENTS.size + PROBE.size) // 8, RETIRED.size // 8
RECORDS_AT = REGISTERS_AT + 32 * 4
REPORT_BYTES = RECORDS_AT + 2 * RECORD_BYTES

# The ports of the harness.
INPUTS = ("controls", "fetch_word", "next_word", "read_data")
OUTPUTS = ("fetch_index", "data_request", "data_index", "write_lanes", "write_data")
OUTPUTS += ("attention", "report")
BATCH_OUTPUTS = ("has_brief", "brief")  # which only the compiled engine reads


def brief_bytes(config: Config) -> int:
    return config.issue_width * BRIEF_FORMAT.size


def _briefly(records: Sequence[data.View]) -> Value:
    briefs = [Cat((each[name] | Const(0, 32))[:32] for name in BRIEF) for each in records]
    main_is_younger = records[0].is_younger[0]
    return Mux(main_is_younger, Cat(reversed(briefs)), Cat(briefs))


def is_on_chip(module: tuple[str, ...]) -> bool:
    """Whether an FPGA would have this part of the harness too."""
    return "soc" in module and WATCHER not in module


def _is_outside(lane: Value, values: range) -> Value:
    """The lane is signed. Moved so that the range starts at zero, it needs one comparison."""
    return (lane + -values.start % (1 << len(lane)))[: len(lane)] > values[-1] - values.start


def _registers(m: Module, records: Sequence[data.View]) -> Value:
    """A copy of all 32, for a backtrace, as they were before this cycle's records."""
    m.submodules.registers = copy = Memory(shape=32, depth=32, init=[])
    for record, lane in product(records, range(MAX_RESULTS)):
        port = copy.write_port()
        m.d.comb += [
            port.en.eq(1),  # a write to a spare word simulates faster than one that may not happen
            port.addr.eq(Mux(record.valid[0], record[f"destination{lane}"], 0)),
            port.data.eq(record[f"result{lane}"]),
        ]
    ports = [copy.read_port(domain="comb") for _ in range(1, 32)]
    m.d.comb += [port.addr.eq(number) for number, port in enumerate(ports, 1)]
    return Cat(Const(0, 32), *(port.data for port in ports))


class Harness(wiring.Component):
    """RAM indices count words. The engine answers both ports in the next cycle.

    With `memories`, the core is the one that `generate` makes, behind its Wishbone ports.
    """

    controls: data.View
    fetch_index: Signal
    fetch_word: Signal
    next_word: Signal  # the one after it
    data_request: Signal
    data_index: Signal
    write_lanes: Signal
    write_data: Signal
    read_data: Signal
    attention: Signal
    report: Signal
    has_brief: Signal
    brief: Signal  # of what retires in this cycle, the older first

    def __init__(self, config: Config, memories: Memories | None = None) -> None:
        self._config, self._memories = config, memories
        index = range(config.ram.size // 4)
        super().__init__(
            {
                "controls": In(CONTROLS),
                "fetch_index": Out(index),
                "fetch_word": In(32),
                "next_word": In(32),
                "data_request": Out(1),
                "data_index": Out(index),
                "write_lanes": Out(4),
                "write_data": Out(32),
                "read_data": In(32),
                "attention": Out(1),
                "report": Out(8 * RECORDS_AT + config.issue_width * RETIRED.size),
                "has_brief": Out(1),
                "brief": Out(8 * brief_bytes(config)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        controls = self.controls
        noise, events = Signal(32), Signal(EVENTS)
        soc, loading = self._add_soc(m, noise, events)
        fetch, bus, serial = soc.ram_fetch, soc.ram_data, soc.serial
        main, memory = soc.retired[0], soc.retired[-1]  # the pipes of units, and of accesses
        retires = main.valid[0] | memory.valid[0]

        with m.If(controls.random_waits | controls.random_interrupts):  # xorshift
            mixed = noise
            for shift in (13, -17, 5):
                mixed = (mixed ^ mixed.shift_left(shift))[:32]
            m.d.sync += noise.eq(Mux(noise.any(), mixed, controls.seed | 1 << 31))
        toggles = Mux(soc.external_interrupt, noise[8:11], noise[8:16]) == 0
        with m.If(controls.random_interrupts & toggles & ~loading):
            m.d.sync += soc.external_interrupt.eq(~soc.external_interrupt)

        # Data that is not valid is garbled, to catch a core that takes it too early.
        delay = Signal(8)
        takes_port = self._config.single_port_ram & bus.request & ~bus.address[BANK_BIT]
        waits = controls.wait_states + Mux(controls.random_waits & noise[0], noise[1:3], 0)
        m.d.sync += [
            fetch.valid.eq(~(controls.random_waits & noise[3:5].all()) & ~takes_port | loading),
            delay.eq(Mux(bus.request, waits + 1, delay - delay.any())),
        ]
        m.d.comb += [
            self.fetch_index.eq(self._index(fetch.address)),
            fetch.word.eq(Mux(fetch.valid, self.fetch_word, noise)),
            fetch.next_word.eq(Mux(fetch.valid, self.next_word, ~noise)),
            self.data_request.eq(bus.request),
            self.data_index.eq(self._index(bus.address)),
            self.write_lanes.eq(Mux(bus.write, bus.byte_enables, 0)),
            self.write_data.eq(bus.write_data),
            bus.done.eq(delay == 1),
            bus.read_data.eq(Mux(bus.done, self.read_data, noise)),
            serial.can_send.eq(1),
            serial.received.eq(controls.received),
            serial.received_data.eq(controls.received_data),
            serial.line_break.eq(controls.ended),
        ]

        cycle, last_pc, next_pc = Signal(64), Signal(32), Signal(32)
        main_is_last = main.valid[0] & (main.is_younger[0] | ~memory.valid[0])
        m.d.sync += cycle.eq(cycle + 1)
        with m.If(main_is_last):
            m.d.sync += [last_pc.eq(main.pc), next_pc.eq(main.next_pc)]
        with m.Elif(retires):
            m.d.sync += [last_pc.eq(memory.pc), next_pc.eq(memory.next_pc)]

        idle, was_external = Signal(32), Signal()
        m.d.sync += [
            idle.eq(Mux(retires | events.hung[0], 0, idle + 1)),
            was_external.eq(soc.external_interrupt),
        ]
        with m.If(loading):
            m.d.sync += [cycle.eq(0), idle.eq(0)]

        traps = Cat(each.trap[0] for each in soc.retired).any()
        registers = Mux(traps | events.expired[0], _registers(m, soc.retired), 0)
        watched = Cat(
            controls.trace,
            Mux(controls.sparse_trace, Cat(map(self._is_landmark, soc.retired)).any(), 0),
            traps,
            main.valid[0] & self._has_suspect_operand(main),
            Cat(each.valid[0] & self._concerns_coprocessor(each) for each in soc.retired).any(),
            memory.valid[0] & self._is_notable_access(memory),
        )
        wants_input = serial.polled & ~controls.received & ~controls.ended
        m.d.comb += [
            # Packing is slow, so it is done only when needed.
            self.report.eq(Mux(self.attention, Cat(events, soc.probe, registers, *soc.retired), 0)),
            self.has_brief.eq(controls.batches & retires),
            self.brief.eq(Mux(self.has_brief, _briefly(soc.retired), 0)),
            events.cycle.eq(cycle),
            events.last_pc.eq(last_pc),
            events.next_pc.eq(next_pc),
            events.hung.eq(controls.patience.any() & (idle == controls.patience)),
            events.external_edge.eq(soc.external_interrupt ^ was_external),
            events.expired.eq(cycle == controls.max_cycles),
            events.exit_code.eq(soc.exit_code),
            events.finished.eq(soc.finished),
            events.send.eq(serial.send),
            events.send_data.eq(serial.send_data),
            events.take.eq(serial.take),
            events.polled.eq(serial.polled),
            self.attention.eq(
                retires & watched.any()
                | soc.finished
                | serial.send
                | serial.take
                | wants_input
                | (cycle >= controls.probe_from)
                | controls.marks & soc.probe.mark_pc.any()
                | events.expired[0]
                | events.hung[0]
                | events.external_edge[0]
                | events.bus_refused[0]
            ),
        ]
        return m

    def _add_soc(self, m: Module, noise: Value, events: data.View) -> tuple[Soc, Value]:
        """Also gives whether the run has yet to begin."""
        config, controls = self._config, self.controls
        if self._memories is None:
            m.submodules.soc = soc = Soc(config, reset_address=controls.entry, retire_port=True)
            return soc, Const(0)
        core = BehindWishbone(config, self._memories, reset_address=controls.entry)
        soc = Soc(config, retire_port=True, core=core)
        m.submodules.soc = ResetInserter(core.loading)(soc)
        m.d.comb += [
            core.noise.eq(noise[16:]),
            core.error_bytes.eq(controls.error_bytes),
            events.bus_refused.eq(core.refusing),
        ]
        return soc, core.loading

    def _index(self, address: Value) -> Value:
        """The SoC reads RAM at any address, and an engine must not look beyond its array."""
        ram = self._config.ram
        index = address[2 : ram.address_bits]
        return index if ram.is_power_of_two else Mux(index < ram.size // 4, index, 0)

    def _is_notable_access(self, record: data.View) -> Value:
        address = record.address
        return (
            (record.word[:7] == RV32I["sw"].opcode) & ~self._is_free(address)
            | (address == FINISHER.base)
            | address[-1] & (address == self.controls.tohost)
        )

    def _is_free(self, address: Value) -> Value:
        ranges = zip(self.controls.free_starts, self.controls.free_sizes, strict=True)
        return Cat((address - start)[:32] < size for start, size in ranges).any()

    def _has_suspect_operand(self, record: data.View) -> Value:
        """Whether it is a modular instruction outside its domain, which Python must judge."""
        groups: dict[tuple[Domain, tuple[range, ...]], list[Instruction]] = {}
        for each in self._config.instructions:
            if each.domain:
                by_port = [each.domain.values] * MAX_SOURCES
                for name, values in zip(each.reads, safe_values(each), strict=True):
                    by_port[READ_PORT[name]] = values
                groups.setdefault((each.domain, tuple(by_port)), []).append(each)
        suspects = []
        for (domain, by_port), instructions in groups.items():
            outside = Cat(
                _is_outside(record[f"operand{port}"][shift : shift + domain.lane_bits], values)
                for port, values in enumerate(by_port)
                for shift in domain.shifts
            )
            suspects.append(Mux(is_one_of(record.word, instructions), outside.any(), 0))
        return Cat(suspects).any()

    def _concerns_coprocessor(self, record: data.View) -> Value:
        if not (own := commands(self._config)):
            return Const(0)
        start, size = self.controls.owned_start, self.controls.owned_size
        matters = ((record.address - start)[:32] < size) | is_one_of(record.word, FENCES)
        return is_one_of(record.word, own) | Mux(size.any(), matters, 0)

    def _is_landmark(self, record: data.View) -> Value:
        """Whether a sparse trace has it."""
        outside = [each for extension in self._config.outside for each in extension.instructions]
        wanted = [*(RV32I[name] for name in ("jal", "jalr", "mret")), *outside]
        patterns = [READS_CYCLE, *(each.pattern for each in wanted)]
        is_landmark = matches_any(record.word, patterns) | (record.destination0 == STACK_POINTER)
        return record.valid[0] & is_landmark
