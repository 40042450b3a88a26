"""A program as the debugger sees it: between two instructions, with its break- and watchpoints."""

from typing import NamedTuple

from pqcore.isa.disassemble import identify
from pqcore.isa.fields import REGISTER_FIELDS, REGISTER_NAMES, WORD_MASK
from pqcore.isa.privileged import Csr
from pqcore.isa.rv32i import RV32I, BaseInstruction, Kind
from pqcore.sim.model.hart import Hart
from pqcore.sim.run import Run

PC, _FIRST_CSR = 32, 65  # in GDB's numbering
REGISTERS = dict(enumerate([*REGISTER_NAMES, "pc"]))
CSRS = {_FIRST_CSR + each: each.name.lower() for each in Csr}

_ACCESSES = [each for each in RV32I.values() if each.kind in (Kind.LOAD, Kind.STORE)]


class Watchpoint(NamedTuple):
    kind: str  # as GDB names them: "watch" for a write, "rwatch" for a read, "awatch" for either
    addresses: range


class Target:
    def __init__(self, run: Run, hart: Hart) -> None:
        self.run, self.hart = run, hart
        self.cycles = 0
        self.is_altered = False  # the debugger has changed a register or a byte
        self.breakpoints: set[int] = set()
        self.watchpoints: dict[Watchpoint, bytes] = {}  # with what each held when last looked at

    def register(self, number: int) -> int:
        if number in CSRS:
            return self.hart.csrs.read(number - _FIRST_CSR, self.cycles)
        return self.hart.pc if number == PC else self.hart.registers[number]

    def set_register(self, number: int, value: int) -> None:
        if number == 0 or value == self.register(number):
            return
        if number in CSRS:
            self.hart.csrs.write(number - _FIRST_CSR, value, self.cycles)
        elif number == PC:
            self.hart.pc = value & ~3
        else:
            self.hart.registers[number] = value
        self.is_altered = True

    def write(self, address: int, content: bytes) -> bool:
        """Only RAM can be written, or read: a device would act on it."""
        before = self.run.read(address, len(content))
        if len(before) != len(content):
            return False
        self.is_altered |= before != content
        self.run.write(address, content)
        return True

    def note_watched_memory(self) -> None:
        for each in self.watchpoints:
            self.watchpoints[each] = self.run.read(each.addresses.start, len(each.addresses))

    def watchpoint_hit(self) -> Watchpoint | None:
        """One that the next instruction will touch, or whose bytes a coprocessor has changed."""
        is_store, touched = self._next_access()
        for each, before in self.watchpoints.items():
            kind, watched = each
            overlaps = touched.start < watched.stop and watched.start < touched.stop
            if overlaps and kind != ("rwatch" if is_store else "watch"):
                return each
            if kind != "rwatch" and self.run.read(watched.start, len(watched)) != before:
                return each
        return None

    def _next_access(self) -> tuple[bool, range]:
        record = identify(word := self.run.word_at(self.hart.pc), _ACCESSES)
        if not isinstance(record, BaseInstruction) or not record.immediate_field:
            return False, range(0)
        base = self.hart.registers[REGISTER_FIELDS["rs1"].extract(word)]
        address = base + record.immediate_field.extract(word) & WORD_MASK
        return record.kind is Kind.STORE, range(address, address + record.access_size)
