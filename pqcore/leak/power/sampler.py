"""Runs a program up to its first mark, and from there again and again, recording its region."""

import ctypes
import json
from collections.abc import Callable, Sequence
from ctypes import Structure, c_bool, c_uint32, c_void_p
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa import marks
from pqcore.leak.findings import check_marked_bytes
from pqcore.leak.power.registers import RAM, HardwareRegister, is_a_counter, registers_of
from pqcore.sim import builders
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.console import Console
from pqcore.sim.diagnose import place
from pqcore.sim.driver import Driver
from pqcore.sim.harness import BATCH_OUTPUTS, INPUTS, OUTPUTS, Harness, is_on_chip
from pqcore.sim.record import Probed, Retired
from pqcore.sim.remembered import remembered
from pqcore.sim.run import Run
from pqcore.sim.translate import UntranslatableError
from pqcore.sim.translate.to_c import c_of, circuit_for_c
from pqcore.toolchain.cache import source_digest
from pqcore.toolchain.progress import log

MAX_REGION = 1_000_000  # cycles

_REGION = "Put PQ_TRACE_START() before the code to test, and PQ_TRACE_STOP() after it."


class _Recording(Structure):
    _fields_ = (
        ("trace", c_void_p),
        ("cycles", c_uint32),
        ("room", c_uint32),
        ("rows", c_void_p),
        ("tallies", c_void_p),
        ("columns", c_uint32),
    )


class Trace(NamedTuple):
    """Its arrays last until the next trace is taken."""

    changes: NDArray[np.uint32]  # for each cycle of the region. None of it, if it has no end.
    by_register: NDArray[np.uint32]  # a row for each cycle that was given to `tally`
    secret: bytes  # all that PQ_SECRET marked, in order
    first_cycle: int


class _SecondRegionError(PqcoreError):
    pass


class _NoMoreInput(Console):
    """It drops what the program prints, which would come once for each trace."""

    def __init__(self) -> None:
        super().__init__(b"?")  # so that a read takes a byte, and does not find the input's end

    def send(self, byte: int) -> None:
        pass

    def take(self) -> None:
        raise PqcoreError(
            "the program reads the UART after its first mark, but every trace must get the same "
            "input. Read all the input first."
        )


