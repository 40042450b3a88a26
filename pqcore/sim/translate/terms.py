"""Expressions on unsigned integers. Equal ones are one object, and constants are folded."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

COMPARISONS = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_OPERATORS = COMPARISONS | {
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor, "+": operator.add},
    **{"-": operator.sub, "*": operator.mul, "<<": operator.lshift, ">>": operator.rshift},
    **{"//": operator.floordiv, "%": operator.mod},
}
CHOICE = "?"
_MAX_NESTING = 60  # parsers have limits


@dataclass(frozen=True, eq=False)
class Node:
    """An operator, a CHOICE, a variable (with no arguments) or a memory (with an address)."""

    name: str
    width: int
    arguments: tuple["Node | int", ...] = ()

    @property
    def is_binary(self) -> bool:
        return self.name in _OPERATORS


Term = Node | int


def ones(width: int) -> int:
    return (1 << width) - 1


def width_of(term: Term) -> int:
    return term.bit_length() if isinstance(term, int) else term.width


class Terms:
    def __init__(self) -> None:
        self._nodes: dict[tuple[object, ...], Node] = {}

    def node(self, name: str, width: int, *arguments: Term) -> Node:
        return self._nodes.setdefault((name, width, *arguments), Node(name, width, arguments))

    def binary(self, name: str, a: Term, b: Term, width: int | None = None) -> Term:
        """Only a result that can wrap needs its `width`, and is cut to it."""
        if isinstance(a, int) and isinstance(b, int):
            exact = int(_OPERATORS[name](a, b))
            return exact if width is None else exact & ones(width)
        if name in ("|", "^") and 0 in (a, b):
            return a or b
        if width is not None:
            return self.node("&", width, self.node(name, width, a, b), ones(width))
        widths = width_of(a), width_of(b)
        narrower = {"&": min(widths), ">>": widths[0]} | dict.fromkeys(COMPARISONS, 1)
        return self.node(name, narrower.get(name, max(widths)), a, b)

    def choose(self, condition: Term, yes: Term, no: Term) -> Term:
        if isinstance(condition, int) or yes == no:
            return yes if condition else no
        return self.node(CHOICE, max(width_of(yes), width_of(no)), condition, yes, no)

    def cut(self, term: Term, start: int, stop: int) -> Term:
        left = width_of(term) - start
        if isinstance(term, int) or left <= 0:
            return term >> start & ones(stop - start) if isinstance(term, int) else 0
        shifted = self.node(">>", left, term, start) if start else term
        return self.binary("&", shifted, ones(stop - start)) if stop < term.width else shifted

    def join(self, parts: Sequence[tuple[int, Term]]) -> Term:
        """Terms side by side, each at its bit position."""
        terms: list[Term] = [
            self.node("<<", at + term.width, term, at) if at else term
            for at, term in parts
            if isinstance(term, Node)
        ]
        constant = sum(term << at for at, term in parts if isinstance(term, int))
        terms += [constant] if constant or not terms else []
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            terms = [self.binary("|", a, b) for a, b in pairs] + terms[len(terms) // 2 * 2 :]
        return terms[0]


def uses_of(roots: Iterable[Term]) -> Counter[Node]:
    uses, pending = Counter[Node](), list(roots)
    while pending:
        if isinstance(term := pending.pop(), Node):
            uses[term] += 1
            pending += term.arguments if uses[term] == 1 else ()
    return uses


def printer(
    roots: Iterable[Term],
    spell: Callable[[Term, list[str]], str],
    define: Callable[[str, Node, str], None],
) -> Callable[[Term], str]:
    """Gives a term's text. A shared one is defined as a variable; the rest nest, and run lazily."""
    uses = uses_of(roots)
    texts: dict[Term, tuple[str, int]] = {}  # and how deeply each nests

    def text(root: Term) -> str:
        pending = [root]  # a table makes a chain too long for recursion
        while pending:
            arguments = () if isinstance(term := pending.pop(), int) else term.arguments
            if missing := [each for each in arguments if each not in texts]:
                pending += [term, *reversed(missing)]
            elif term not in texts:
                expression = spell(term, [texts[each][0] for each in arguments])
                depth = 1 + max((texts[each][1] for each in arguments), default=0)
                if (
                    isinstance(term, Node)
                    and arguments
                    and (uses[term] > 1 or depth > _MAX_NESTING)
                ):
                    define(name := f"t{len(texts)}", term, expression)
                    expression, depth = name, 0
                texts[term] = expression, depth
        return texts[root][0]

    return text
