"""Finds a program's calls and the sizes of its stack frames, from its machine code.

It follows each function's branches both ways, and keeps track of the registers that hold a
constant or an address on the stack. Whatever it cannot see counts as nothing: a call through a
pointer, a recursive call, an array whose length is computed, and code on another stack. So a
depth that it reports is reached on some path through the code, and the program may go deeper.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pqcore.isa.fields import (
    IMM_B,
    IMM_I,
    IMM_J,
    IMM_S,
    IMM_U,
    REGISTER_FIELDS,
    SELECTORS,
    WORD_MASK,
    signed,
)
from pqcore.toolchain.elf import Image

_RA, _SP, _S0 = 1, 2, 8
SAVED = {_RA: 32, _S0: 33}  # more registers, which say where on the stack these two were put
_KEPT_BY_CALLS = {0, _SP, 3, 4, 8, 9, *range(18, 28)}  # zero, sp, gp, tp and s0 to s11
_KEPT_BY_CALLS |= {*SAVED.values()}
_LOAD, _OP_IMM, _AUIPC, _STORE, _OP, _LUI = 0x03, 0x13, 0x17, 0x23, 0x33, 0x37
_BRANCH, _JALR, _JAL, _SYSTEM = 0x63, 0x67, 0x6F, 0x73
_DEAD_ENDS = {0x0010_0073, 0x3020_0073, 0xC000_1073}  # ebreak, mret and unimp
_MAX_NESTING = 100  # of calls; Python's own stack is finite too


@dataclass(frozen=True)
class OnStack:
    """An address this many bytes below where sp was when the function was entered."""

    depth: int


Value = int | OnStack | None  # None is unknown
Registers = dict[int, int | OnStack]  # those that are known


@dataclass(eq=False)
class Function:
    address: int
    frame: int = 0  # the most stack that it takes itself
    calls: list[tuple[Value, "Function"]] = field(default_factory=list)  # each with sp at the time
    known_at: dict[int, Registers] = field(default_factory=dict)  # before each instruction
    returns: bool = False
    switches_stack: bool = False  # it may return on another stack
    has_variable_frame: bool = False  # it moves sp by an unknown amount


def entry_function(image: Image) -> Function:
    """The program's start-up code, from which all else is called. It begins with no stack."""
    return _Walk(_Program(image), image.entry).run({0: 0})


def function_finder(image: Image) -> Callable[[int], Function]:
    """From a function's address to what is known of it."""
    return partial(_Program(image).callee, registers={})


class _Program:
    def __init__(self, image: Image) -> None:
        self._segments, self._read_only = image.segments, image.read_only
        self.sizes = {start: size for start, size, _ in image.functions if size}
        self._functions: dict[int, Function] = {}
        self._unfinished: list[int] = []

    def word_at(self, address: int) -> int:
        """0, which is no instruction, where nothing is loaded."""
        for base, content in self._segments:
            if base <= address <= base + len(content) - 4:
                return struct.unpack_from("<I", content, address - base)[0]
        return 0

    def constant_at(self, address: Value) -> int | None:
        """Zero is left unknown: code tests for it, and skips the call that would use it."""
        if isinstance(address, int) and any(address in each for each in self._read_only):
            return self.word_at(address) or None
        return None

    def callee(self, address: int, registers: Registers) -> Function:
        if address in self._unfinished or len(self._unfinished) == _MAX_NESTING:
            return Function(address, returns=True)
        if address not in self._functions:
            self._functions[address] = self._walk(address, {0: 0})
        function = self._functions[address]
        if function.has_variable_frame and not function.calls:  # its caller may give the size
            constants = {n: each for n, each in registers.items() if isinstance(each, int)}
            return self._walk(address, {n: each for n, each in constants.items() if n != _RA})
        return function

    def _walk(self, address: int, constants: Registers) -> Function:
        self._unfinished.append(address)
        function = _Walk(self, address).run(constants | {_SP: OnStack(0)})
        self._unfinished.pop()
        return function


