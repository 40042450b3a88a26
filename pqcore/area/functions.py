"""The truth table of a cell's `function`, such as "!(A & B)", which has many spellings."""

import re
from collections.abc import Sequence

# Bit n of a table is the output when the inputs, with the first as the lowest bit, spell n.
BUFFER, INVERTER, NAND = 0b10, 0b01, 0b0111


def truth_table(function: str, inputs: Sequence[str]) -> int:
    """Raises ValueError unless the text is a function of these inputs."""
    rows = range(2 ** len(inputs))
    ones = 2 ** len(rows) - 1
    values = {"0": 0, "1": ones}
    for n, name in enumerate(inputs):
        values[name] = sum((row >> n & 1) << row for row in rows)
    tokens = [")", *reversed(re.findall(r"\w+|\S", function))]  # the next one is last

    def take(*symbols: str) -> bool:
        return tokens[-1] in symbols and bool(tokens.pop())

    # From the operator that binds least to the one that binds most.
    def either() -> int:
        value = both()
        while take("|", "+"):
            value |= both()
        return value

    def both() -> int:
        value = unequal()
        while take("&", "*") or tokens[-1] not in ("|", "+", ")"):  # a space is an AND too
            value &= unequal()
        return value

    def unequal() -> int:
        value = operand()
        while take("^"):
            value ^= operand()
        return value

    def operand() -> int:
        if take("!"):
            return ones ^ operand()
        if take("("):
            value = either()
            tokens.pop()
        else:
            value = values[tokens.pop()]
        while take("'"):
            value ^= ones
        return value

    try:
        table = either()
    except (KeyError, IndexError, RecursionError):
        raise ValueError(function) from None
    if tokens != [")"]:
        raise ValueError(function)
    return table
