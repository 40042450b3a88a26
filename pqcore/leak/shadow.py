"""Gives a circuit a shadow, which says for each of its bits whether that depends on a secret.

A shadow bit is 0 only if no value of the secret bits could change the real bit. So a public 0
hides a secret at an AND gate, and a register that is cleared is public again.
"""

from copy import copy

from pqcore.sim.translate.circuit import Circuit, Register, Write
from pqcore.sim.translate.terms import CHOICE, COMPARISONS, Node, Term, Terms, ones, width_of

SHADOW = "secret_"  # before the name of an input, an output, a register or a memory
SPOILS = "spoils_"  # an output for each memory: it is being written at a secret address


def with_shadow(circuit: Circuit) -> Circuit:
    """The same circuit beside its shadow, without its Asserts."""
    shadow, both = _Shadow(), copy(circuit)
    inputs = {
        SHADOW + name: Node(f"i_{SHADOW}{name}", x.width) for name, x in circuit.inputs.items()
    }
    variables = [Node(SHADOW + x.variable.name, x.variable.width) for x in circuit.registers]
    shadow.known |= zip(circuit.inputs.values(), inputs.values(), strict=True)
    shadow.known |= zip((each.variable for each in circuit.registers), variables, strict=True)

    both.checks = []
    both.inputs = circuit.inputs | inputs
    both.outputs = circuit.outputs | {SHADOW + k: shadow.of(x) for k, x in circuit.outputs.items()}
    both.registers = circuit.registers + [
        Register(variable, 0, shadow.of(each.next), each.cell, each.own_bits)
        for variable, each in zip(variables, circuit.registers, strict=True)
    ]
    both.memories = circuit.memories | {
        SHADOW + name: (width, [0] * len(words))
        for name, (width, words) in circuit.memories.items()
    }
    both.writes = circuit.writes + [shadow.of_write(each) for each in circuit.writes]
    for write in circuit.writes:
        earlier = both.outputs.get(name := SPOILS + write.memory, 0)
        both.outputs[name] = shadow.either(earlier, shadow.spoils(write))
    return both


class _Shadow:
    def __init__(self) -> None:
        self._terms = Terms()
        self.known: dict[Node, Term] = {}

    def of(self, root: Term) -> Term:
        if isinstance(root, int):
            return 0
        pending = [] if root in self.known else [root]  # a table is too deep for recursion
        while pending:
            node = pending.pop()
            missing = [x for x in node.arguments if isinstance(x, Node) and x not in self.known]
            if missing:
                pending += [node, *missing]
            elif node not in self.known:
                self.known[node] = self._of_node(node)
        return self.known[root]

    def of_write(self, write: Write) -> Write:
        """A bit that may or may not be written becomes secret."""
        word = self.either(self.of(write.word), self.of(write.mask))
        return Write(SHADOW + write.memory, self._most(write.mask), write.address, word, write.cell)

    def spoils(self, write: Write) -> Term:
        return self._both(self._any(self.of(write.address)), self._any(self._most(write.mask)))

    def either(self, *terms: Term) -> Term:
        result: Term = 0
        for term in terms:
            result = self._terms.binary("|", result, term)
        return result

    def _both(self, a: Term, b: Term) -> Term:
        return 0 if 0 in (a, b) else self._terms.binary("&", a, b)

    def _without(self, a: Term, b: Term) -> Term:
        return self._terms.binary("^", a, self._both(a, b))

    def _any(self, term: Term) -> Term:
        return term if width_of(term) <= 1 else self._terms.binary("!=", term, 0)

    def _most(self, term: Term) -> Term:
        """Its value if every secret bit were 1."""
        return self.either(term, self.of(term))

    def _least(self, term: Term) -> Term:
        return self._without(term, self.of(term))

    def _of_node(self, node: Node) -> Term:
        terms = self._terms
        if node.name == CHOICE:
            condition, yes, no = node.arguments
            unsure = self.either(self.of(yes), self.of(no), terms.binary("^", yes, no))
            chosen = terms.choose(self.of(condition), unsure, self.of(yes))
            return terms.choose(self._most(condition), chosen, self.of(no))
        if node.is_binary:
            return self._of_operator(node, *node.arguments)
        (address,) = node.arguments
        stored = terms.node(SHADOW + node.name, node.width, address)
        return terms.choose(self._any(self.of(address)), ones(node.width), stored)

    def _of_operator(self, node: Node, a: Term, b: Term) -> Term:
        terms, name, width = self._terms, node.name, node.width
        secret, least, most = self.either(self.of(a), self.of(b)), self._least, self._most
        if secret == 0 or name == "^":
            return secret
        if name == "&":
            return self._both(secret, self._both(most(a), most(b)))
        if name == "|":
            return self._without(secret, self.either(least(a), least(b)))
        if name in ("==", "!="):  # public bits that differ settle it
            public_difference = self._without(terms.binary("^", a, b), secret)
            return terms.choose(self._any(public_difference), 0, self._any(secret))
        if name in COMPARISONS:
            extremes = terms.binary(name, least(a), most(b)), terms.binary(name, most(a), least(b))
            return terms.binary("^", *extremes)
        if name in ("+", "-"):  # a carry is secret if it differs between the two extremes
            low, high = (least(b), most(b)) if name == "+" else (most(b), least(b))
            extremes = (
                terms.binary(name, least(a), low, width),
                terms.binary(name, most(a), high, width),
            )
            return self.either(secret, terms.binary("^", *extremes))
        if name in ("<<", ">>"):
            moved = self.of(a) and terms.binary(name, self.of(a), b, width)
            return terms.choose(self._any(self.of(b)), ones(width), moved)
        is_live = self._any(most(a))
        if name == "*":  # from the lowest secret bit upwards
            upwards = self.either(secret, terms.binary("-", 0, secret, width))
            return terms.choose(self._both(is_live, self._any(most(b))), upwards, 0)
        return terms.choose(self._both(is_live, self._any(secret)), ones(width), 0)
