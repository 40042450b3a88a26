"""Runs instructions one at a time, by their reference functions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pqcore.isa.disassemble import identify
from pqcore.isa.fields import CSR_IMMEDIATE, REGISTER_FIELDS, WORD_MASK
from pqcore.isa.instruction import MAX_RESULTS, MAX_SOURCES, READ_PORT
from pqcore.isa.privileged import CSR_NAMES, READ_ONLY_CSRS, Cause, Interrupt
from pqcore.isa.rv32i import BaseInstruction, Kind, writes_csr
from pqcore.sim.model.clock import NO_WORD, Clock
from pqcore.sim.model.csrs import Csrs
from pqcore.sim.model.devices import Devices
from pqcore.sim.model.stack_guard import StackGuard, is_watched
from pqcore.sim.record import INTERRUPT_BIT, Retired
from pqcore.sim.run import Run

_FOREVER = 1 << 62


class _TrapError(Exception):
    def __init__(self, cause: int, value: int = 0) -> None:
        self.cause, self.value = cause, value


@dataclass(slots=True)
class _Decoded:
    word: int
    record: Any
    perform: Callable[["_Decoded", int, int, int], int]  # from the operands to the first result
    sources: tuple[int, ...] = (0,) * MAX_SOURCES  # by read port; x0 for a port that is not read
    destinations: tuple[int, ...] = (0,) * MAX_RESULTS
    immediate: int = 0


class Hart:
    def __init__(self, run: Run, preview: Callable[[Retired], None] | None = None) -> None:
        """`preview` sees a coprocessor's instruction before it does all of its work at once."""
        self._preview = preview
        config = self._config = run.config
        self.pc = run.image.entry
        self.registers = [0] * 32
        self._memory, self._ram_base, self._ram_size = run.memory, config.ram.base, config.ram.size
        self._code_size = config.code.size
        self._words = memoryview(run.memory).cast("I")
        self.devices, self._bus_errors = Devices(run), run.bus_errors
        self.csrs = Csrs(self.devices, config)
        self.clock = Clock(config, lambda address: self._words[address - self._ram_base >> 2])
        self._stack_guard = StackGuard()
        self._decoded: dict[int, _Decoded] = {}
        self._owners = config.owners
        self._states = {e: e.make_state(run.memory, config.ram) for e in config.all_extensions}
        # What an instruction may set, beside returning its first result.
        self._cycle = self._next_pc = self._address = self._second_result = 0

    def step(self) -> Retired:
        """Runs the next instruction, or takes an interrupt in its place."""
        if self.csrs.armed and (line := self.due_interrupt()):
            return self.interrupt(line)
        return self.execute()

    def due_interrupt(self) -> int | None:
        if self.csrs.armed and not self.clock.in_pair:
            return self.csrs.most_urgent(self.clock.decode_cycle)
        return None

    def execute(self, cycle: int | None = None) -> Retired:
        """Runs the next instruction. Counters and timers see `cycle`, or else the model's own."""
        pc, clock, registers = self.pc, self.clock, self.registers
        offset = pc - self._ram_base
        if not 0 <= offset < self._code_size:
            return self._trap(clock.issue(NO_WORD, pc), 0, Cause.FETCH_FAULT, pc)
        word = self._words[offset >> 2]
        decoded = self._decoded.get(word) or self._decode(word)

        predicted = clock.issue(word, pc)
        self._cycle = predicted if cycle is None else cycle
        self._next_pc = pc + 4
        self._address = self._second_result = 0
        x, y, z = decoded.sources
        a, b, c = registers[x], registers[y], registers[z]
        try:
            result = decoded.perform(decoded, a, b, c) & WORD_MASK
        except _TrapError as trap:
            return self._trap(self._cycle, word, trap.cause, trap.value)

        first, second = decoded.destinations
        if first:
            registers[first] = result
        if second:
            registers[second] = self._second_result
        self.csrs.retired += 1
        self.pc = self._next_pc
        # Retired's own constructor would cost a tenth of the model's time.
        # fmt: off
        record = tuple.__new__(Retired, (
            self._cycle, pc, word, a, b, c, first and result, second and self._second_result,
            self._address, self.pc, first, second, 0, 0,
        ))
        # fmt: on
        held = clock.retire(record)
        return record._replace(cycle=record.cycle + held) if held else record

    def interrupt(self, line: int) -> Retired:
        return self._trap(self.clock.issue(NO_WORD, self.pc), 0, INTERRUPT_BIT | line, 0)

    def _trap(self, cycle: int, word: int, cause: int, value: int) -> Retired:
        self._stack_guard.forget()
        pc, self.pc = self.pc, self.csrs.enter_trap(cause, self.pc, value)
        record = Retired(cycle, pc, word, 0, 0, 0, 0, 0, value, self.pc, 0, 0, int(cause), 1)
        self.clock.retire(record)
        return record

    def _decode(self, word: int) -> _Decoded:
        record = identify(word, self._config.instructions)
        decoded = self._decoded[word] = _Decoded(word, record, self._illegal)
        if record is None:
            return decoded
        numbers = {name: field.extract(word) for name, field in REGISTER_FIELDS.items()}
        ports = {READ_PORT[name]: numbers[name] for name in record.reads}
        decoded.sources = tuple(ports.get(port, 0) for port in range(MAX_SOURCES))
        decoded.destinations = (*(numbers[name] for name in record.writes), 0, 0)[:MAX_RESULTS]
        if isinstance(record, BaseInstruction):
            decoded.perform = getattr(self, f"_{record.kind.name.lower()}")
            if record.immediate_field:
                decoded.immediate = record.immediate_field.extract(word)
            if record.kind is Kind.COMPUTE and record.immediate_field:
                decoded.perform, decoded.immediate = (
                    self._compute_immediate,
                    decoded.immediate & WORD_MASK,
                )
            if is_watched(record, word):
                decoded.perform = partial(self._guarded, decoded.perform)
        else:
            decoded.perform = self._extension
        return decoded

    def _guarded(
        self, perform: Callable[..., int], decoded: _Decoded, a: int, b: int, c: int
    ) -> int:
        record, csrs = decoded.record, self.csrs
        step = decoded.immediate if record.immediate_field else b
        if self._stack_guard.traps(
            record, decoded.word, a, step, limit=csrs.stack_limit, number=csrs.retired
        ):
            raise _TrapError(Cause.STACK_OVERFLOW)
        return perform(decoded, a, b, c)

    # One method for each Kind, and these two.

    def _illegal(self, *_: object) -> int:
        raise _TrapError(Cause.ILLEGAL_INSTRUCTION)

    def _extension(self, decoded: _Decoded, *operands: int) -> int:
        record = decoded.record
        extension = self._owners[record.mnemonic]
        arguments = self._states[extension] + record.arguments(decoded.word, operands)
        if not record.accepts(*arguments):
            raise _TrapError(Cause.ILLEGAL_INSTRUCTION)
        if self._preview and extension.is_coprocessor:
            self._preview(Retired(self._cycle, self.pc, decoded.word, *operands, *[0] * 8))
        results = record.evaluate(*arguments)
        first, self._second_result = (*results, 0, 0)[:MAX_RESULTS]
        return first

    def _compute(self, decoded: _Decoded, a: int, b: int, _: int) -> int:
        return decoded.record.reference(a, b)

    def _compute_immediate(self, decoded: _Decoded, a: int, *_: int) -> int:
        return decoded.record.reference(a, decoded.immediate)

    def _lui(self, decoded: _Decoded, *_: int) -> int:
        return decoded.immediate

    def _auipc(self, decoded: _Decoded, *_: int) -> int:
        return self.pc + decoded.immediate

    def _jump(self, target: int) -> int:
        if target & 3:
            raise _TrapError(Cause.MISALIGNED_FETCH, target & WORD_MASK)
        self._next_pc = target & WORD_MASK
        return self.pc + 4

    def _jal(self, decoded: _Decoded, *_: int) -> int:
        self._stack_guard.forget()
        return self._jump(self.pc + decoded.immediate)

    def _jalr(self, decoded: _Decoded, a: int, *_: int) -> int:
        self._stack_guard.forget()
        return self._jump(a + decoded.immediate & ~1)

    def _branch(self, decoded: _Decoded, a: int, b: int, _: int) -> int:
        if decoded.record.reference(a, b):
            self._jump(self.pc + decoded.immediate)
        return 0

    def _locate(self, decoded: _Decoded, base: int, misaligned: Cause, fault: Cause) -> int | None:
        """The offset of an access in RAM, or None for a device."""
        address = self._address = base + decoded.immediate & WORD_MASK
        size = decoded.record.access_size
        if address % size:
            raise _TrapError(misaligned, address)
        if self._cycle in self._bus_errors:
            raise _TrapError(fault, address)
        if 0 <= address - self._ram_base < self._ram_size:
            return address - self._ram_base
        if not self.devices.answer(address, size):
            raise _TrapError(fault, address)
        return None

    def _load(self, decoded: _Decoded, a: int, *_: int) -> int:
        offset = self._locate(decoded, a, Cause.MISALIGNED_LOAD, Cause.LOAD_FAULT)
        size, extend = decoded.record.access_size, decoded.record.reference
        if offset is None:
            return extend(self.devices.load(self._address, size, self._cycle))
        return extend(int.from_bytes(self._memory[offset : offset + size], "little"))

    def _store(self, decoded: _Decoded, a: int, b: int, _: int) -> int:
        offset = self._locate(decoded, a, Cause.MISALIGNED_STORE, Cause.STORE_FAULT)
        size = decoded.record.access_size
        if offset is None:
            self.devices.store(self._address, size, b, self._cycle)
        else:
            self._memory[offset : offset + size] = b.to_bytes(4, "little")[:size]
        return 0

    def _csr(self, decoded: _Decoded, a: int, *_: int) -> int:
        record, number, field = (
            decoded.record,
            decoded.immediate,
            CSR_IMMEDIATE.extract(decoded.word),
        )
        writes = writes_csr(record, decoded.word)
        if number not in CSR_NAMES or (writes and number & READ_ONLY_CSRS == READ_ONLY_CSRS):
            raise _TrapError(Cause.ILLEGAL_INSTRUCTION)
        old = self.csrs.read(number, self._cycle)
        if writes:
            self.csrs.write(
                number, record.reference(old, a if record.reads else field), self._cycle
            )
        return old

    def _fence(self, *_: object) -> int:
        return 0

    _fence_i = _fence

    def _ecall(self, *_: object) -> int:
        raise _TrapError(Cause.ECALL)

    def _ebreak(self, *_: object) -> int:
        raise _TrapError(Cause.BREAKPOINT)

    def _mret(self, *_: object) -> int:
        return self._jump(self.csrs.leave_trap())

    def _wfi(self, *_: object) -> int:
        now = self._cycle - 1  # it waits in execute
        if self.csrs.most_urgent(now) is None:
            if self.csrs.most_urgent(now + 1):  # raised by the store just ahead
                cycles = 1
            else:
                timed = self.csrs.enables(Interrupt.TIMER)
                cycles = self.devices.cycles_to_timer(now) if timed else _FOREVER
            self.clock.wait("wfi", cycles)
            self._cycle += cycles
        return 0
