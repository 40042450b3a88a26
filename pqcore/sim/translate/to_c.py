"""A circuit as C for Clang: `struct circuit`, its value at `RESET`, and `tick`.

`tick` runs one cycle from the inputs i_NAME, and leaves in o_NAME the outputs before its edge. If
an Assert fails, it leaves that one's template in `failure`, and its values in `shown`.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from amaranth.lib import wiring

from pqcore.sim.translate.circuit import Circuit, Path, Register
from pqcore.sim.translate.terms import CHOICE, Node, Term, printer, uses_of, width_of

_WORD_BITS = 64

# C leaves a shift by the whole width undefined.
_PRELUDE = """#include <stdint.h>
#define SHIFT(a, op, b, width) ({ auto by = (b); by < width ? a op by : 0; })
#define COUNT(index, changes) ({ \\
    auto bits = (changes); \\
    if (bits) { \\
        int n = __builtin_popcountg(bits); \\
        c->toggles += n; \\
        if (c->tally) c->tally[index] += n; \\
    } \\
})
"""


# Without the last, Clang refuses a _BitInt of over 128 bits on 64-bit Arm.
C_OPTIONS = ("-std=gnu23", "-Xclang", "-fexperimental-max-bitint-width=1048576")


def c_text(
    component: wiring.Component,
    inputs: Sequence[str],
    outputs: Sequence[str],
    counted: Callable[[Path], bool] = lambda module: False,
) -> str:
    circuit = circuit_for_c(component, inputs, outputs)
    return c_of(circuit, circuit.stores_in(counted))


def circuit_for_c(
    component: wiring.Component,
    inputs: Sequence[str],
    outputs: Sequence[str],
    *,
    prints: bool = True,
) -> Circuit:
    return Circuit(component, inputs, outputs, word_bits=_WORD_BITS, prints=prints)


def c_of(circuit: Circuit, counted: Sequence[int] = ()) -> str:
    """`toggles` counts the bits that change in the `counted` registers and memories, which are
    cells of the netlist. While `tally` points to an array, that has a count for each of them."""
    most_shown = max((len(each.values) for each in circuit.checks), default=0)
    members = ["uint64_t toggles;", "uint32_t *tally;"]
    members += ["const char *failure;", f"uint64_t shown[{most_shown + 1}];"]
    members += [f"{_type(each.width)} {each.name};" for each in circuit.inputs.values()]
    members += [f"{_type(width_of(term))} o_{name};" for name, term in circuit.outputs.items()]
    members += [f"_Bool set_{name};" for name in circuit.outputs]
    initial = []
    for variable, reset, *_ in circuit.registers:
        members.append(f"{_type(variable.width)} {variable.name};")
        initial.append(f".{variable.name} = {_spell(reset, [])},")
    for name, (width, words) in circuit.memories.items():
        members.append(f"{_type(width)} {name}[{len(words)}];")
        initial.append(f".{name} = {{{', '.join(_spell(word, []) for word in words)}}},")
    lines = [_PRELUDE, "struct circuit {", *members, "};"]
    lines += ["static const struct circuit RESET = {", *initial, "};"]
    lines += [
        "static inline void tick(struct circuit *restrict c) {",
        *_statements(circuit, {cell: n for n, cell in enumerate(counted)}),
        "}",
    ]
    return "\n".join(lines) + "\n"


def _statements(circuit: Circuit, counted: dict[int, int]) -> list[str]:
    """Registers that share an enable get one `if`, with all the logic that only they need. So a
    unit that is idle costs nothing."""
    groups: dict[Term, list[Register]] = defaultdict(list)
    for register in circuit.registers:
        enable, value = 1, register.next
        if (
            isinstance(value, Node)
            and value.name == CHOICE
            and value.arguments[2] is register.variable
        ):
            enable, value, _ = value.arguments
        groups[enable].append(register._replace(next=value))
    roots = {enable: [each.next for each in group] for enable, group in groups.items()}
    written = [term for write in circuit.writes for term in (write.mask, write.address, write.word)]
    roots[1] = [*roots.get(1, []), *groups, *circuit.outputs.values(), *written, *circuit.checked]

    owners: dict[Node, Term] = {}
    for enable, terms in roots.items():
        owners |= {node: 1 if node in owners else enable for node in uses_of(terms)}
    blocks: dict[Term, list[str]] = {enable: [] for enable in roots}

    def define(name: str, node: Node, value: str) -> None:
        blocks[owners[node]].append(f"const {_type(node.width)} {name} = {value};")

    text = printer((term for terms in roots.values() for term in terms), _spell, define)
    always, guarded, stores = blocks[1], [], []
    for name, term in circuit.outputs.items():
        if isinstance(term, Node) and _is_wide_and_gated(term):
            gate, value = map(text, term.arguments[:2])
            port, is_set = f"c->o_{name}", f"c->set_{name}"
            always.append(f"if (__builtin_expect({gate}, 0)) {port} = {value}, {is_set} = 1;")
            always.append(f"else if (__builtin_expect({is_set}, 0)) {port} = 0, {is_set} = 0;")
        else:
            always.append(f"c->o_{name} = {text(term)};")
    for fails, template, values in reversed(circuit.checks):  # so the first has the last word
        shown = "".join(f"c->shown[{n}] = {text(value)};" for n, value in enumerate(values))
        letters = ", ".join(map(str, template.encode()))
        report = f"static const char text[] = {{{letters}, 0}}; c->failure = text; {shown}"
        always.append(f"if (__builtin_expect({text(fails)}, 0)) {{ {report} }}")
    for n, (memory, *terms, cell) in enumerate(circuit.writes):
        for name, term in zip(("mask", "at", "word"), terms, strict=True):
            always.append(f"const {_type(width_of(term))} {name}{n} = {text(term)};")
        word = f"c->{memory}[at{n}]"
        changes = f"({word} ^ word{n}) & mask{n}"
        if cell in counted:
            stores.append(f"COUNT({counted[cell]}, {changes});")
        stores.append(f"{word} ^= {changes};")
    for n, (enable, group) in enumerate(groups.items()):
        always.append(f"const int enable{n} = {text(enable)};")
        block = [] if enable == 1 else blocks[enable]
        for variable, _, value, *_ in group:
            always.append(f"{_type(variable.width)} next_{variable.name};")
            block.append(f"next_{variable.name} = {text(value)};")
        guarded += [f"if (enable{n}) {{", *block, "}"]
        stores.append(f"if (enable{n}) {{")
        for each in group:
            name = each.variable.name
            if each.cell in counted:
                changes = f"(c->{name} ^ next_{name}) & {_spell(each.own_bits, [])}"
                stores.append(f"COUNT({counted[each.cell]}, {changes});")
            stores.append(f"c->{name} = next_{name};")
        stores.append("}")
    return always + guarded + stores


def _is_wide_and_gated(output: Node) -> bool:
    """Such an output is usually zero, and storing all its zeros in every cycle would be slow."""
    return output.name == CHOICE and output.arguments[2] == 0 and output.width > _WORD_BITS


def _type(width: int) -> str:
    if width <= _WORD_BITS:
        return "uint32_t" if width <= 32 else "uint64_t"
    return f"unsigned _BitInt({-(-width // _WORD_BITS) * _WORD_BITS})"


def _spell(term: Term, arguments: list[str]) -> str:
    if isinstance(term, int):
        return f"{term:#x}{'u' if term.bit_length() <= _WORD_BITS else 'uwb'}"
    if term.name == CHOICE:
        value = "{} ? {} : {}".format(*arguments)
    elif term.is_binary:
        width, (a, b) = max(term.width, *map(width_of, term.arguments)), arguments
        a, distance = f"({_type(width)}){a}", term.arguments[1]
        value = f"{a} {term.name.replace('//', '/')} {b}"
        if term.name in ("<<", ">>") and not (isinstance(distance, int) and distance < width):
            value = f"SHIFT({a}, {term.name}, {b}, {width})"
    else:
        return f"c->{term.name}" + "".join(f"[{address}]" for address in arguments)
    return f"({_type(term.width)})({value})"