class Sampler(CompiledEngine):
    """In place of running a program to its end, it calls `experiment`, which calls `take`."""

    def __init__(self, config: Config, experiment: Callable[["Sampler", Run], None]) -> None:
        super().__init__(config)
        self._experiment = experiment
        self.registers: list[HardwareRegister] = []
        self._changes = np.zeros(MAX_REGION, np.uint32)
        self._recording = _Recording(room=MAX_REGION)

    def tally(self, cycles: Sequence[int]) -> None:
        """From now on, these cycles of the region are also counted register by register."""
        self._rows = np.full(MAX_REGION, -1, np.int32)
        self._rows[list(cycles)] = range(len(cycles))
        self._tallies = np.zeros((len(cycles), len(self.registers)), np.uint32)
        recording = self._recording
        recording.rows, recording.tallies = self._rows.ctypes.data, self._tallies.ctypes.data
        recording.columns = len(self.registers)

    def watch(self, tracer: Callable[[int, Probed, list[Retired]], bool] | None) -> None:
        """From now on, it sees every cycle of a trace, which is slow."""
        self._run.tracer = tracer
        self._driver = Driver(self._run)

    def take(self, random: Random, *, is_fixed: bool) -> Trace:
        """A fixed trace keeps the secret that the program has. Masks are random in both kinds."""
        self._library.pq_restore(self._simulation)
        self._tallies[:] = 0
        self._random, self._is_fixed, self._secret = random, is_fixed, bytearray()
        self._recording.trace, self._recording.cycles = None, 0
        self._first_cycle, self._has_stopped, self._run.exit_code = 0, False, None
        if not self._at_mark(*self._first_mark):
            self._go_on(self._run, self._library, self._driver, self._step)
        if self._recording.cycles > MAX_REGION:
            raise PqcoreError(
                f"the region has {self._recording.cycles:,} cycles, and the limit is "
                f"{MAX_REGION:,}. Test it a part at a time."
            )
        changes = self._changes[: self._recording.cycles if self._has_stopped else 0]
        return Trace(changes, self._tallies, bytes(self._secret), self._first_cycle)

    def _create(self, library: ctypes.CDLL, ram: object) -> c_void_p:
        library.pq_create_sampler.restype = c_void_p
        return c_void_p(library.pq_create_sampler(ram))

    def _drive(self, run: Run, library: ctypes.CDLL) -> None:
        self._run, self._library = run, library
        library.pq_sample.restype = c_bool
        self._step = partial(library.pq_sample, ctypes.byref(self._recording))
        self.tally([])

        reached: list[tuple[int, Probed]] = []
        run.on_mark = lambda *mark: reached.append(mark) or True
        self._go_on(run, library, Driver(run), self._step)
        if not reached:
            raise PqcoreError(
                f"{run.image.name} has no mark, so there is nothing to test. Include <pqcore.h>, "
                f"and mark the secret with PQ_SECRET(pointer, bytes). {_REGION}"
            )
        library.pq_save(self._simulation)
        self._first_mark, run.on_mark, run.console = reached[0], self._at_mark, _NoMoreInput()
        self.watch(None)
        self._check_marks(self.take(Random(0), is_fixed=True))
        self._look_for_another_region()
        self._experiment(self, run)

    def _look_for_another_region(self) -> None:
        """A loop around the region would leave all but its first pass untested."""
        run = self._run
        self._has_stopped, run.trace_from = False, run.cycle_now() + MAX_REGION
        self.watch(lambda *_: True)
        try:
            self._go_on(run, self._library, self._driver, self._step)
        except _SecondRegionError:
            raise
        except PqcoreError:
            pass  # no trace goes this far
        run.trace_from = 0
        self.watch(None)

    def _check_marks(self, trace: Trace) -> None:
        name = self._run.image.name
        if not len(trace.changes):
            raise PqcoreError(f"{name} ended before it had marked a region. {_REGION}")
        if not trace.secret:
            raise PqcoreError(
                f"{name} marked no secret before its region ended, so every trace would be alike. "
                "Put PQ_SECRET(pointer, bytes) after the secret is made and before it is used."
            )

    def _at_mark(self, cycle: int, mark: Probed) -> bool:
        """Whether the trace is over."""
        run, recording = self._run, self._recording
        word = run.word_at(mark.mark_pc)
        if marks.TRACE_START.fits(word):
            if recording.trace:
                raise _SecondRegionError(
                    f"PQ_TRACE_START() {place(mark.mark_pc, run.image)} starts a second region, "
                    "but a test has only one. Put one region around all the code to test."
                )
            recording.trace, recording.cycles = self._changes.ctypes.data, 0
            self._first_cycle = cycle + 1
        elif marks.TRACE_STOP.fits(word):
            self._has_stopped = True
        else:
            self._fill(mark, is_mask=marks.IS_A_MASK.fits(run.word_at(mark.mark_pc + 4)))
        return self._has_stopped

    def _fill(self, mark: Probed, *, is_mask: bool) -> None:
        run, address, size = self._run, mark.mark_address, mark.mark_size
        check_marked_bytes(run, "PQ_MASK" if is_mask else "PQ_SECRET", mark.mark_pc, address, size)
        if any(address in each for each in run.image.read_only):
            raise PqcoreError(
                f"the bytes that are marked {place(mark.mark_pc, run.image)} are const, so the "
                "compiler may have used their values in advance. Leave out the const."
            )
        if size and (is_mask or not self._is_fixed):
            offset = address - run.config.ram.base
            self._library.pq_write(self._simulation, offset, self._random.randbytes(size), size)
        if not is_mask:
            self._secret += run.read(address, size)

    def _build(self, waveforms: bool) -> Path:
        config = self.config

        def make() -> str:
            circuit = circuit_for_c(Harness(config), INPUTS, OUTPUTS + BATCH_OUTPUTS, prints=False)
            cells = [x for x in circuit.stores_in(is_on_chip) if not is_a_counter(circuit, x)]
            return json.dumps([c_of(circuit, cells), registers_of(circuit, cells)])

        def write(folder: Path) -> list[str]:
            log.info("Building the %s simulator that records traces", config.name)
            (folder / "top.c").write_text(text, encoding="utf-8", newline="\n")
            return []

        try:
            text, registers = json.loads(
                remembered("sampling", config, None, make, source_digest("leak"))
            )
        except UntranslatableError as error:
            raise PqcoreError(
                f"traces cannot be recorded, since the core has {error}. Build its units "
                "without that."
            ) from None
        self.registers = [*(HardwareRegister(*each) for each in registers), *RAM]
        sources = [Path(__file__).with_name("sampler.c"), builders.HARNESS]
        command = [*builders.C_COMMAND, *builders.harness_sizes(config)]
        return builders.shared_library(sources, command, [text], write)
