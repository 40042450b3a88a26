"""Calls that watch the memory around a library function, and the stack below it."""

import struct
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from support import compiled, engine_for

from pqcore import Config
from pqcore.sim.call import call

GUARD = b"\xa5" * 8
PAINT = 0xDEADBEEF

# The request is a bit for each argument that is in the arena, and arguments.
WATCHER = """
#include <pqcore.h>
typedef uint32_t word;
typedef int function(word, word, word, word, word, word, word);
function {name};

int watch(word arena, const word *request, word *dead, word depth, word *cycles)
{{
    word a[7];
    volatile word *stack;
    for (int i = 0; i < 7; i++)
        a[i] = request[1 + i] + arena * (request[0] >> i & 1);
    __asm__ volatile("mv %0, sp" : "=r"(stack));
    stack -= depth;
    for (word i = 0; i < depth; i++)
        stack[i] = {paint};
    word start = pq_cycles();
    int value = {name}(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    *cycles = pq_cycles() - start;
    for (word i = 0; i < depth; i++)
        dead[i] = stack[i];
    return value;
}}
"""


@cache
def _program(core, name):
    config = Config.preset(core.preset, extensions=core.added)
    image = compiled(WATCHER.format(name=name, paint=hex(PAINT)), config, ".c", core.cc, "watch")
    return engine_for(config, core.engine), image


class Core(NamedTuple):
    preset: str
    cc: str | None = None
    added: tuple[str, ...] = ()
    engine: str = "compiled"


def as_bytes(values):
    return struct.pack(f"<{len(values)}I", *(value % 2**32 for value in values))


def as_words(data):
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))


@dataclass
class Outcome:
    value: int
    cycles: int
    dead_stack: list[int]  # from the deepest word that was written


def watched(core, name, *arguments, offset=0, stack_bytes=0):
    """Calls it with each buffer `offset` bytes past a word, and checks that only outputs change."""
    arena, places, words = bytearray(), {}, []
    for position, each in enumerate(arguments):
        if isinstance(each, int):
            words.append(each)
            continue
        arena += GUARD + GUARD[: (offset - len(arena)) % 4]
        places[position] = len(arena)
        words.append(len(arena))
        arena += each
    arena += GUARD
    expected, stack, cycles = arena.copy(), bytearray(stack_bytes), bytearray(4)
    pointers = sum(1 << position for position in places)
    request = as_bytes([pointers, *words, *[0] * 7])
    given = (arena, request, stack, stack_bytes // 4, cycles)
    engine, image = _program(core, name)
    value = call(engine, image, "watch", given, max_cycles=200_000_000).value
    for position, start in places.items():
        if isinstance(output := arguments[position], bytearray):
            place = slice(start, start + len(output))
            output[:] = expected[place] = arena[place]
    assert arena == expected, "it wrote outside its outputs"
    dead = as_words(stack)
    deepest = next((at for at, word in enumerate(dead) if word != PAINT), len(dead))
    return Outcome(value, as_words(cycles)[0], dead[deepest:])
