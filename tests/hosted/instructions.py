"""A config with every kind of unit that a coprocessor can have, and a model to check it by."""

from support import ROOT

from pqcore import Config
from pqcore.hosted.interfaces import repertoire
from pqcore.isa.disassemble import identify
from pqcore.isa.instruction import READ_PORT
from pqcore.isa.rv32i import RV32I

# Pure units of latency 1, 2 and 3; stateful ones that are prompt, that wait, and that refuse.
TWO_SOURCES = Config(
    extensions=["horcrux_reduce", "horcrux_field", "hqc", ROOT / "examples/accumulator.py"]
)
THREE_SOURCES = TWO_SOURCES.with_settings(extensions=["horcrux_keccak"])


class Model:
    def __init__(self, config):
        self.known = repertoire(config)
        self._states = {}
        for extension in self.known.extensions:
            state = extension.make_state(bytearray(), None)
            self._states |= dict.fromkeys([x.mnemonic for x in extension.instructions], state)

    def draw(self, rng):
        """A word, its record or None, and three operands."""
        record = rng.choice(rng.choice(self.known.extensions).instructions)
        word = record.match | rng.getrandbits(32) & ~record.mask
        if rng.random() < 0.15:
            word = rng.choice([RV32I["csrrs"].encode(), word ^ 1 << rng.randrange(32)])
        record = identify(word, self.known.instructions)
        is_slow = record and record.mnemonic == "sparse.window"
        operands = [rng.getrandbits(2 if is_slow else rng.choice([2, 32])) for _ in range(3)]
        return word, record, operands

    def needs(self, record):
        return sum(1 << READ_PORT[name] for name in record.reads) if record else 0

    def accepts(self, record, word, operands):
        return record.accepts(*self._states[record.mnemonic], *record.arguments(word, operands))

    def run(self, record, word, operands):
        """Its result, or zero if it has none."""
        state = self._states[record.mnemonic]
        return sum(record.evaluate(*state, *record.arguments(word, operands)))
