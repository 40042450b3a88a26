"""Static timing: the longest path through a netlist, by its library's tables.

A path starts at a flip-flop's clock, a port or a memory. It ends at a flip-flop, whose set-up time
counts, or at a port or a memory. The clock is ideal, and wires add no load.
"""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from typing import NamedTuple

from pqcore.area.cells import EDGES, SENSES, Library
from pqcore.area.synthesis import MEMORY, Instance, Net, Netlist
from pqcore.errors import PqcoreError

Edge = tuple[Net, int]  # a net that rises or falls


class Arrival(NamedTuple):
    time: float = 0
    slew: float = 0  # how long the edge itself takes, at worst
    cause: Edge | None = None


class LongestPath(NamedTuple):
    nanoseconds: float
    parts: list[str]  # that it passes through


def longest_path(netlist: Netlist, library: Library) -> LongestPath:
    cells = [each for each in netlist.instances if each.type != MEMORY]
    drivers = {
        net: each
        for each in cells
        for arc in library.cells[each.type].arcs
        for net in each.pins.get(arc.output, ())
    }
    arrivals = _arrivals(cells, drivers, library)

    outside = [netlist.ports, *(each.pins for each in netlist.instances if each.type == MEMORY)]
    nets = (net for pins in outside for bits in pins.values() for net in bits)
    ends: list[tuple[float, Edge, list[str]]] = [
        (arrivals[net, edge].time, (net, edge), []) for net in nets for edge in range(len(EDGES))
    ]
    for each in cells:
        for pin, edge, setup in library.cells[each.type].setups:
            arrival = arrivals[end := (each.pins[pin][0], edge)]
            ends.append((arrival.time + setup.at(arrival.slew, 0), end, [each.part.name]))

    time, step, parts = max(ends, key=lambda end: end[0])
    while step and step[0] in drivers:
        parts.append(drivers[step[0]].part.name)
        step = arrivals[step].cause
    return LongestPath(time, [name for name, _ in groupby(reversed(parts))])


def _arrivals(
    cells: list[Instance], drivers: dict[Net, Instance], library: Library
) -> dict[Edge, Arrival]:
    loads: dict[Edge, float] = defaultdict(float)
    for each in cells:
        for pin, by_edge in library.cells[each.type].loads.items():
            for edge, load in enumerate(by_edge):
                loads[each.pins[pin][0], edge] += load

    sources = {}
    for net, driver in drivers.items():
        cell = library.cells[driver.type]
        sources[net] = [] if cell.is_flip_flop else [driver.pins[pin][0] for pin in cell.loads]

    try:
        order = [net for net in TopologicalSorter(sources).static_order() if net in drivers]
    except CycleError as error:
        parts = ", ".join(sorted({drivers[net].part.name for net in error.args[1]}))
        raise PqcoreError(
            f"the netlist has a loop of gates through {parts}, so it has no delay. Put a register "
            "in the loop, or leave out --liberty."
        ) from None

    arrivals: dict[Edge, Arrival] = defaultdict(Arrival)
    for net in order:
        driver = drivers[net]
        cell = library.cells[driver.type]
        for arc in (each for each in cell.arcs if driver.pins.get(each.output) == [net]):
            source, load = driver.pins[arc.source][0], loads[net, arc.edge]
            causes = SENSES[arc.sense][arc.edge]
            for cause in [None] if cell.is_flip_flop else [(source, x) for x in causes]:
                before, latest = arrivals[cause] if cause else Arrival(), arrivals[net, arc.edge]
                time = before.time + arc.delay.at(before.slew, load)
                slew = max(latest.slew, arc.slew.at(before.slew, load))
                if time > latest.time:
                    arrivals[net, arc.edge] = Arrival(time, slew, cause)
                else:
                    arrivals[net, arc.edge] = Arrival(latest.time, slew, latest.cause)
    return arrivals
