"""The `model` engine: one instruction at a time in Python, from the instruction records."""

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.memory_map import FINISHER
from pqcore.sim.model.hart import Hart
from pqcore.sim.run import OPCODE_MASK, Run
from pqcore.soc.memories import Memories


class ModelEngine:
    memories: Memories | None = None
    default_max_cycles = 50_000_000

    def __init__(self, config: Config) -> None:
        self.config = config

    def prepare(self, *, waveforms: bool = False) -> None:
        if waveforms:
            raise PqcoreError("the model has no signals to record. Use an RTL engine for --vcd.")

    def run(self, run: Run) -> None:
        self.prepare(waveforms=run.vcd is not None)
        run.batch_singly()
        hart = Hart(run, preview=run.check)
        watched, tracing = {FINISHER.base, run.tohost or FINISHER.base}, run.observer is not None
        run.cycle_now = lambda: hart.clock.decode_cycle
        run.registers = lambda: hart.registers
        buffers, checked = run.buffers, run.residues.opcodes | run.buffers.opcodes
        previous_pc = 0
        while True:
            record = hart.step()
            if record.cycle >= run.max_cycles:
                raise run.out_of_cycles(hart.pc)
            if tracing or record.trap or record.address in watched:
                if run.retired(record, previous_pc):
                    return
            elif record.address:
                if run.on_store:
                    run.on_store(record)
                if buffers.owned:
                    run.check(record)
            elif record.word & OPCODE_MASK in checked:
                run.check(record)
            previous_pc = record.pc
