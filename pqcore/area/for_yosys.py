"""A library as liberty text in one plain style.

Yosys and ABC each read liberty in their own way, and may crash on what they do not expect. So they
get only this text, and never the user's.
"""

from collections.abc import Collection, Iterable, Iterator

from pqcore.area.cells import EDGES, Arc, Cell, Table

_HEAD = 'library (cells) { time_unit : "1ns"; capacitive_load_unit (1, pf);'
_VARIABLES = "variable_1 : input_net_transition; variable_2 : total_output_net_capacitance;"


def liberty_text(cells: Collection[Cell]) -> str:
    # ABC wants a table to have as many points as its template.
    tables = (table for cell in cells for arc in cell.arcs for table in (arc.delay, arc.slew))
    templates = [
        f"lu_table_template ({name}) {{ {_VARIABLES} {_indices(table)} }}"
        for name, table in {_template(table): table for table in tables}.items()
    ]
    return "\n".join([_HEAD, *templates, *(line for cell in cells for line in _cell(cell)), "}"])


def _cell(cell: Cell) -> Iterator[str]:
    yield f"cell ({cell.name}) {{ area : {cell.area};"
    if cell.state:
        functions = " ".join(f'{key} : "{text}";' for key, text in cell.state.simple.items())
        yield f"ff ({cell.state.name}) {{ {functions} }}"
    for pin, (rise, fall) in cell.loads.items():
        yield f"pin ({pin}) {{ direction : input; capacitance : {max(rise, fall):.9f}; }}"
    for pin, function in cell.functions.items():
        yield f'pin ({pin}) {{ direction : output; function : "{function}";'
        for source in () if cell.is_flip_flop else cell.loads:  # ABC sees only the gates
            yield from _timing([arc for arc in cell.arcs if arc.source == source])
        yield "}"
    yield "}"


def _timing(arcs: list[Arc]) -> Iterator[str]:
    """An input may have several arcs, for the values of the others. The slowest stands for all."""
    sense = arcs[0].sense if len({arc.sense for arc in arcs}) == 1 else "non_unate"
    yield f'timing () {{ related_pin : "{arcs[0].source}"; timing_sense : {sense};'
    for edge, word in enumerate(EDGES):
        slowest = max((x for x in arcs if x.edge == edge), key=lambda x: x.delay.times[0][0])
        yield _table(f"cell_{word}", slowest.delay)
        yield _table(f"{word}_transition", slowest.slew)
    yield "}"


def _table(kind: str, table: Table) -> str:
    values = ", ".join(map(_row, table.times))
    return f"{kind} ({_template(table)}) {{ {_indices(table)} values ({values}); }}"


def _template(table: Table) -> str:
    return f"table_{len(table.slews)}x{len(table.loads)}"


def _indices(table: Table) -> str:
    return f"index_1 ({_row(table.slews)}); index_2 ({_row(table.loads)});"


def _row(numbers: Iterable[float]) -> str:
    return '"' + ", ".join(f"{number:.9f}" for number in numbers) + '"'
