"""The transforms of <pqcore/ntt.h> on a core that has the NTT coprocessor.

Only the two addresses can be lost to a handler, so interrupts are held just until the start. A
handler's own `ntt.addr` then waits for this transform to end.
"""

from functools import partial

from pqcore import Provider
from pqcore.codegen.kernel.assembly import MACROS, NOTICE, function_lines
from pqcore.codegen.kernel.entry import IN_PLACE
from pqcore.codegen.kernel.text import line
from pqcore.codegen.kernel.wiping import INCLUDE
from pqcore.codegen.target import Target
from pqcore.reference import MLKEM

from .modes import MODES, Mode


def providers() -> list[Provider]:
    return [_provider(number, mode) for number, mode in enumerate(MODES)]


def _provider(number: int, mode: Mode) -> Provider:
    scheme, q = "mlkem" if mode.ring == MLKEM else "mldsa", mode.ring.q
    name = f"{scheme}_intt" if mode.inverse else f"{scheme}_ntt"
    return Provider(
        name,
        partial(_transform, name, number),
        needs=["ntt.addr", "ntt.start"],
        # It reads a sign and as many bits as q has, which spares a product its last correction.
        takes=range(1 - q, 1 << q.bit_length()),
        gives=range(q),
        rank=50,
    )


def _transform(name: str, mode: int, target: Target) -> str:
    body = [
        line("fence", "", "waits for any earlier transform, before the hold"),
        line("pq_hold_interrupts", "t0"),
        line("ntt.addr", "a0, a0", "in place"),
        line("li", f"a1, {MODES[mode].ring.n}", "one polynomial"),
        line("li", f"a2, {mode}", "the mode"),
        line("ntt.start", "a1, a2"),
        line("pq_release_interrupts", "t0"),
        line("fence", "", "waits for the end"),
    ]
    lines = function_lines(name, body, weak=True, entry=IN_PLACE)
    return "\n".join([MACROS + INCLUDE + IN_PLACE.includes + NOTICE, *lines, ""])
