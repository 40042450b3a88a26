"""Calls a student's function, and watches each of its instructions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.disassemble import disassemble
from pqcore.isa.fields import REGISTER_NAMES
from pqcore.isa.stack_guard import STACK_POINTER
from pqcore.sim.call import Argument, Frame
from pqcore.sim.console import Console
from pqcore.sim.diagnose import place
from pqcore.sim.engines import run_image
from pqcore.sim.guard import bytes_stored
from pqcore.sim.record import Retired
from pqcore.sim.run import Engine, Run
from pqcore.toolchain.elf import Image

_KEPT = [n for n, name in enumerate(REGISTER_NAMES) if name in ("gp", "tp") or name[0] == "s"]
_RETURN_ADDRESS, _VALUE = map(REGISTER_NAMES.index, ("ra", "a0"))


class Step(NamedTuple):
    cycle: int  # the first has 0
    pc: int
    instruction: str
    line: str  # such as "ntt.S:12"
    address: int  # of a load or store, else 0


@dataclass(frozen=True)
class Watched:
    value: int
    cycles: int  # from its first instruction to its return
    _records: Sequence[Retired]
    _image: Image
    _config: Config

    @cached_property
    def steps(self) -> list[Step]:
        @cache
        def describe(pc: int, word: int) -> tuple[str, str]:
            text = disassemble(word, self._config.instructions, pc=pc)
            return text, self._image.source_line(pc) or f"{pc:#x}"

        first = self._records[0].cycle
        return [
            Step(each.cycle - first, each.pc, *describe(each.pc, each.word), each.address)
            for each in self._records
        ]


def watched_call(
    engine: Engine, image: Image, name: str, arguments: Sequence[Argument], max_cycles: int
) -> Watched:
    """Cycles and registers come from the simulator, so the function cannot misreport them."""
    frame = Frame(name, arguments, image, engine.config)
    watcher = _Watcher(image, name, max_cycles)

    def prepare(run: Run) -> None:
        frame.write(run)
        run.observer, run.patience = watcher, max_cycles

    # The watcher ends a long call itself. The rest is for the start-up code.
    run = run_image(engine, image, Console(), max_cycles=2 * max_cycles + 10**6, prepare=prepare)
    if not watcher.has_returned:
        raise PqcoreError(f"{name} did not return: it ended the program. End it with `ret`.")
    run.buffers.require_idle(f"{name} returned")
    frame.read_back(run)
    cycles = watcher.records[-1].cycle - watcher.records[0].cycle + 1
    return Watched(watcher.registers[_VALUE], cycles, watcher.records, image, engine.config)


class _Watcher:
    """Adds the calling convention's rules to those of the frame's guard."""

    def __init__(self, image: Image, name: str, limit: int) -> None:
        self._image, self._name, self._limit = image, name, limit
        self._at_entry: list[int] = []
        self.registers = [0] * len(REGISTER_NAMES)
        self.records: list[Retired] = []
        self.has_returned = False

    def __call__(self, record: Retired) -> bool:
        if self._at_entry and not record.trap:
            self.records.append(record)
            if bytes_stored(record):
                self._check_store(record)
            if record.cycle - self.records[0].cycle >= self._limit:
                raise PqcoreError(
                    f"{self._name} did not return within {self._limit:,} cycles. It was "
                    f"{place(record.pc, self._image)}: look for a loop that never ends."
                )
        self.registers[record.destination0] = record.result0
        self.registers[record.destination1] = record.result1
        if self._at_entry and record.next_pc == self._at_entry[_RETURN_ADDRESS]:
            self._check_registers()
            self.has_returned = True
        elif not self._at_entry and record.next_pc == self._image.symbols.get(self._name):
            self._at_entry = self.registers.copy()
        return self.has_returned

    def _check_registers(self) -> None:
        if spoilt := [REGISTER_NAMES[n] for n in _KEPT if self.registers[n] != self._at_entry[n]]:
            raise PqcoreError(
                f"{self._name} changed {', '.join(spoilt)}, which a function must restore. Save "
                "each on the stack, and load it again before `ret`."
            )

    def _check_store(self, record: Retired) -> None:
        if self._image.symbols["__data_backup"] <= record.address < self.registers[STACK_POINTER]:
            raise PqcoreError(
                f"{self._name} wrote below sp, {place(record.pc, self._image)}. It may write only "
                "stack that it has taken by lowering sp."
            )
