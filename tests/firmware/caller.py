"""Calls a function with guarded buffers, and keeps what each call left on the stack."""

import struct
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support import engine_for

from pqcore import Config
from pqcore.memory_map import FINISHER, FINISHER_PASS
from pqcore.sim.run import Run
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

PAINT, GUARD, SCRATCH = b"\xa5", 64, 256 * 1024
PAINT_WORD = int.from_bytes(4 * PAINT, "little")
INTERRUPT_FRAME_BYTES = 256  # the library wipes this much below its own frames
_ARGUMENTS = 7
_JOB = struct.Struct("<11I")  # a function and its arguments; its result, its cycles and sp
_DRIVER = """
#include <pqcore.h>
{declarations}
void (*volatile const kept[])(void) = {{{names}}};
int main(void) {{
    typedef uint32_t word;
    volatile word *job = (volatile word *){job};
    word (*function)(word, word, word, word, word, word, word) = (void *)job[0], sp;
    (void)kept[job[8]];
    word start = pq_cycles();
    job[8] = function(job[1], job[2], job[3], job[4], job[5], job[6], job[7]);
    job[9] = pq_cycles() - start;
    __asm__("mv %0, sp" : "=r"(sp));
    job[10] = sp;
    for (;;) *(volatile uint32_t *){finisher} = {passed};  /* exit() would use the stack */
}}
"""


@dataclass(frozen=True)
class Outcome:
    value: int
    cycles: int
    outputs: list[bytes]
    dead_stack: bytes  # from the deepest word written, up to the caller's frame


@dataclass(frozen=True)
class Output:
    size: int


class Caller:
    def __init__(self, config, names, engine, cc=None, options=(), source=""):
        self.config, self.engine = config, engine_for(config, engine)
        self.job = config.ram.end - SCRATCH
        self.max_cycles = 200_000_000 if engine == "compiled" else 5_000_000
        compiler = find_compiler(cc)
        text = _DRIVER.format(
            declarations=source
            + "".join(f"void {name}(void);" for name in names if name not in source),
            names=", ".join(f"(void (*)(void)){name}" for name in names),
            job=self.job,
            finisher=FINISHER.base,
            passed=FINISHER_PASS,
        )
        with TemporaryDirectory() as folder:
            source = Path(folder, "driver.c")
            source.write_text(text, encoding="utf-8")
            compiler = replace(compiler, command=(*compiler.command, *options))
            self.image = build_program(source, config, compiler)

    def __call__(self, name, *arguments, misalign=(0,) * _ARGUMENTS, observer=None):
        """An argument is an integer, the bytes of an input, an Output, or a bytearray to update."""
        memory, words, outputs = bytearray(PAINT * (_JOB.size + GUARD)), [], []
        for argument, skew in zip(arguments, misalign, strict=False):
            if isinstance(argument, int):
                words.append(argument % 2**32)
                continue
            if isinstance(argument, Output):
                argument = bytearray(PAINT * argument.size)
            memory += PAINT * (-len(memory) % 4 + skew)
            words.append(self.job + len(memory))
            if isinstance(argument, bytearray):
                outputs.append((argument, slice(len(memory), len(memory) + len(argument))))
            memory += argument + PAINT * GUARD
        memory[: _JOB.size] = as_bytes([self.image.symbols[name], *words]).ljust(_JOB.size, b"\0")

        run = Run(
            config=self.config, image=self.image, max_cycles=self.max_cycles, observer=observer
        )
        run.write(self.job, bytes(memory.ljust(SCRATCH, PAINT)))
        self.engine.run(run)
        after = run.read(self.job, len(memory))
        for output, place in outputs:
            output[:] = memory[place] = after[place]
        assert after[_JOB.size :] == memory[_JOB.size :], f"{name} wrote outside its outputs"
        *_, value, cycles, sp = _JOB.unpack_from(after)
        stack = run.read(self.job + len(memory), sp - self.job - len(memory)).lstrip(PAINT)
        stack = PAINT * (-len(stack) % 4) + stack
        return Outcome(value, cycles, [bytes(output) for output, _ in outputs], stack)


class Core(NamedTuple):
    preset: str
    cc: str | None = None
    added: tuple[str, ...] = ()
    engine: str = "compiled"
    mldsa_form: str = "auto"

    def call(self, name, *arguments, offset=0):
        """Calls a library function, with each buffer `offset` bytes past a word."""
        return _caller_of(self, name)(name, *arguments, misalign=[offset] * _ARGUMENTS)


@cache
def _caller_of(core, name):
    config = Config.preset(core.preset, extensions=core.added, mldsa_form=core.mldsa_form)
    return Caller(config, [name], core.engine, core.cc)


def as_bytes(values):
    return struct.pack(f"<{len(values)}I", *(value % 2**32 for value in values))


def as_words(data):
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))
