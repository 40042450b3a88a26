"""From a failing program to a small one that fails in the same way."""

from dataclasses import replace

from pqcore.sim.run import Disturbance, Engine
from pqcore.verify.lockstep import Mismatch, compare
from pqcore.verify.program import Program

_MAX_TRIES = 400


def shrink(engine: Engine, program: Program, mismatch: Mismatch) -> tuple[Program, Mismatch]:
    """Drops the disturbance, then runs of pieces: long ones first, and from the end."""
    tries = 0

    def keep_if_failing(candidate: Program) -> None:
        nonlocal program, mismatch, tries
        tries += 1
        found = compare(engine, candidate).mismatch
        if found and found.kind == mismatch.kind:
            program, mismatch = candidate, found

    if mismatch.kind != "hang":  # a wfi that waits for the external line would hang by right
        keep_if_failing(replace(program, disturbance=Disturbance()))
    length = len(program.pieces)
    while True:
        length, before = max(length // 2, 1), len(program.pieces)
        for start in reversed(range(0, before, length)):
            if tries < _MAX_TRIES:
                pieces = program.pieces[:start] + program.pieces[start + length :]
                keep_if_failing(replace(program, pieces=pieces))
        if length == 1 and len(program.pieces) == before:
            return program, mismatch
