"""Calls ML-KEM's functions with guarded buffers, and keeps what each call left on the stack."""

import struct
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kyber_py.ml_kem import ML_KEM_512, ML_KEM_768, ML_KEM_1024
from support import engine_for

from pqcore import Config
from pqcore.memory_map import FINISHER, FINISHER_PASS
from pqcore.sim.run import Run
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

ORACLES = {512: ML_KEM_512, 768: ML_KEM_768, 1024: ML_KEM_1024}
CT_BYTES = {512: 768, 768: 1088, 1024: 1568}
OPERATIONS = ("keygen", "encaps", "decaps", "check_ek", "check_dk")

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


class Kem:
    """Each operation gives an Outcome. Options are those of Caller."""

    def __init__(self, config, level, engine, cc=None, options=()):
        self.level, self.oracle = level, ORACLES[level]
        names = [f"mlkem{level}_{name}" for name in OPERATIONS]
        self.caller = Caller(config, names, engine, cc, options)

    def call(self, name, *arguments, **options):
        return self.caller(f"mlkem{self.level}_{name}", *arguments, **options)

    def keygen(self, seed, **options):
        vector = 384 * self.oracle.k
        return self.call("keygen", Output(vector + 32), Output(2 * vector + 96), seed, **options)

    def encaps(self, ek, m, **options):
        return self.call("encaps", Output(CT_BYTES[self.level]), Output(32), ek, m, **options)

    def decaps(self, c, dk, **options):
        return self.call("decaps", Output(32), c, dk, **options)


@cache
def kem(preset, level, cc=None, engine="compiled", options=()):
    return Kem(Config.preset(preset), level, engine, cc, options)
