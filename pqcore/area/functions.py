"""The truth table of a cell's `function`, such as "!(A & B)", which has many spellings."""

import re
from collections.abc import Sequence


def truth_table(function: str, inputs: Sequence[str]) -> int:
    """Its bit n is the output when the inputs, with the first as the lowest bit, spell n."""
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
        if tokens == [")"]:
            return table
    except (KeyError, IndexError, RecursionError):
        pass
    raise ValueError(f"{function!r:.60} is no function of its inputs")
