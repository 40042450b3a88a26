"""Calls a function with guarded buffers, and keeps what each call left on the stack."""

import struct
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from support import engine_for

from pqcore.memory_map import FINISHER, FINISHER_PASS
from pqcore.sim.run import Run
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

PAINT, GUARD, SCRATCH = b"\xa5", 64, 32 * 1024
_JOB = struct.Struct("<8I")  # a function and four arguments; its result, its cycles and sp
_DRIVER = """
#include <pqcore.h>
{declarations}
void (*volatile const kept[])(void) = {{(void (*)(void)){names}}};
int main(void) {{
    volatile uint32_t *job = (volatile uint32_t *){job};
    uint32_t (*function)(uint32_t, uint32_t, uint32_t, uint32_t) = (void *)job[0], sp;
    (void)kept[job[5]];
    uint32_t start = pq_cycles();
    job[5] = function(job[1], job[2], job[3], job[4]);
    job[6] = pq_cycles() - start;
    __asm__("mv %0, sp" : "=r"(sp));
    job[7] = sp;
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
        compiler = find_compiler(cc)
        text = _DRIVER.format(
            declarations=source
            + "".join(f"void {name}(void);" for name in names if name not in source),
            names=", ".join(names),
            job=self.job,
            finisher=FINISHER.base,
            passed=FINISHER_PASS,
        )
        with TemporaryDirectory() as folder:
            source = Path(folder, "driver.c")
            source.write_text(text, encoding="utf-8")
            compiler = replace(compiler, command=(*compiler.command, *options))
            self.image = build_program(source, config, compiler)

    def __call__(self, name, *arguments, misalign=(0, 0, 0, 0), observer=None):
        """An argument is an integer, the bytes of an input, or an Output."""
        memory, words, outputs = bytearray(PAINT * (_JOB.size + GUARD)), [], []
        for argument, skew in zip(arguments, misalign, strict=False):
            if isinstance(argument, int):
                words.append(argument)
                continue
            memory += PAINT * (-len(memory) % 4 + skew)
            words.append(self.job + len(memory))
            if isinstance(argument, Output):
                outputs.append(slice(len(memory), len(memory) + argument.size))
            memory += (
                PAINT * argument.size if isinstance(argument, Output) else argument
            ) + PAINT * GUARD
        memory[: _JOB.size] = _JOB.pack(self.image.symbols[name], *words, *[0] * (7 - len(words)))

        run = Run(config=self.config, image=self.image, max_cycles=5_000_000, observer=observer)
        run.write(self.job, bytes(memory.ljust(SCRATCH, PAINT)))
        self.engine.run(run)
        after = run.read(self.job, len(memory))
        for place in outputs:
            memory[place] = after[place]
        assert after[_JOB.size :] == memory[_JOB.size :], f"{name} wrote outside its outputs"
        *_, value, cycles, sp = _JOB.unpack_from(after)
        stack = run.read(self.job + len(memory), sp - self.job - len(memory)).lstrip(PAINT)
        stack = PAINT * (-len(stack) % 4) + stack
        return Outcome(value, cycles, [after[place] for place in outputs], stack)
