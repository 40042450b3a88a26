"""A config's `model` table: timing rules of a core that has no RTL, for the model engine."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pqcore.errors import PqcoreError, unknown
from pqcore.timing import Pairs, Timing, either_order

Knobs = tuple[tuple[str, Any], ...]  # by dotted name, and hashable

MOST = 1000
_LEAST = {
    "jump_penalty": 0,
    "redirect_penalty": 0,
    "wait_states": 0,
    "read_ports": 1,
    "write_ports": 1,
}
_LATENCY = "latency."


def as_knobs(table: object) -> Knobs:
    if isinstance(table, tuple):
        return table
    if not isinstance(table, Mapping):
        raise PqcoreError(f"model is a table of knobs, as in model.wait_states = 1, not {table!r}.")
    return tuple(_flattened(table, ""))


def _flattened(table: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        name = f"{prefix}{key}".lower()
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{name}.")
        else:
            yield name, tuple(value) if isinstance(value, list) else value


def with_knobs(timing: Timing, knobs: Knobs) -> Timing:
    changes: dict[str, Any] = {}
    latencies = {}
    for name, value in knobs:
        if name in _LEAST:
            changes[name] = _number(name, value, _LEAST[name])
        elif name.startswith(_LATENCY):
            latencies[name.removeprefix(_LATENCY)] = _number(name, value, 1)
        elif name == "pairs":
            given = value if isinstance(value, tuple) else str(value).split(",")
            changes[name] = tuple(pair for each in given for pair in _pairs(each, timing))
        elif name == "predicts":
            if type(value) is not bool:
                raise PqcoreError(f"model.predicts must be true or false, not {value!r}.")
            changes[name] = value
        else:
            raise unknown("model knob", name, [*_LEAST, "predicts", "pairs", f"{_LATENCY}NAME"])
    return replace(timing, latencies=_latencies(latencies, timing), **changes)


def _number(name: str, value: object, least: int) -> int:
    if type(value) is not int or not least <= value <= MOST:
        raise PqcoreError(
            f"model.{name} must be a whole number from {least} to {MOST}, not {value!r}."
        )
    return value


def _groups(timing: Timing) -> dict[str, str]:
    return {group.lower(): group for groups in timing.groups.values() for group in groups}


def _pairs(text: object, timing: Timing) -> Pairs:
    """Both orders of two groups, except that a branch can only be the second."""
    names, groups = str(text).lower().replace(" ", "").split("+"), _groups(timing)
    if len(names) != 2:
        raise PqcoreError(f'model.pairs lists two groups each, as in ["alu+load"], not {text!r}.')
    for name in names:
        if name not in groups:
            raise unknown("group of instructions", name, groups)
    orders = either_order(groups[names[0]], groups[names[1]])
    return tuple((older, younger) for older, younger in orders if older != "branch")


def _latencies(given: dict[str, int], timing: Timing) -> dict[str, int]:
    """A mnemonic's own figure wins over its group's."""
    for name in given:
        if name not in timing.latencies and name not in _groups(timing):
            raise unknown("group or mnemonic", name, [*_groups(timing), *timing.latencies])
    latencies = {}
    for mnemonic, usual in timing.latencies.items():
        names = (mnemonic, *map(str.lower, timing.groups[mnemonic]))
        latencies[mnemonic] = next((given[name] for name in names if name in given), usual)
    return latencies
