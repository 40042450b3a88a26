"""The `python` engine: the RTL, simulated in Python. Slow, but it needs no C build."""

import sys
from contextlib import ExitStack, redirect_stdout
from functools import cached_property
from typing import TYPE_CHECKING

from amaranth.hdl import Value
from amaranth.sim import Simulator

from pqcore.config import Config
from pqcore.errors import PqcoreError, blamed
from pqcore.sim.driver import Driver
from pqcore.sim.harness import CLOCK_PERIOD, INPUTS, OUTPUTS, REPORT_BYTES, Harness
from pqcore.sim.remembered import remembered
from pqcore.sim.run import Run
from pqcore.sim.translate import Stepper, UntranslatableError, load, python_text
from pqcore.soc.memories import Memories
from pqcore.toolchain.progress import log

if TYPE_CHECKING:
    from amaranth.sim._async import ProcessContext


class _Surroundings:
    """The RAM and the Run, as the harness sees them."""

    def __init__(self, run: Run) -> None:
        self._driver, self._memory = Driver(run), run.memory
        self._words = memoryview(run.memory).cast("I")
        self.inputs = (self._driver.controls, 0, 0, 0)

    def answer(self, outputs: tuple[int, ...]) -> bool:
        """Sets the next cycle's inputs. Returns whether there is a next cycle."""
        fetch, request, index, lanes, value, attention, report = outputs
        words = self._words
        self._driver.cycle += 1
        fetched = words[fetch], words[(fetch + 1) % len(words)]
        data = words[index] if request else self.inputs[-1]
        if request and lanes:
            for lane in range(4):
                if lanes >> lane & 1:
                    self._memory[4 * index + lane] = value >> 8 * lane & 0xFF
        over = attention and self._driver.attend(report.to_bytes(REPORT_BYTES, "little"))
        self.inputs = (self._driver.controls, *fetched, data)
        return not over


class PythonEngine:
    default_max_cycles = 2_000_000

    def __init__(self, config: Config, memories: Memories | None = None) -> None:
        config.require_rtl()
        self.config, self.memories = config, memories

    @cached_property
    def _translated(self) -> Stepper | None:
        def make() -> str:
            return python_text(Harness(self.config, self.memories), INPUTS, OUTPUTS)

        try:
            return load(remembered("translated", self.config, self.memories, make))
        except UntranslatableError as error:
            log.info("Using Amaranth's slower simulator, since the design has %s", error)
            return None

    def prepare(self, *, waveforms: bool = False) -> object:
        return None if waveforms else self._translated

    def run(self, run: Run) -> None:
        run.batch_singly()
        if run.vcd or self._translated is None:
            return self.run_in_amaranth(run)
        cycles, outside = self._translated(), _Surroundings(run)
        next(cycles)
        while outside.answer(cycles.send(outside.inputs)):
            pass

    def run_in_amaranth(self, run: Run) -> None:
        top, outside = Harness(self.config, self.memories), _Surroundings(run)
        inputs, outputs = (
            [Value.cast(getattr(top, n)) for n in names] for names in (INPUTS, OUTPUTS)
        )

        stdout = sys.stdout  # the program keeps it, and a unit's Print goes to standard error

        # A process and not a testbench, so that its answers change together with the registers.
        async def serve(ctx: "ProcessContext") -> None:
            with ctx.critical():
                running = True
                while running:
                    for port, value in zip(inputs, outside.inputs, strict=True):
                        ctx.set(port, value)
                    _, _, *values = await ctx.tick().sample(*outputs)
                    with redirect_stdout(stdout):
                        running = outside.answer(tuple(values))

        simulator = Simulator(top)
        simulator.add_clock(CLOCK_PERIOD)
        simulator.add_process(serve)
        with ExitStack() as stack:
            if run.vcd:
                file = stack.enter_context(run.vcd.open("w", encoding="utf-8", newline="\n"))
                stack.enter_context(simulator.write_vcd(file))
            try:
                with redirect_stdout(sys.stderr):
                    simulator.run()
            except AssertionError as error:
                if not str(error).startswith(("Assertion violated", "Assumption violated")):
                    raise  # not from the design, so a bug
                failure = PqcoreError(str(error)).with_traceback(error.__traceback__)
                raise blamed(failure, "", "") from None
