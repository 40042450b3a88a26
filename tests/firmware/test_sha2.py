"""<pqcore/sha2.h> against hashlib."""

import hashlib
import random

import pytest
from firmware.caller import Caller, Core, Output

from pqcore import Config

BITS = pytest.mark.parametrize("bits", [224, 256, 384, 512])


@BITS
def test_each_length_around_the_padding(bits, cc):
    core, block = Core("rv32im", cc), 64 if bits <= 256 else 128
    edge = block - block // 8 - 1  # the longest whose length still fits its last block
    for length in (0, 1, edge, edge + 1, block - 1, block, block + 1, 3 * block + edge + 1):
        message = random.Random(length).randbytes(length)
        outcome = core.call(f"sha2_{bits}", Output(bits // 8), message, length, offset=length % 4)
        assert outcome.outputs == [hashlib.new(f"sha{bits}", message).digest()]
    other = core.call(f"sha2_{bits}", Output(bits // 8), bytes(length), length, offset=length % 4)
    assert (other.cycles, other.dead_stack) == (outcome.cycles, outcome.dead_stack)


@BITS
def test_in_pieces_with_the_digest_over_the_input(bits):
    source = f"""#include <pqcore/sha2.h>
        int pieces(uint8_t *m, int again) {{
            sha2_context context;
            sha2_{bits}_init(&context);
            for (int n = 0, at = 0; n < 12; at += n * n, n++) sha2_absorb(&context, m + at, n * n);
            sha2_finalize(&context, m);
            for (int i = 0; i < 27; i++) if (context.opaque[i]) return 1;
            if (again) sha2_absorb(&context, m, 1);
            return 0;
        }}
        void pq_fatal(const char *message) {{ *(volatile char *)0 = *message; for (;;); }}"""
    caller = Caller(Config.preset("rv32im"), ["pieces"], "compiled", source=source)
    message = bytearray(random.Random(bits).randbytes(506))
    expected = hashlib.new(f"sha{bits}", message).digest()
    assert caller("pieces", message, 0).value == 0 and message.startswith(expected)
    with pytest.raises(Exception, match="in pq_fatal"):
        caller("pieces", message, 1)
