"""The `python` engine: the RTL in Amaranth's own simulator. Slow, but it needs no C++ build."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from amaranth.sim import Simulator

from pqcore.config import Config
from pqcore.sim.harness import REPORT_BYTES, Driver, Harness, pc_in
from pqcore.sim.run import Run

if TYPE_CHECKING:
    from amaranth.sim._async import ProcessContext

CLOCK_PERIOD = 20e-9  # only waveforms show it


class PythonEngine:
    default_max_cycles = 1_000_000

    def __init__(self, config: Config) -> None:
        self._harness = Harness(config)
        self._simulator = Simulator(self._harness)
        self._simulator.add_clock(CLOCK_PERIOD)
        self._simulator.add_process(self._serve)
        self._running = False

    def run(self, run: Run) -> None:
        self._run, self._running = run, True
        self._simulator.reset()
        with ExitStack() as stack:
            if run.vcd:
                stack.enter_context(self._simulator.write_vcd(str(run.vcd)))
            while self._running:
                self._simulator.advance()

    async def _serve(self, ctx: "ProcessContext") -> None:
        """A process and not a testbench: its answers change together with the registers."""
        run, top = self._run, self._harness
        driver, words = Driver(run), memoryview(run.memory).cast("I")
        controls = top.controls.as_value()
        ctx.set(controls, driver.controls)
        ports = (top.fetch_index, top.data_request, top.data_index, top.write_lanes, top.write_data)
        tick = ctx.tick().sample(*ports, top.attention, top.report.as_value())

        cycle = 0
        async for _, _, fetch, request, index, lanes, value, attention, report in tick:
            cycle += 1
            ctx.set(top.fetch_word, words[fetch])
            if request:
                ctx.set(top.read_data, words[index])
                for lane in range(4):
                    if lanes >> lane & 1:
                        run.memory[4 * index + lane] = value >> 8 * lane & 0xFF
            if attention:
                if driver.attend(report.to_bytes(REPORT_BYTES, "little")):
                    break
                ctx.set(controls, driver.controls)
            if cycle >= run.max_cycles and run.exit_code is None:
                raise run.out_of_cycles(pc_in(report.to_bytes(REPORT_BYTES, "little")))
        self._running = False
