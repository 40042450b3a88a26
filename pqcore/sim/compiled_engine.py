"""The `compiled` engine: the same RTL, turned into C and built with zig."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.sim import builders
from pqcore.sim.driver import Driver
from pqcore.sim.harness import CONTROL_BYTES, REPORT_BYTES, brief_bytes
from pqcore.sim.run import Run
from pqcore.sim.translate import UntranslatableError, failure
from pqcore.soc.memories import Memories
from pqcore.toolchain.progress import log

# Cycles between returns to Python, which is where Ctrl-C is noticed and waveforms are written.
_SLICE, _SLICE_WITH_WAVEFORMS = 200_000, 2_000


class CompiledEngine:
    default_max_cycles = 200_000_000

    def __init__(self, config: Config, memories: Memories | None = None) -> None:
        config.require_rtl()
        self.config, self.memories = config, memories
        self._libraries: dict[bool, ctypes.CDLL] = {}

    def run(self, run: Run) -> None:
        library = self.prepare(waveforms=run.vcd is not None)
        if not hasattr(library, "pq_next_batch"):
            run.batch_singly()
        with ExitStack() as stack:
            ram = (ctypes.c_char * len(run.memory)).from_buffer(run.memory)
            self._simulation = self._create(library, ram)
            stack.callback(library.pq_destroy, self._simulation)
            self._vcd = stack.enter_context(run.vcd.open("wb")) if run.vcd else None
            self._drive(run, library)

    def _create(self, library: ctypes.CDLL, ram: object) -> ctypes.c_void_p:
        return ctypes.c_void_p(library.pq_create(ram))

    def _drive(self, run: Run, library: ctypes.CDLL) -> None:
        self._go_on(run, library, Driver(run), library.pq_run)

    def _go_on(
        self, run: Run, library: ctypes.CDLL, driver: Driver, step: Callable[..., bool]
    ) -> None:
        """Until the driver says that the run is over. `step` is pq_run, or a function like it."""
        simulation, vcd = self._simulation, self._vcd
        cycles = _SLICE_WITH_WAVEFORMS if vcd else _SLICE
        report = ctypes.create_string_buffer(REPORT_BYTES + 3)  # C++ copies whole words
        view = memoryview(report).cast("B")
        batch = ctypes.create_string_buffer(
            cycles * brief_bytes(self.config) if run.on_batch else 0
        )
        if run.on_batch:
            library.pq_next_batch(simulation, batch)
        while True:
            controls = driver.controls.to_bytes(CONTROL_BYTES, "little")
            attention = step(simulation, cycles, controls, report)
            if not attention:
                driver.cycle += cycles
            if vcd:
                vcd.write(library.pq_waveform(simulation))
            if run.on_batch:
                size = library.pq_next_batch(simulation, batch) - ctypes.addressof(batch)
                run.on_batch(ctypes.string_at(batch, size))
            if attention and (failed := library.pq_failure(simulation)):
                if hasattr(library, "pq_shown"):
                    raise failure(failed.decode(), library.pq_shown(simulation))
                raise PqcoreError(failed.decode(errors="replace"))  # CXXRTL's is complete
            if attention and driver.attend(view):
                return

    def prepare(self, *, waveforms: bool = False) -> ctypes.CDLL:
        """The simulator, built on first use. Waveforms take a second, slower one."""
        if waveforms not in self._libraries:
            library, pointer = ctypes.CDLL(str(self._build(waveforms))), ctypes.c_void_p
            for name, result, arguments in (
                ("pq_create", pointer, [pointer]),
                ("pq_destroy", None, [pointer]),
                ("pq_run", ctypes.c_bool, [pointer, ctypes.c_uint32, pointer, pointer]),
                ("pq_next_batch", pointer, [pointer, pointer]),
                ("pq_failure", ctypes.c_char_p, [pointer]),
                ("pq_shown", ctypes.POINTER(ctypes.c_uint64), [pointer]),
                ("pq_waveform", ctypes.c_char_p, [pointer]),
            ):
                if function := getattr(library, name, None):
                    function.restype, function.argtypes = result, arguments
            self._libraries[waveforms] = library
        return self._libraries[waveforms]

    def _build(self, waveforms: bool) -> Path:
        if not waveforms:
            try:
                return builders.translated(self.config, self.memories)
            except UntranslatableError as error:
                log.info("Using CXXRTL, since the design has %s", error)
        return builders.through_cxxrtl(self.config, self.memories, waveforms=waveforms)
