"""Turns Amaranth's netlist into one Python loop that evaluates each cell at most once a cycle.

Amaranth's own simulator runs a module again whenever any of its signals changes, which for this
pipeline is about twenty times slower. It remains the reference, and writes the waveforms.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import pairwise
from typing import Any

from amaranth.lib import wiring

from pqcore.units.netlist import netlist_of, nir

Cycles = Generator[tuple[int, ...], tuple[int, ...], None]

_MAX_NESTING = 40  # Python's parser has a limit

# {a} and {b} are the operands, {sa} and {sb} the same as signed numbers, {ones} their mask.
_OPERATORS = {
    **{(op, 2): f"({{a}} {op} {{b}})" for op in ("&", "|", "^", "==", "!=")},
    **{(op, 2): f"({{a}} {op} {{b}} & {{ones}})" for op in ("+", "-", "*", "<<")},
    **{(f"u{op}", 2): f"({{a}} {op} {{b}})" for op in ("<", "<=", ">", ">=", ">>")},
    **{(f"s{op}", 2): f"({{sa}} {op} {{sb}})" for op in ("<", "<=", ">", ">=")},
    ("s>>", 2): "({sa} >> {b} & {ones})",
    ("~", 1): "({a} ^ {ones})",
    ("-", 1): "(-{a} & {ones})",
    ("b", 1): "({a} != 0)",
    ("r|", 1): "({a} != 0)",
    ("r&", 1): "({a} == {ones})",
    ("r^", 1): "({a}.bit_count() & 1)",
}


class UntranslatableError(Exception):
    """The design needs Amaranth's simulator: it prints, asserts, divides or has other clocks."""


class _Node:
    """A Python expression: `template` with its arguments filled in."""

    def __init__(self, template: str, arguments: "tuple[_Term, ...]") -> None:
        self.template, self.arguments = template, arguments


_Term = _Node | int


def translate(
    component: wiring.Component, inputs: Sequence[str], outputs: Sequence[str]
) -> Callable[[], Cycles]:
    """Makes generators: prime one with next(), then send it the inputs of each cycle in turn.

    It yields the outputs as they were just before that cycle's clock edge.
    """
    return load(source_text(component, inputs, outputs))


def source_text(component: wiring.Component, inputs: Sequence[str], outputs: Sequence[str]) -> str:
    try:
        return _Translator(netlist_of(component), inputs).source(outputs)
    except RecursionError:  # very deep logic, or a vector whose bits feed one another
        raise UntranslatableError from None


def load(source: str) -> Callable[[], Cycles]:
    scope: dict[str, Any] = {}
    exec(compile(source, "<netlist>", "exec"), scope)
    return scope["cycles"]


