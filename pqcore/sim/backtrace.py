"""The calls that led to an instruction, and the registers that it works on.

It reads each function's machine code to see where that keeps its return address. So it serves
assembly too, which has no unwinding tables.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from pqcore.config import Config
from pqcore.isa.disassemble import identify
from pqcore.isa.fields import REGISTER_FIELDS, REGISTER_NAMES, registers_in
from pqcore.isa.rv32i import RV32I
from pqcore.toolchain.call_graph import SAVED, Function, OnStack, function_finder
from pqcore.toolchain.elf import Image

_RA, _SP, _S0 = map(REGISTER_NAMES.index, ("ra", "sp", "s0"))
_INNERMOST, _OUTERMOST = 12, 4  # the lines that are shown of a longer backtrace
_OUR_CALLERS = ("_start", "pq_call")


class Backtrace:
    def __init__(
        self, image: Image, config: Config, registers: Sequence[int], word_at: Callable[[int], int]
    ) -> None:
        self._image, self._config = image, config
        self._registers, self._word_at = registers, word_at
        self._function, self._entry = function_finder(image), cache(image.entry_before)
        self._is_handler, self._places_at = cache(self._handles_traps), cache(self._places)

    def text(self, pc: int, *, around: int = 0) -> str:
        """The registers are those that `pc` reads, and so many instructions on each side of it."""
        shown = dict.fromkeys(
            [*self._read_by(range(pc - 4 * around, pc + 4 * around + 4, 4)), _SP, _RA]
        )
        values = (f"{REGISTER_NAMES[n]} = {self._registers[n]:#010x}" for n in shown if n)
        listing = "".join(f"\n  {line}" for line in self.lines(self.calls(pc)))
        return f"Backtrace, innermost first:{listing}\nRegisters: {', '.join(values)}"

    def lines(self, calls: Iterable[int]) -> list[str]:
        """Each is such as "main (main.c:12)". A long backtrace is shortened."""
        places = [place for each in calls for place in self._places_at(each)]
        counted = [(place, len(list(repeats))) for place, repeats in groupby(places)]
        lines = [place + (f", {count:,} times" if count > 1 else "") for place, count in counted]
        if len(lines) > _INNERMOST + _OUTERMOST + 1:
            more = sum(count for _, count in counted[_INNERMOST:-_OUTERMOST])
            lines[_INNERMOST:-_OUTERMOST] = [f"({more:,} more)"]
        return lines

    def calls(self, pc: int) -> Iterator[int]:
        """`pc`, and then the address of each call, as far as they can be trusted."""
        ra, sp, s0 = (self._registers[n] for n in (_RA, _SP, _S0))
        while True:
            yield pc
            entry = self._entry(pc)
            function = entry and self._function(entry[0])
            if not function or self._is_handler(function):
                return
            known = function.known_at.get(pc, {})
            if known.get(_S0) == OnStack(0):  # a frame pointer, which a frame of any size has
                top = s0
            elif isinstance(now := known.get(_SP), OnStack):
                top = sp + now.depth
            else:
                return
            if isinstance(slot := known.get(SAVED[_RA]), OnStack) and top >= sp:
                ra = self._word_at(top - slot.depth)
            if isinstance(slot := known.get(SAVED[_S0]), OnStack):
                s0 = self._word_at(top - slot.depth)
            is_stuck = ra - 4 == pc and top <= sp
            if (
                is_stuck
                or not self._is_call(ra - 4)
                or self._image.function_at(ra - 4) in _OUR_CALLERS
            ):
                return
            pc, sp, ra = ra - 4, top, 0

    def _is_call(self, address: int) -> bool:
        word = self._word_at(address)
        is_jump = RV32I["jal"].pattern.fits(word) or RV32I["jalr"].pattern.fits(word)
        return is_jump and REGISTER_FIELDS["rd"].extract(word) == _RA

    def _handles_traps(self, function: Function) -> bool:
        """No call led to it, so the return address that it keeps belongs to something else."""
        is_mret = (RV32I["mret"].pattern.fits(self._word_at(pc)) for pc in function.known_at)
        return not function.returns and any(is_mret)

    def _places(self, address: int) -> list[str]:
        """One for each inlined call there too."""
        calls, entry = self._image.inlined_calls(address)[::-1], self._entry(address)
        names = [
            *(each.function for each in calls),
            _readable(entry[1]) if entry else f"{address:#010x}",
        ]
        lines = [self._image.own_line(address), *(each.line for each in calls)]
        return [f"{x} ({line})" if line else x for x, line in zip(names, lines, strict=True)]

    def _read_by(self, addresses: range) -> Iterator[int]:
        for word in map(self._word_at, addresses):
            if record := identify(word, self._config.instructions):
                yield from registers_in(word, record.reads)


def _readable(symbol: str) -> str:
    """A C++ function's scopes and name, which its symbol has with their lengths before them."""
    if not (opening := re.match(r"_Z(NK?)?L?", symbol)):
        return symbol
    rest, names = symbol[opening.end() :], list[str]()
    while (length := re.match(r"\d+", rest)) and (opening[1] or not names):
        end = length.end() + int(length[0])
        names.append(rest[length.end() : end])
        rest = rest[end:]
    return "::".join(names) or symbol