class _Walk:
    """Visits each instruction of one function, with the registers of the first path to reach it."""

    def __init__(self, program: _Program, address: int) -> None:
        self._program, self._function = program, Function(address)
        self._paths: list[tuple[int, Registers]] = []
        self._at_switch: Registers = {}

    def run(self, registers: Registers) -> Function:
        start = self._function.address
        self._follow(start, registers)
        # A `switch` jumps through a table. Its cases are the code that nothing else reaches.
        if _SP in self._at_switch:
            for pc in range(start, start + self._program.sizes.get(start, 0), 4):
                self._follow(pc, dict(self._at_switch))
        return self._function

    def _follow(self, pc: int, registers: Registers) -> None:
        self._paths.append((pc, registers))
        while self._paths:
            pc, registers = self._paths.pop()
            if pc not in self._function.known_at:
                self._function.known_at[pc] = dict(registers)
                self._step(pc, registers)

    def _step(self, pc: int, registers: Registers) -> None:
        word = self._program.word_at(pc)
        opcode = SELECTORS["opcode"].extract(word)
        rd, rs1 = (REGISTER_FIELDS[name].extract(word) for name in ("rd", "rs1"))
        if word & 0b11 != 0b11 or word in _DEAD_ENDS:
            return
        if opcode == _JAL:
            self._jump(pc, pc + IMM_J.extract(word), rd, registers)
        elif opcode == _JALR:
            target = _add(registers.get(rs1), IMM_I.extract(word))
            if isinstance(target, int):
                self._jump(pc, target, rd, registers)
            elif rd:
                self._after_call(pc, registers)
            else:  # a return, a `switch`, or a tail call through a pointer
                self._return(registers.get(_SP))
                if rs1 != _RA:
                    kept = (0, _SP, *SAVED.values())
                    self._at_switch = {n: registers[n] for n in kept if n in registers}
        elif opcode == _BRANCH:
            self._paths.append((pc + IMM_B.extract(word), dict(registers)))
            self._go_on(pc, registers)
        else:
            if opcode in (_LOAD, _OP_IMM, _AUIPC, _OP, _LUI, _SYSTEM):
                self._assign(registers, rd, self._result(pc, word, registers))
            elif opcode == _STORE:
                slot = _add(registers.get(rs1), IMM_S.extract(word))
                if (name := SAVED.get(REGISTER_FIELDS["rs2"].extract(word))) and isinstance(
                    slot, OnStack
                ):
                    registers.setdefault(name, slot)
            elif rd != _SP:  # an extension's, whose rd may be no register
                self._assign(registers, rd, None)
            self._go_on(pc, registers)

    def _result(self, pc: int, word: int, registers: Registers) -> Value:
        """Of the few instructions that compute an address or the size of a frame."""
        opcode, funct3, funct7 = (
            SELECTORS[name].extract(word) for name in ("opcode", "funct3", "funct7")
        )
        a, b = (registers.get(REGISTER_FIELDS[name].extract(word)) for name in ("rs1", "rs2"))
        if opcode in (_LUI, _AUIPC):
            return _add(pc if opcode == _AUIPC else 0, IMM_U.extract(word))
        if (opcode, funct3) == (_LOAD, 2):  # lw
            return self._program.constant_at(_add(a, IMM_I.extract(word)))
        if (opcode, funct3) == (_OP_IMM, 0):  # addi
            return _add(a, IMM_I.extract(word))
        if (opcode, funct3) == (_OP_IMM, 1) and isinstance(a, int):  # slli, in a large constant
            return a << IMM_I.extract(word) % 32 & WORD_MASK
        if (opcode, funct3) == (_OP_IMM, 7) and IMM_I.extract(word) < 0:  # andi, which aligns
            return a & IMM_I.extract(word) if isinstance(a, int) else a
        if (opcode, funct3) == (_OP, 0) and funct7 in (0, 0x20):  # add and sub
            if isinstance(b, int):
                return _add(a, -b if funct7 else b)
            if isinstance(a, int) and not funct7:
                return _add(b, a)
            if isinstance(a, OnStack) and b is None:
                if funct7:
                    self._function.has_variable_frame = True
                return a
        return None

    def _assign(self, registers: Registers, rd: int, value: Value) -> None:
        if rd == 0:
            return
        if value is None:
            registers.pop(rd, None)
        else:
            registers[rd] = value
        if rd == _SP and isinstance(value, OnStack):
            self._function.frame = max(self._function.frame, value.depth)

    def _jump(self, pc: int, target: int, link: int, registers: Registers) -> None:
        sp = registers.get(_SP)
        is_another = target in self._program.sizes and target != self._function.address
        is_tail_call = link == 0 and is_another and sp is not None
        if link != _RA and not is_tail_call:
            self._assign(registers, link, pc + 4)
            self._paths.append((target, registers))
            return
        callee = self._program.callee(target, registers)
        self._function.calls.append((sp, callee))
        if callee.switches_stack:
            registers.pop(_SP, None)
        if callee.returns and is_tail_call:
            self._return(registers.get(_SP))
        elif callee.returns:
            self._after_call(pc, registers)

    def _after_call(self, pc: int, registers: Registers) -> None:
        if pc + 4 not in self._program.sizes:  # else it was the function's end, and never returns
            self._go_on(pc, {n: each for n, each in registers.items() if n in _KEPT_BY_CALLS})

    def _go_on(self, pc: int, registers: Registers) -> None:
        self._paths.append((pc + 4, registers))

    def _return(self, sp: Value) -> None:
        self._function.returns = True
        self._function.switches_stack |= not isinstance(sp, OnStack)


def _add(value: Value, amount: int) -> Value:
    if isinstance(value, OnStack):
        return OnStack(value.depth - signed(amount))
    return None if value is None else (value + amount) & WORD_MASK
