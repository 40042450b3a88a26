"""Messages for a program that went wrong."""

from collections.abc import Callable

from pqcore.config import PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.isa.disassemble import disassemble, identify
from pqcore.isa.fields import CSR_NUMBER
from pqcore.isa.privileged import CSR_NAMES, Cause, Interrupt
from pqcore.isa.rv32i import RV32I, BaseInstruction, Kind
from pqcore.sim.record import INTERRUPT_BIT, Retired
from pqcore.toolchain.elf import Image

_RET = RV32I["jalr"].encode(rs1=1)
_COMPRESSED = (
    "The core has no compressed (16-bit) instructions: build with -march=rv32im, without the c."
)


def place(pc: int, image: Image) -> str:
    function, line = image.function_at(pc), image.source_line(pc)
    return (
        f"at pc {pc:#010x}"
        + (f" in {function}" if function else "")
        + (f" ({line})" if line else "")
    )


def check_extensions(image: Image, config: Config) -> None:
    """The runtime makes the same check, but cannot name a preset."""
    needed = image.required_extensions
    if needed & ~config.extension_id:
        able = [name for name in PRESETS if not needed & ~Config.preset(name).extension_id]
        cure = f"Use --config {able[0]}" if able else "Use the config that it was compiled with"
        raise PqcoreError(
            f"{image.name} was compiled for extensions that {config.name} lacks. {cure}, or "
            "compile it again for this one."
        )
    if not {*image.required_meanings} <= {*config.meanings}:
        raise PqcoreError(
            f"{image.name} was compiled for an extension that has the same encodings as one of "
            f"{config.name}'s, but computes something else. Compile it again with this config."
        )


def explain_trap(
    record: Retired, previous_pc: int, image: Image, config: Config, word_at: Callable[[int], int]
) -> str:
    where = place(record.pc, image)
    if record.cause & INTERRUPT_BIT:
        line = Interrupt(record.cause & ~INTERRUPT_BIT).name.lower()
        return f"unhandled {line} interrupt {where}. Point mtvec at a handler before enabling it."
    if record.cause == Cause.FETCH_FAULT:
        jump = disassemble(word_at(previous_pc), config.instructions, pc=previous_pc)
        return (
            f"instruction fetch from unmapped address {record.pc:#010x}, reached "
            f"{place(previous_pc, image)}: {jump}. Look for a null or damaged function pointer or "
            "return address."
        )
    if ran_off_its_end(record, previous_pc, word_at):
        entry = image.entry_before(record.pc - 4)
        return (
            f"{entry[1] if entry else 'the code'} ran off its end, after the instruction "
            f"{place(record.pc - 4, image)}. It needs a `ret` there."
        )
    if record.cause == Cause.ILLEGAL_INSTRUCTION:
        return _explain_illegal(record, where, config)

    what = f"{where}: {disassemble(record.word, config.instructions, pc=record.pc)}."
    address = f"{record.address:#010x}"
    access = (
        "load from" if record.cause in (Cause.MISALIGNED_LOAD, Cause.LOAD_FAULT) else "store to"
    )
    match record.cause:
        case Cause.MISALIGNED_LOAD | Cause.MISALIGNED_STORE:
            return (
                f"misaligned {access} {address} {what} An address must be a multiple of the "
                "access size; use memcpy for packed data."
            )
        case Cause.LOAD_FAULT | Cause.STORE_FAULT:
            return (
                f"{access} unmapped address {address} {what} Check the pointer: RAM is "
                f"{config.ram.base:#x} to {config.ram.end - 1:#x}."
            )
        case Cause.MISALIGNED_FETCH:
            target = word_at(record.address & ~3)
            cure = _COMPRESSED if target else "Check the function pointer or return address."
            return f"jump to misaligned address {address} {what} {cure}"
        case Cause.STACK_OVERFLOW:
            return f"stack overflow {what} {_stack_cure(image)}"
        case Cause.COPROCESSOR_FAULT:
            return (
                f"a coprocessor reached outside RAM, which came to light {what} Check the "
                "addresses and the length that it was last given."
            )
        case Cause.BREAKPOINT:
            return f"breakpoint {what} Compilers also put one where behaviour is undefined."
        case _:
            return f"unhandled system call {what} There is no operating system; set mtvec."


def ran_off_its_end(record: Retired, previous_pc: int, word_at: Callable[[int], int]) -> bool:
    """It came to a word that is not code from the instruction before, a branch or a return."""
    is_not_code = record.cause == Cause.ILLEGAL_INSTRUCTION and record.word & 0xFFFF == 0
    before = word_at(previous_pc)
    was_called = (
        RV32I["jal"].pattern.fits(before) or RV32I["jalr"].pattern.fits(before)
    ) and before != _RET
    return is_not_code and not was_called and word_at(record.pc - 4) != 0


def _stack_cure(image: Image) -> str:
    top, limit = (image.symbols.get(name, 0) for name in ("__stack_top", "__stack_limit"))
    shared = ", less what the heap has taken" if "sbrk" in image.symbols else ""
    size = f"The runtime's stack has {top - limit:,} bytes{shared}. " if limit else ""
    return f"{size}Look for endless recursion or a huge local array, or raise ram_size."


def _explain_illegal(record: Retired, where: str, config: Config) -> str:
    word, opening = record.word, f"illegal instruction {where}"
    if word & 0xFFFF == 0:
        return f"{opening}: .word {word:#010x}. That is not code: look for a missing return."
    if word & 0b11 != 0b11:
        return f"{opening}: .half {word & 0xFFFF:#06x}. {_COMPRESSED}"

    text = disassemble(word, config.instructions, pc=record.pc)
    own = identify(word, config.instructions)
    if isinstance(own, BaseInstruction) and own.kind is Kind.CSR:
        problem = "is read-only" if CSR_NUMBER.extract(word) in CSR_NAMES else "does not exist here"
        return f"{opening}: {text}. That CSR {problem}."
    if own:
        return f"{opening}: {text}. Its unit refused these operands."

    presets = [Config.preset(name) for name in PRESETS]
    if able := [preset for preset in presets if identify(word, preset.instructions)]:
        text = disassemble(word, able[0].instructions)
        alike = (preset for preset in able if disassemble(word, preset.instructions) == text)
        choices = " or ".join(f"--config {preset.name}" for preset in alike)
        return f"{opening}: {text}. {config.name} lacks it; use {choices}."
    return f"{opening}: {text}. No preset has it; build with -march=rv32im."
