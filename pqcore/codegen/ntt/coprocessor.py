"""The transforms of <pqcore/ntt.h> on a core that has the NTT coprocessor."""

from pqcore.codegen.kernel.assembly import MACROS, NOTICE, function_lines, line
from pqcore.config import Config
from pqcore.extensions.nttcop import MODES
from pqcore.reference import Ring

MNEMONICS = {"ntt.addr", "ntt.start"}


def is_present(config: Config) -> bool:
    return config.latencies.keys() >= MNEMONICS


def transform_text(name: str, ring: Ring, *, inverse: bool) -> str:
    mode = next(n for n, each in enumerate(MODES) if (each.ring, each.inverse) == (ring, inverse))
    body = [
        line("ntt.addr", "a0, a0", "in place"),
        line("li", f"a1, {ring.n}", "one polynomial"),
        line("li", f"a2, {mode}", "the mode"),
        line("ntt.start", "a1, a2"),
        line("fence", "", "waits for the end"),
    ]
    return "\n".join([MACROS + NOTICE, *function_lines(name, body, weak=True), ""])
