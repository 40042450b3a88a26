"""A netlist as terms: its outputs, and what its registers and memories take at the clock edge."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple

from amaranth.lib import wiring

from pqcore.sim.translate.checks import Check, template_of
from pqcore.sim.translate.terms import COMPARISONS, Node, Term, Terms, ones, width_of
from pqcore.units.netlist import netlist_of, nir


class UntranslatableError(Exception):
    """The design needs another simulator. The message says what it has."""


Path = tuple[str, ...]  # of a module


class Register(NamedTuple):
    variable: Node
    reset: int
    next: Term
    cell: int  # in the netlist
    own_bits: int  # a mask: slices of one wide register may overlap, and the first has the bit


class Write(NamedTuple):
    memory: str
    mask: Term
    address: Term
    word: Term
    cell: int  # the memory's


class Circuit:
    """Variables are named r0, r1 and so on, memories m0, and inputs i_NAME. Other inputs are 0.

    A register of up to `word_bits` stays whole. Others, and assignments, are split into the slices
    that are read, so that a struct is never packed. Without `prints`, a Print is left out.
    """

    def __init__(
        self,
        component: wiring.Component,
        inputs: Sequence[str],
        outputs: Sequence[str],
        *,
        word_bits: int,
        prints: bool = True,
    ) -> None:
        netlist = self.netlist = netlist_of(component)
        self._cells, self._top, self._word_bits = netlist.cells, netlist.top, word_bits
        self._claimed: Counter[int] = Counter()  # a mask for each cell
        self._terms = Terms()
        self._slices: dict[tuple[int, int, int], Term] = {}
        self._registers: list[tuple[Register, Callable[[], Term]]] = []
        clock = self._top.ports_i.get("clk", (None,))[0]
        for cell in self._cells:
            is_print = prints and hasattr(cell, "format") and not _is_check(cell)
            if is_print or isinstance(cell, nir.Instance):
                raise UntranslatableError("a Print, a Cover or an Instance")
            if hasattr(cell, "clk") and (cell.clk != clock or cell.clk_edge != "pos"):
                raise UntranslatableError("another clock")
            if isinstance(cell, nir.FlipFlop) and not cell.arst.is_const:
                raise UntranslatableError("an asynchronous reset")

        self.inputs = {name: Node(f"i_{name}", self._top.ports_i[name][1]) for name in inputs}
        self.memories = {  # the width and the words. An address can exceed a depth such as 25.
            f"m{index}": (cell.width, [*cell.init, *[0] * cell.depth])
            for index, cell in enumerate(self._cells)
            if isinstance(cell, nir.Memory)
        }
        try:
            self.outputs = {name: self._value(self._top.ports_o[name]) for name in outputs}
            self.writes = [self._write(x) for x in self._cells if isinstance(x, nir.SyncWritePort)]
            self.checks = [self._check(cell) for cell in self._cells if _is_check(cell)]
            # The list grows as registers turn out to depend on others.
            self.registers = [each._replace(next=make()) for each, make in self._registers]
        except RecursionError:  # very deep logic, or a vector whose bits feed one another
            raise UntranslatableError("very deep logic") from None

    @property
    def roots(self) -> list[Term]:
        written = (
            term for write in self.writes for term in (write.mask, write.address, write.word)
        )
        registers = (each.next for each in self.registers)
        return [*self.outputs.values(), *written, *self.checked, *registers]

    @property
    def checked(self) -> list[Term]:
        return [term for check in self.checks for term in (check.fails, *check.values)]

    def module_of(self, cell: int) -> Path:
        return self.netlist.modules[self._cells[cell].module_idx].name

    def stores_in(self, is_chosen: Callable[[Path], bool]) -> list[int]:
        """The cells of the registers and memories in these modules."""
        cells = {each.cell for each in (*self.registers, *self.writes)}
        return sorted(cell for cell in cells if is_chosen(self.module_of(cell)))

    def _check(self, cell: Any) -> Check:
        chunks = cell.format.chunks if cell.format else ()
        shown = [chunk.value for chunk in chunks if not isinstance(chunk, str)]
        if any(len(value) > 64 for value in shown):
            raise UntranslatableError("an Assert that shows a value of over 64 bits")
        is_false = self._terms.binary("^", self._value([cell.test]), 1)
        fails = self._terms.choose(self._value([cell.en]), is_false, 0)
        return Check(fails, template_of(cell), [self._value(value) for value in shown])

    def _value(self, nets: Sequence[Any]) -> Term:
        parts: list[tuple[int, Term]] = []
        for at, first, length, repeats in runs(nets):
            if first.is_const:
                parts.append((at, first.const * ones(length)))
            elif repeats:
                parts.append((at, self._fill(first, length)))
            else:
                parts.append((at, self._slice(first.cell, first.bit, first.bit + length)))
        return self._terms.join(parts)

    def _fill(self, net: Any, width: int) -> Term:
        return self._terms.choose(self._value([net]), ones(width), 0)

    def _register(self, cell: int, bits: range, reset: int, next_value: Callable[[], Term]) -> Term:
        variable, mask = Node(f"r{len(self._registers)}", len(bits)), ones(len(bits))
        own = mask & ~(self._claimed[cell] >> bits.start)
        self._claimed[cell] |= mask << bits.start
        register = Register(variable, reset, 0, cell, own)
        self._registers.append((register, next_value))
        return variable

    def _slice(self, index: int, start: int, stop: int) -> Term:
        if (index, start, stop) not in self._slices:
            self._slices[index, start, stop] = self._new_slice(index, start, stop)
        return self._slices[index, start, stop]

    def _new_slice(self, index: int, start: int, stop: int) -> Term:
        cell, terms = self._cells[index], self._terms
        if isinstance(cell, nir.Top):
            return terms.join(
                [
                    (max(low - start, 0), terms.cut(port, max(start - low, 0), stop - low))
                    for name, (low, width) in cell.ports_i.items()
                    if (port := self.inputs.get(name)) and low < stop and start < low + width
                ]
            )
        if isinstance(cell, nir.AssignmentList):
            return self._assignments(cell, start, stop)
        if isinstance(cell, nir.PriorityMatch):
            return terms.join([(n - start, self._first_match(cell, n)) for n in range(start, stop)])
        width = len(cell.output_nets(index))
        is_whole = stop - start == width
        if isinstance(cell, nir.FlipFlop) and (is_whole or width > self._word_bits):
            reset = cell.init >> start & ones(stop - start)
            return self._register(
                index, range(start, stop), reset, lambda: self._value(cell.data[start:stop])
            )
        if isinstance(cell, nir.Operator) and cell.operator == "m" and width > 64:
            condition, *choices = cell.inputs
            return terms.choose(*map(self._value, (condition, *(x[start:stop] for x in choices))))
        return (
            self._whole(index) if is_whole else terms.cut(self._slice(index, 0, width), start, stop)
        )

    def _assignments(self, cell: Any, start: int, stop: int) -> Term:
        edges = {
            edge for each in cell.assignments for edge in (each.start, each.start + len(each.value))
        }
        parts = []
        for low, high in pairwise(sorted({start, stop} | {e for e in edges if start < e < stop})):
            term = self._value(cell.default[low:high])
            for each in cell.assignments:
                if each.start <= low < each.start + len(each.value):
                    value = self._value(each.value[low - each.start : high - each.start])
                    term = self._terms.choose(self._value([each.cond]), value, term)
            parts.append((low - start, term))
        return self._terms.join(parts)

    def _first_match(self, cell: Any, bit: int) -> Term:
        term = self._value([cell.en])
        for earlier in cell.inputs[:bit]:  # in this order, so that all bits share these terms
            term = self._terms.choose(self._value([earlier]), 0, term)
        return self._terms.choose(self._value([cell.inputs[bit]]), term, 0)

    def _whole(self, index: int) -> Term:
        cell, terms = self._cells[index], self._terms
        if isinstance(cell, nir.Operator):
            return self._operator(cell.operator, cell.inputs)
        if isinstance(cell, nir.Part):
            offset, bits = self._value(cell.offset), len(cell.offset) + cell.stride.bit_length()
            distance = terms.binary("*", offset, cell.stride, bits) if cell.stride > 1 else offset
            return self._shift_right(cell.value, distance, cell.width, signed=cell.value_signed)
        if isinstance(cell, nir.Matches):
            term: Term = 0
            for pattern in cell.patterns:
                mask = int("0" + pattern.replace("0", "1").replace("-", "0"), 2)
                match, hit = int("0" + pattern.replace("-", "0"), 2), self._value(cell.value)
                if pattern != "1":
                    hit = terms.binary("==", terms.binary("&", hit, mask), match)
                term = (hit if term == 0 else terms.choose(hit, 1, term)) if mask else 1
            return term
        if isinstance(cell, nir.AsyncReadPort):
            return self._read(cell)
        assert isinstance(cell, nir.SyncReadPort)

        def next_value() -> Term:
            return terms.choose(self._value([cell.en]), self._read_through_writes(cell), held)

        held = self._register(index, range(cell.width), 0, next_value)
        return held

    def _write(self, port: Any) -> Write:
        mask, address, word = map(self._value, (port.en, port.addr, port.data))
        if (depth := self._cells[port.memory].depth) < 1 << len(port.addr):
            mask = self._terms.choose(self._terms.binary("<", address, depth), mask, 0)
        return Write(f"m{port.memory}", mask, address, word, port.memory)

    def _read(self, port: Any) -> Term:
        return self._terms.node(f"m{port.memory}", port.width, self._value(port.addr))

    def _read_through_writes(self, port: Any) -> Term:
        """A transparent port sees the bits that are written in the same cycle."""
        terms, word = self._terms, self._read(port)
        for index in port.transparent_for:
            write = self._cells[index]
            mask, address, written = map(self._value, (write.en, write.addr, write.data))
            changes = terms.binary("&", terms.binary("^", word, written), mask)
            is_same = terms.binary("==", address, self._value(port.addr))
            word = terms.choose(is_same, terms.binary("^", word, changes), word)
        return word

    def _shift_right(
        self, nets: Sequence[Any], distance: Term, width: int, *, signed: bool
    ) -> Term:
        """A negative number is inverted before and after, so that ones come in."""
        terms, value = self._terms, self._value(nets)
        if signed:
            value = terms.binary("^", value, self._fill(nets[-1], len(nets)))
        value = terms.cut(terms.binary(">>", value, distance), 0, width)
        return terms.binary("^", value, self._fill(nets[-1], width)) if signed else value

    def _operator(self, name: str, inputs: Sequence[Any]) -> Term:
        terms, width = self._terms, len(inputs[0])
        if name in ("b", "r|"):  # the parts need not be in their places
            parts = (self._value(inputs[0][at : at + n]) for at, _, n, _ in runs(inputs[0]))
            anywhere = reduce(partial(terms.binary, "|"), parts, 0)
            return anywhere if width_of(anywhere) <= 1 else terms.binary("!=", anywhere, 0)
        a, *others = map(self._value, inputs)
        if name == "m":
            return terms.choose(a, *others)
        if not others:
            return self._unary(name, a, width)
        (b,) = others
        if name == "&" and width == 1:  # so that the second operand is skipped
            return terms.choose(a, b, 0)
        if name in ("+", "-", "*", "<<"):
            return terms.binary(name, a, b, width)
        if name in ("u>>", "s>>"):
            return self._shift_right(inputs[0], b, width, signed=name == "s>>")
        if name in ("u//", "u%"):  # by zero, both give zero
            by_zero = terms.binary("==", b, 0)
            return terms.choose(
                by_zero, 0, terms.binary(name[1:], a, terms.binary("|", b, by_zero))
            )
        if name[0] == "s":
            a, b = (terms.binary("^", each, 1 << width >> 1) for each in (a, b))
        if (name := name.lstrip("su")) in ("&", "|", "^", *COMPARISONS):
            return terms.binary(name, a, b)
        raise UntranslatableError("a signed division")

    def _unary(self, name: str, a: Term, width: int) -> Term:
        terms = self._terms
        if name == "-":
            return terms.binary("-", 0, a, width)
        if name == "r^":
            for step in reversed(range(width.bit_length())):
                a = terms.binary("^", a, terms.cut(a, 1 << step, width))
            return terms.cut(a, 0, 1)
        return terms.binary({"~": "^", "r&": "=="}[name], a, ones(width))


def _is_check(cell: Any) -> bool:
    return isinstance(cell, nir.SyncProperty | nir.AsyncProperty) and cell.kind != "cover"


def runs(nets: Sequence[Any]) -> Iterator[tuple[int, Any, int, bool]]:
    """Position, first net and length of each run of adjacent bits, or of one bit repeated."""
    at = 0
    while at < len(nets):
        first, end = nets[at], at + 1
        repeats = first.is_const or (end < len(nets) and nets[end] == first)
        while end < len(nets) and nets[end] == first + (0 if repeats else end - at):
            end += 1
        yield at, first, end - at, repeats
        at = end