class _Translator:
    def __init__(self, netlist: Any, inputs: Sequence[str]) -> None:
        self._cells, self._top, self._inputs = netlist.cells, netlist.top, inputs
        self._nodes: dict[tuple[object, ...], _Node] = {}
        self._slices: dict[tuple[int, int, int], _Term] = {}
        self._registers: list[tuple[str, int, Callable[[], _Term]]] = []  # name, reset, next
        clock = self._top.ports_i.get("clk", (None,))[0]
        for cell in self._cells:
            if hasattr(cell, "format") or isinstance(cell, nir.Instance):
                raise UntranslatableError
            if hasattr(cell, "clk") and (cell.clk != clock or cell.clk_edge != "pos"):
                raise UntranslatableError

    def source(self, outputs: Sequence[str]) -> str:
        results = [self._value(self._top.ports_o[name]) for name in outputs]
        writes = [
            (cell.memory, [self._value(each) for each in (cell.en, cell.addr, cell.data)])
            for cell in self._cells
            if isinstance(cell, nir.SyncWritePort)
        ]
        # The list grows as registers turn out to depend on others.
        updates = [(name, next_value()) for name, _, next_value in self._registers]
        roots = [
            *results,
            *(term for _, terms in writes for term in terms),
            *(t for _, t in updates),
        ]
        lines: list[str] = []
        text = _printer(roots, lines)

        stores = []
        for number, (memory, terms) in enumerate(writes):
            lines.append(f"en{number}, at{number}, word{number} = {', '.join(map(text, terms))}")
            word = f"m{memory}[at{number}]"
            stores.append(f"if en{number}: {word} ^= ({word} ^ word{number}) & en{number}")
        lines.append(f"outputs = ({', '.join(map(text, results))},)")
        lines += [f"next_{name} = {text(term)}" for name, term in updates]
        lines += [*stores, *(f"{name} = next_{name}" for name, _ in updates)]

        memories = {
            index: [*cell.init, *[0] * cell.depth]  # an address can exceed a depth such as 25
            for index, cell in enumerate(self._cells)
            if isinstance(cell, nir.Memory)
        }
        setup = [f"m{index} = {list(words)}" for index, words in memories.items()]
        setup += [f"{name} = {reset}" for name, reset, _ in self._registers]
        receive = f"({''.join(f'i_{name}, ' for name in self._inputs)}) = yield outputs"
        body = [
            *setup,
            "outputs = ()",
            "while True:",
            *(f"    {each}" for each in [receive, *lines]),
        ]
        return "\n    ".join(["def cycles():", *body])

    def _node(self, template: str, *arguments: _Term) -> _Term:
        if arguments and all(isinstance(each, int) for each in arguments) and "[" not in template:
            return int(eval(template.format(*(f"({each})" for each in arguments))))
        return self._nodes.setdefault((template, *arguments), _Node(template, arguments))

    def _choose(self, condition: _Term, yes: _Term, no: _Term) -> _Term:
        if isinstance(condition, int) or yes == no:
            return yes if condition else no
        return self._node("({1} if {0} else {2})", condition, yes, no)

    def _join(self, parts: Sequence[tuple[int, _Term]]) -> _Term:
        """Terms side by side, each at its bit position."""
        constant = sum(term << at for at, term in parts if isinstance(term, int))
        terms = [
            self._node(f"({{}} << {at})", term) if at else term
            for at, term in parts
            if not isinstance(term, int)
        ]
        terms += [constant] if constant or not terms else []
        return (
            terms[0]
            if len(terms) == 1
            else self._node(f"({' | '.join(['{}'] * len(terms))})", *terms)
        )

    def _cut(self, term: _Term, width: int, start: int, stop: int) -> _Term:
        shift = f" >> {start}" if start else ""
        mask = f" & {(1 << stop - start) - 1}" if stop < width else ""
        return self._node(f"({{}}{shift}{mask})", term) if shift or mask else term

    def _value(self, nets: Sequence[Any]) -> _Term:
        parts: list[tuple[int, _Term]] = []
        for at, first, length, repeats in runs(nets):
            if first.is_const:
                parts.append((at, first.const * ((1 << length) - 1)))
            elif repeats:
                parts.append((at, self._choose(self._value([first]), (1 << length) - 1, 0)))
            else:
                key = (first.cell, first.bit, first.bit + length)
                if key not in self._slices:
                    self._slices[key] = self._slice(*key)
                parts.append((at, self._slices[key]))
        return self._join(parts)

    def _signed(self, nets: Sequence[Any]) -> _Term:
        half = (1 << len(nets)) >> 1
        return self._node(f"(({{}} ^ {half}) - {half})", self._value(nets))

    def _register(self, reset: int, next_value: Callable[[], _Term]) -> _Term:
        name = f"r{len(self._registers)}"
        self._registers.append((name, reset, next_value))
        return self._node(name)

    def _slice(self, index: int, start: int, stop: int) -> _Term:
        """Bits of a cell. Registers and assignments are split up, so a struct is never packed."""
        cell = self._cells[index]
        if isinstance(cell, nir.Top):
            ports = [
                (low, self._node(f"i_{name}") if name in self._inputs else 0, width)
                for name, (low, width) in cell.ports_i.items()
            ]
            return self._join(
                [
                    (
                        max(low - start, 0),
                        self._cut(term, width, max(start - low, 0), min(stop - low, width)),
                    )
                    for low, term, width in ports
                    if low < stop and start < low + width
                ]
            )
        if isinstance(cell, nir.FlipFlop):
            reset = cell.init >> start & (1 << stop - start) - 1
            return self._register(reset, lambda: self._value(cell.data[start:stop]))
        if isinstance(cell, nir.AssignmentList):
            return self._assignments(cell, start, stop)
        if isinstance(cell, nir.PriorityMatch):
            return self._join(
                [(bit - start, self._first_match(cell, bit)) for bit in range(start, stop)]
            )
        width = len(cell.output_nets(index))
        if (index, 0, width) not in self._slices:
            self._slices[index, 0, width] = self._whole(cell)
        return self._cut(self._slices[index, 0, width], width, start, stop)

    def _assignments(self, cell: Any, start: int, stop: int) -> _Term:
        edges = {
            edge for each in cell.assignments for edge in (each.start, each.start + len(each.value))
        }
        parts = []
        for low, high in pairwise(sorted({start, stop} | {e for e in edges if start < e < stop})):
            term = self._value(cell.default[low:high])
            for each in cell.assignments:
                if each.start <= low < each.start + len(each.value):
                    value = self._value(each.value[low - each.start : high - each.start])
                    term = self._choose(self._value([each.cond]), value, term)
            parts.append((low - start, term))
        return self._join(parts)

    def _first_match(self, cell: Any, bit: int) -> _Term:
        term = self._value([cell.inputs[bit]])
        for earlier in cell.inputs[:bit]:
            term = self._choose(self._value([earlier]), 0, term)
        return self._choose(self._value([cell.en]), term, 0)

    def _whole(self, cell: Any) -> _Term:
        if isinstance(cell, nir.Operator):
            return self._operator(cell.operator, cell.inputs)
        if isinstance(cell, nir.Part):
            value = self._signed(cell.value) if cell.value_signed else self._value(cell.value)
            template = f"({{}} >> {{}} * {cell.stride} & {(1 << cell.width) - 1})"
            return self._node(template, value, self._value(cell.offset))
        if isinstance(cell, nir.Matches):
            term: _Term = 0
            for pattern in cell.patterns:
                mask = int("0" + pattern.replace("0", "1").replace("-", "0"), 2)
                match = int("0" + pattern.replace("-", "0"), 2)
                value = self._value(cell.value)
                hit = value if pattern == "1" else self._node(f"({{}} & {mask} == {match})", value)
                term = (hit if term == 0 else self._choose(hit, 1, term)) if mask else 1
            return term
        if isinstance(cell, nir.AsyncReadPort):
            return self._node(f"m{cell.memory}[{{}}]", self._value(cell.addr))
        if isinstance(cell, nir.SyncReadPort) and not cell.transparent_for:

            def next_value() -> _Term:
                word = self._node(f"m{cell.memory}[{{}}]", self._value(cell.addr))
                return self._choose(self._value([cell.en]), word, held)

            held = self._register(0, next_value)
            return held
        raise UntranslatableError

    def _operator(self, operator: str, inputs: Sequence[Any]) -> _Term:
        a, *others = map(self._value, inputs)
        if operator == "m":
            return self._choose(a, *others)
        if operator == "&" and len(inputs[0]) == 1:  # so that Python skips the second operand
            return self._choose(a, others[0], 0)
        if (operator, len(inputs)) not in _OPERATORS:
            raise UntranslatableError
        template = _OPERATORS[operator, len(inputs)]
        operands = [
            self._signed(nets) if f"{{s{name}}}" in template else self._value(nets)
            for name, nets in zip("ab", inputs, strict=False)
        ]
        places = {"a": "{0}", "sa": "{0}", "b": "{1}", "sb": "{1}"}
        return self._node(template.format(**places, ones=(1 << len(inputs[0])) - 1), *operands)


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


def _printer(roots: Sequence[_Term], lines: list[str]) -> Callable[[_Term], str]:
    """Gives a term's text. A shared one gets a line; the rest nest, and so run lazily."""
    uses: Counter[_Node] = Counter()
    pending = list(roots)
    while pending:
        if isinstance(term := pending.pop(), _Node):
            uses[term] += 1
            pending += term.arguments if uses[term] == 1 else ()
    names: dict[_Node, str] = {}

    def text(term: _Term, depth: int = 0) -> str:
        if isinstance(term, int):
            return f"({term})"
        if term not in names:
            alone = bool(term.arguments) and (uses[term] > 1 or depth > _MAX_NESTING)
            inner = 0 if alone else depth + 1
            expression = term.template.format(*(text(each, inner) for each in term.arguments))
            if not alone:
                return expression
            names[term] = f"t{len(names)}"
            lines.append(f"{names[term]} = {expression}")
        return names[term]

    return text
