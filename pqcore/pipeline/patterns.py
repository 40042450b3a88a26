"""Reading an instruction word in logic: its fields, and small decoders from bit patterns."""

from collections.abc import Iterable, Mapping

from amaranth.hdl import Cat, Const, Value

from pqcore.isa.fields import Field, Pattern
from pqcore.isa.instruction import Instruction


def field_value(word: Value, field: Field) -> Value:
    value = Cat(Const(0, field.shift), *(word[at : at + length] for at, length in field.runs))
    return value.as_signed() if field.is_signed else value


def is_one_of(word: Value, records: Iterable[Instruction]) -> Value:
    return matches_any(word, (record.pattern for record in records))


def matches_any(word: Value, patterns: Iterable[Pattern]) -> Value:
    """High for exactly these patterns. Pairs that differ in one bit are merged first."""
    merged = set(patterns)
    for bit in range(len(word)):
        for pattern in sorted(merged):
            twin = Pattern(pattern.mask, pattern.match | 1 << bit)
            if twin != pattern and twin in merged:
                merged -= {pattern, twin}
                merged.add(pattern.without(bit))
    return Cat((word & mask) == match for mask, match in sorted(merged)).any()


def look_up(word: Value, table: Mapping[Pattern, int], width: int = 1) -> Value:
    """The table's value for `word`. Other words give anything, which keeps the logic shallow."""
    return Cat(
        _separate(
            word,
            [pattern for pattern, value in table.items() if value >> bit & 1],
            [pattern for pattern, value in table.items() if not value >> bit & 1],
        )
        for bit in range(width)
    )


def _separate(word: Value, high: list[Pattern], low: list[Pattern]) -> Value:
    """Widens each pattern of `high` for as long as it stays clear of `low`."""
    cover: list[Pattern] = []
    for pattern in high:
        if any(c.mask & ~pattern.mask == 0 and c.overlaps(pattern) for c in cover):
            continue
        for bit in reversed(range(len(word))):
            wider = pattern.without(bit)
            if wider != pattern and not any(wider.overlaps(other) for other in low):
                pattern = wider
        cover.append(pattern)
    return matches_any(word, cover)
