"""Follows the secrets of a run. tracker.c does most of that, and stops here for the rest."""

import ctypes
import mmap
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from ctypes import Structure, c_uint32, c_uint64, c_void_p
from functools import cache, partial
from pathlib import Path

from pqcore.errors import PqcoreError
from pqcore.isa import marks
from pqcore.isa.extension import Extension
from pqcore.leak.decoding import PLAIN_CSRS, Decoded, decoded
from pqcore.leak.findings import Calls, Dependence, Findings, check_marked_bytes
from pqcore.leak.unit_circuit import MAX_CYCLES, library_of
from pqcore.memory_map import CLINT
from pqcore.sim import builders
from pqcore.sim.backtrace import Backtrace
from pqcore.sim.record import BRIEF_FORMAT
from pqcore.sim.run import Run
from pqcore.sim.translate import UntranslatableError

SOURCES = [Path(__file__).with_name(name) for name in ("tracker.c", "rules.h", "unit_bench.h")]

# tracker.c has these three too.
_AT_END, _TO_DECODE, _FOR_UNIT, _AT_MARK, _AT_LEAK, _STUCK = range(6)


class _Tracked(Structure):
    _fields_ = (("value", c_uint32), ("secret", c_uint32), ("marks", c_uint64))


class _State(Structure):
    _fields_ = (
        ("registers", _Tracked * 32),
        ("csrs", _Tracked * len(PLAIN_CSRS)),
        *((name, c_uint32) for name in ("ram_base", "ram_size", "timer_base", "timer_size")),
        *((name, c_void_p) for name in ("values", "secrets", "marks")),
        ("decoded", ctypes.POINTER(Decoded)),
        ("units", c_void_p * 256),
        ("running", c_void_p),
        *((name, c_uint64) for name in ("marks_read", "jumps", "leaked_marks")),
        *((name, c_uint32) for name in ("leaks", "next")),
    )


@cache
def tracking_library() -> ctypes.CDLL:
    path = builders.shared_library(SOURCES, ["cc", "-O2"], [], lambda folder: [])
    return ctypes.CDLL(str(path))


class Tracker:
    """Call `attach` before the run begins, and read `findings` after it.

    Without `obeys_marks`, the program's own marks and labels count for nothing.
    """

    def __init__(
        self,
        while_building: Callable[[], AbstractContextManager[None]] = nullcontext,
        *,
        obeys_marks: bool = True,
    ) -> None:
        self._while_building, self._obeys_marks = while_building, obeys_marks

    def attach(self, run: Run) -> None:
        self._run, run.on_batch = run, self._follow
        self._library, ram = tracking_library(), run.config.ram
        self._decoded = cache(partial(decoded, config=run.config))
        self.marks_on_constants = 0

        # Mapped memory starts as zeros, and takes no room until it is written.
        sizes = ram.size, ram.size, 8 * ram.size, ctypes.sizeof(Decoded) * ram.size // 4
        self._arrays = [(ctypes.c_char * n).from_buffer(mmap.mmap(-1, n)) for n in sizes]
        self._arrays[0].raw = bytes(run.memory)
        state = self._state = _State()
        state.values, state.secrets, state.marks, table = map(ctypes.addressof, self._arrays)
        state.decoded = ctypes.cast(table, ctypes.POINTER(Decoded))
        state.ram_base, state.ram_size = ram.base, ram.size
        state.timer_base, state.timer_size = CLINT.base, CLINT.size

        self._registers, self._jumps, self._callers = [0] * 32, -1, Calls()
        self._backtrace = Backtrace(run.image, run.config, self._registers, self._word_at)
        self.findings = Findings(run, self._backtrace)

    @property
    def marks_read(self) -> int:
        return self._state.marks_read

    def declare(self, address: int, size: int, marked_in: Calls | None) -> None:
        """These bytes of RAM become a secret from that place, or else public."""
        mark = self.findings.mark(marked_in) if marked_in else 0
        self._library.pq_declare(ctypes.byref(self._state), address, size, c_uint64(mark))
        if any(address in each for each in self._run.image.read_only):
            self.marks_on_constants |= mark

    def _follow(self, batch: bytes) -> None:
        state, count = self._state, len(batch) // BRIEF_FORMAT.size
        state.next = 0
        while (stop := self._library.pq_follow(ctypes.byref(state), batch, count)) != _AT_END:
            _, pc, word, *_ = BRIEF_FORMAT.unpack_from(batch, state.next * BRIEF_FORMAT.size)
            if stop == _TO_DECODE:
                self._decode(pc, word)
            elif stop == _FOR_UNIT:
                self._add_unit(self._decoded(word).detail)
            elif stop == _STUCK:
                raise PqcoreError(
                    f"the {self._extension(self._decoded(word).detail).name} unit was still busy "
                    f"{MAX_CYCLES:,} cycles after an instruction, which is the limit. Give it "
                    "less work at a time."
                )
            elif stop == _AT_MARK:
                if self._obeys_marks:
                    self._mark(pc, word)
                state.next += 1
            else:
                for kind in (each for each in Dependence if state.leaks & each.bit):
                    self.findings.add(kind, self._calls(pc), state.leaked_marks)
                state.next += 1

    def _decode(self, pc: int, word: int) -> None:
        table, index = self._state.decoded, (pc - self._state.ram_base) // 4
        table[index] = self._decoded(word)
        table[index].has_public_result = self._obeys_marks and pc in self._run.image.public_results

    def _extension(self, index: int) -> Extension:
        return self._run.config.all_extensions[index]

    def _add_unit(self, index: int) -> None:
        extension = self._extension(index)
        try:
            with self._while_building():
                library = ctypes.CDLL(str(library_of(extension, self._run.config)))
        except UntranslatableError as error:
            raise PqcoreError(
                f"secrets cannot be followed through the {extension.name} unit, since it has "
                f"{error}. Build the unit without that."
            ) from None
        library.pq_create.restype = c_void_p
        unit = self._state.units[index] = library.pq_create()
        weakref.finalize(self, library.pq_destroy, c_void_p(unit))

    def _calls(self, pc: int) -> Calls:
        if self._jumps != self._state.jumps:  # callers are slow to find, and change only at a jump
            self._jumps = self._state.jumps
            self._registers[:] = (each.value for each in self._state.registers)
            self._callers = tuple(self._backtrace.calls(pc))[1:]
        return pc, *self._callers

    def _word_at(self, address: int) -> int:
        offset = address - self._state.ram_base
        return int.from_bytes(
            self._arrays[0][offset : offset + 4] if offset >= 0 else b"", "little"
        )

    def _mark(self, pc: int, word: int) -> None:
        address, size = (self._state.registers[n].value for n in self._decoded(word).sources[:2])
        is_secret = marks.SECRET.fits(word)
        check_marked_bytes(self._run, "PQ_SECRET" if is_secret else "PQ_PUBLIC", pc, address, size)
        if size:
            self.declare(address, size, self._calls(pc) if is_secret else None)
