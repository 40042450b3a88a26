"""The points of a design space: each config with each combination of the swept values."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from pqcore.config import Config, check_distinct_names, lacks_option, with_keys
from pqcore.errors import PqcoreError

MAX_POINTS = 1000  # counted once for each board
MAX_SEEDS = 100

LISTS = ("extensions", "trim", "library_avoids")  # their values may be `none` or `a+b`
ABSENT = "-"  # the value of an option, at a point that lacks its extension


@dataclass(frozen=True, eq=False)
class Point:
    base: str  # the config's name
    values: dict[str, str]  # of the keys that vary, as text
    config: Config | None
    error: str | None = None  # why there is no such config

    @property
    def label(self) -> str:
        settings = (f"{key}={value}" for key, value in self.values.items() if value != ABSENT)
        return " ".join([self.base, *settings])


def points(
    bases: Sequence[Config],
    axes: Mapping[str, Sequence[object]],
    *,
    boards: int,
    check: Callable[[Config], None],
) -> list[Point]:
    """A point that cannot be made is kept with its reason, unless that goes for all of them."""
    if (count := len(bases) * math.prod(map(len, axes.values())) * max(boards, 1)) > MAX_POINTS:
        raise PqcoreError(
            f"that is {count:,} points, and a sweep may have {MAX_POINTS:,}. Give fewer values, "
            "or split it into several."
        )
    if "name" in axes:
        raise PqcoreError("name changes nothing in a core, so it cannot be swept. Leave it out.")
    check_distinct_names(bases)
    found = []
    for base, combination in product(bases, product(*axes.values())):
        chosen = dict(zip(axes, combination, strict=True))
        shown = {key: _text(value) for key, value in chosen.items() if len(axes[key]) > 1}
        try:
            changes = ((key, _value(key, each)) for key, each in chosen.items())
            config = with_keys(base, changes, among_others=True)
            check(config)
        except PqcoreError as error:
            found.append(Point(base.name, shown, None, str(error)))
            continue
        absent = {key: ABSENT for key in shown if lacks_option(config, key)}
        point = Point(base.name, shown | absent, config)
        if not absent or all(each.label != point.label for each in found):
            found.append(point)
    configs = [point.config for point in found if point.config]
    unset = {key: x[0] for key, x in axes.items() if all(lacks_option(c, key) for c in configs)}
    if unset or not configs:
        if error := next((point.error for point in found if point.error), None):
            raise PqcoreError(error)
        with_keys(configs[-1], unset.items())  # which refuses those options
    return found


def _value(key: str, given: object) -> object:
    if key not in LISTS or not isinstance(given, str):
        return given
    return [] if given.lower() == "none" else [part.strip() for part in given.split("+")]


def _text(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(str, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)
