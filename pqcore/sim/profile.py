"""Cycles and stack by function, from the calls and returns that an engine retires."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from pqcore.isa.fields import REGISTER_NAMES
from pqcore.isa.rv32i import RV32I
from pqcore.isa.stack_guard import STACK_POINTER
from pqcore.sim.record import Retired
from pqcore.sim.run import OPCODE_MASK
from pqcore.toolchain.elf import Image

JUMPS = {RV32I[name].opcode for name in ("jal", "jalr")}
MRET = RV32I["mret"].match
_UPPER_HALVES = {RV32I[name].opcode for name in ("lui", "auipc")}
_LINKS = {REGISTER_NAMES.index(name) for name in ("ra", "t0")}
_AFTER_A_TRAP = -1

# Callers first. A function that is called again moves to the end, so recursion keeps it short.
Path = tuple[str, ...]


@dataclass
class Function:
    name: str
    calls: int = 0
    self_cycles: int = 0
    total_cycles: int = 0  # with its callees
    stack: int = 0  # the most bytes, with its callees


@dataclass(slots=True)
class _Frame:
    path: Path
    returns_to: int
    is_tail_call: bool  # its caller returns with it
    sp: int
    lowest_sp: int


class Profile:
    """An observer. A sparse trace is enough for it."""

    def __init__(self, image: Image) -> None:
        self._name_at = cache(lambda pc: image.function_at(pc) or "(no symbol)")
        self._lowest_stack = image.symbols.get("__stack_limit", 1)
        self._frames = [_Frame((self._name_at(image.entry),), 0, False, 0, 0)]
        self._awaited: Counter[int] = Counter()  # return addresses
        self._calls: Counter[str] = Counter(self._frames[0].path)
        self._stacks: Counter[str] = Counter()
        self._sp = self._counted = 0
        self.by_path: Counter[Path] = Counter()

    @property
    def function(self) -> str:
        """The one that runs the next instruction."""
        return self.path[-1]

    @property
    def path(self) -> Path:
        return self._frames[-1].path

    def __call__(self, record: Retired) -> None:
        frame, opcode = self._frames[-1], record.word & OPCODE_MASK
        self.by_path[frame.path] += record.cycle + 1 - self._counted
        self._counted = record.cycle + 1
        if record.trap:
            self._enter(record.next_pc, _AFTER_A_TRAP)
        elif opcode in JUMPS:
            self._jump(record)
        elif record.word == MRET:
            self._leave(_AFTER_A_TRAP)
            self._continue_at(record.next_pc)
        elif record.destination0 == STACK_POINTER and opcode not in _UPPER_HALVES:
            if record.result0 >= self._lowest_stack:  # else it is on a stack of its own
                self._sp = record.result0
                frame.sp = frame.sp or self._sp
                frame.lowest_sp = min(frame.lowest_sp or self._sp, self._sp)

    def functions(self) -> list[Function]:
        """The busiest first. It ends the calls that are still open."""
        while len(self._frames) > 1:
            self._pop()
        self._note_stack(self._frames[0])
        found = {
            name: Function(name, n, stack=self._stacks[name]) for name, n in self._calls.items()
        }
        for path, cycles in self.by_path.items():
            found[path[-1]].self_cycles += cycles
            for name in path:
                found[name].total_cycles += cycles
        return sorted(found.values(), key=lambda each: (-each.self_cycles, each.name))

    def folded(self) -> str:
        """A line for each path, as flame-graph viewers read it. All begin with the entry point."""
        root = self._frames[0].path[0]
        stacks: Counter[str] = Counter()
        for path, cycles in sorted(self.by_path.items()):
            stacks[";".join(map(frame_name, path if path[0] == root else (root, *path)))] += cycles
        return "".join(f"{stack} {cycles}\n" for stack, cycles in stacks.items() if cycles)

    def _jump(self, record: Retired) -> None:
        if record.destination0 in _LINKS:
            self._enter(record.next_pc, record.pc + 4)
        else:
            self._leave(record.next_pc)
            self._continue_at(record.next_pc)

    def _continue_at(self, pc: int) -> None:
        """A jump into another function is a tail call, which returns where this one would."""
        name = self._name_at(pc)
        depth = len(self._frames) - 1
        while self._frames[depth].path[-1] != name and self._frames[depth].is_tail_call:
            depth -= 1
        if self._frames[depth].path[-1] == name:  # a loop, within one function or through several
            while len(self._frames) > depth + 1:
                self._pop()
        else:
            self._enter(pc, self._frames[-1].returns_to, is_tail_call=True)

    def _enter(self, pc: int, returns_to: int, *, is_tail_call: bool = False) -> None:
        name = self._name_at(pc)
        self._calls[name] += 1
        self._awaited[returns_to] += 1
        path = _extended(self._frames[-1].path, name)
        self._frames.append(_Frame(path, returns_to, is_tail_call, self._sp, self._sp))

    def _leave(self, address: int) -> None:
        """Ends the calls up to the one that returns there, if there is one."""
        while address and self._awaited[address]:
            frame = self._pop()
            if frame.returns_to == address and not frame.is_tail_call:
                return

    def _pop(self) -> _Frame:
        frame = self._frames.pop()
        self._awaited[frame.returns_to] -= 1
        self._note_stack(frame)
        caller = self._frames[-1]
        caller.lowest_sp = min(caller.lowest_sp or frame.lowest_sp, frame.lowest_sp)
        return frame

    def _note_stack(self, frame: _Frame) -> None:
        name = frame.path[-1]
        self._stacks[name] = max(self._stacks[name], frame.sp - frame.lowest_sp)


def frame_name(function: str) -> str:
    """Without the separators of folded stacks."""
    return "_".join(function.replace(";", " ").split())


def _extended(path: Path, name: str) -> Path:
    return (*(each for each in path if each != name), name)
