"""`--log`: one line for each retired instruction."""

from typing import TextIO

from pqcore.config import Config
from pqcore.isa.disassemble import disassemble, identify
from pqcore.isa.fields import REGISTER_FIELDS, REGISTER_NAMES
from pqcore.isa.instruction import READ_PORT, Instruction
from pqcore.isa.privileged import Cause, Interrupt
from pqcore.isa.rv32i import BaseInstruction, Kind
from pqcore.sim.record import INTERRUPT_BIT, Retired
from pqcore.sim.stalls import Stalls
from pqcore.toolchain.elf import Image

HEADING = f"{'cycle':>10}  {'pc':8}  {'source':22}  {'instruction':36}  operands -> results"


class InstructionLog:
    def __init__(self, file: TextIO, image: Image, config: Config, stalls: Stalls) -> None:
        self._file, self._image, self._config, self._stalls = file, image, config, stalls
        self._known: dict[tuple[int, int], tuple[str, Instruction | None]] = {}
        file.write(f"{HEADING}\n")

    def __call__(self, record: Retired) -> None:
        text, instruction = self._known.get((record.pc, record.word)) or self._describe(record)
        self._stalls(record)
        notes = ["paired"] if self._stalls.paired else []
        notes += [f"{cycles:+} {reason}" for reason, cycles in self._stalls.latest]
        timing = f"  ({', '.join(notes)})" if notes else ""
        self._file.write(
            f"{record.cycle:10}  {text}  {effects(record, instruction)}".rstrip() + f"{timing}\n"
        )

    def _describe(self, record: Retired) -> tuple[str, Instruction | None]:
        pc, instructions = record.pc, self._config.instructions
        source = self._image.source_line(pc) or self._image.function_at(pc) or ""
        text = f"{pc:08x}  {source:22}  {disassemble(record.word, instructions, pc=pc):36}"
        described = self._known[pc, record.word] = (text, identify(record.word, instructions))
        return described


def _trap(record: Retired) -> str:
    if record.cause & INTERRUPT_BIT:
        return f"! {Interrupt(record.cause & ~INTERRUPT_BIT).name.lower()} interrupt"
    return f"! trap: {Cause(record.cause).text}"


def effects(record: Retired, instruction: Instruction | None) -> str:
    """Its operands and results, or its trap."""
    if record.trap or not instruction:
        return _trap(record)
    ports = record.ports
    sources = {
        REGISTER_NAMES[REGISTER_FIELDS[field].extract(record.word)]: ports[READ_PORT[field]]
        for field in instruction.reads
    }
    parts = [f"{name}={value:#x}" for name, value in sources.items() if name != "zero"]
    if isinstance(instruction, BaseInstruction) and instruction.kind in (Kind.LOAD, Kind.STORE):
        parts.append(f"[{record.address:#x}]")
    if results := [f"{REGISTER_NAMES[number]}={value:#x}" for number, value in record.written]:
        parts += ["->", *results]
    if instruction.role:
        if outside := [name for name, value in sources.items() if value >= instruction.role.q]:
            parts.append(f"! {', '.join(outside)} outside [0, {instruction.role.q})")
    return " ".join(parts)
