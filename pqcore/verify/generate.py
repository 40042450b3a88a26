"""Random programs, made from a config's instruction records with no compiler.

Every piece ends, and stores only to data or to itself, whichever of the others are there. That is
what lets `shrink` drop any of them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from pqcore.config import Config
from pqcore.isa.fields import REGISTER_FIELDS, signed
from pqcore.isa.privileged import CSR_NAMES, MSTATUS_MIE_BIT, Cause, Csr, Interrupt
from pqcore.isa.rv32i import RV32I, Kind, load_constant
from pqcore.memory_map import CLINT, CLINT_MTIME, CLINT_MTIMECMP, FINISHER, UART
from pqcore.sim.run import Disturbance
from pqcore.verify.picker import Picker, of_kind
from pqcore.verify.program import DATA, Piece, Program
from pqcore.verify.stack import stack_piece
from pqcore.verify.uses import chain_piece, use_piece, with_uses

_WORDS = 600  # fits the smallest RAM
_PASSES = 6  # over the same code with other values: running is cheaper than generating
_MIE = 1 << MSTATUS_MIE_BIT


def generate(config: Config, seed: int, *, on_wishbone: bool = False) -> Program:
    """An odd seed gives an undisturbed program, but Wishbone always has waits and errors."""
    random = Random(seed)
    disturbance = Disturbance()
    if seed % 2 == 0:
        disturbance = Disturbance(
            seed=random.getrandbits(31),
            wait_states=random.choice((0, 0, 0, 1, 2, 5)),
            random_waits=random.random() < 0.7,
            random_interrupts=random.random() < 0.7,
        )
    if on_wishbone:
        noise = random.getrandbits(31)
        disturbance = replace(disturbance, seed=noise, random_waits=True, error_bytes=DATA.size)
    # A fence.i empties the cache, so some programs need to have none.
    has_fence_i = not on_wishbone or random.random() < 0.6
    return _Generator(config, random, disturbance).program(has_fence_i=has_fence_i)


def _op(mnemonic: str, imm: int = 0, **registers: int) -> int:
    return RV32I[mnemonic].encode(imm, **registers)


def _store_at(address: int, value: int, base: int) -> Piece:
    low = signed(address, 12)
    return [_op("lui", address - low, rd=base), _op("sw", low, rs1=base, rs2=value)]


class _Generator:
    def __init__(self, config: Config, random: Random, disturbance: Disturbance) -> None:
        self._config, self._random, self._disturbance = config, random, disturbance
        self._pick = Picker(config, random)
        self._has_timer = "timer" not in config.trim

    def program(self, *, has_fence_i: bool) -> Program:
        pick, random = self._pick, self._random
        weights: dict[Callable[[], Piece], float] = {
            lambda: [pick.plain()]: 60,
            self._constant: 8,
            self._fresh_operands: 5,
            self._indirect_access: 4,
            self._branch: 5,
            self._loop: 2,
            self._jump: 3,
            self._csr: 3,
            self._trap: 2.5,
            self._bad_jump: 0.7,
            lambda: stack_piece(random, pick): 2,
            self._return: 0.3,
            self._fence: 0.5 if has_fence_i else 0,
            self._patch: 0.5 if has_fence_i else 0,
            self._enable: 1,
            self._raise: 1.5,
            self._sleep: 0.4,
        }
        for extension in with_uses(self._config):
            weights[partial(use_piece, self._config, extension, random, pick, self._meanwhile)] = 1
        if records := [each for each in self._config.instructions if each.is_partial]:
            weights[partial(chain_piece, records, random, pick)] = 10
        pieces = [self._handler(), load_constant(pick.data, DATA.base)]
        pieces += [load_constant(number, pick.value()) for number in pick.hot]
        pieces.append([_op("addi", _PASSES, rd=pick.passes), _op("auipc", rd=pick.top)])
        size = 0
        while size < _WORDS:
            (make,) = random.choices(list(weights), list(weights.values()))
            pieces.append(make())
            size += len(pieces[-1])
        again = [_op("bge", 8, rs2=pick.passes), _op("jalr", 4, rs1=pick.top)]
        pieces.append([_op("addi", -1, rd=pick.passes, rs1=pick.passes), *again])
        pieces += [[_op("add", rs1=n, rs2=n + 1)] for n in range(0, 32, 2)]  # shows every register
        data = b"".join(pick.value().to_bytes(4, "little") for _ in range(DATA.size // 4))
        return Program(pieces, data, self._disturbance)

    def _temporary(self) -> int:
        return self._random.choice(self._pick.hot)

    def _handler(self) -> Piece:
        """Resumes after an exception, or at `link` after a fetch fault. Silences an interrupt."""
        k = self._pick.scratch
        exception = [
            *(self._retry() if self._disturbance.error_bytes else []),
            _op("csrrs", Csr.MTVAL, rd=k),
            _op("csrrs", Csr.MCAUSE, rd=k),
            _op("addi", -Cause.FETCH_FAULT, rd=k, rs1=k),
            _op("bne", 8, rs1=k),
            _op("csrrw", Csr.MEPC, rs1=self._pick.link),
            _op("csrrs", Csr.MEPC, rd=k),
            _op("addi", 4, rd=k, rs1=k),
            _op("csrrw", Csr.MEPC, rs1=k),
            _op("mret"),
        ]
        silence = [
            *_store_at(CLINT.base, 0, k),
            *_store_at(CLINT.base + CLINT_MTIMECMP + 4, k, k),  # any large number will do
        ]
        body = [
            _op("csrrs", Csr.MSTATUS, rd=k),
            _op("csrrs", Csr.MCAUSE, rd=k),
            _op("blt", 4 + 4 * len(exception), rs1=k),
            *exception,
            *(silence if self._has_timer else []),  # or the handler itself would trap
            _op("csrrs", Csr.MEPC, rd=k),
            _op("mret"),
        ]
        return [_op("jal", 4 + 4 * len(body), rd=k), *body, _op("csrrw", Csr.MTVEC, rs1=k)]

    def _retry(self) -> Piece:
        """Returns to a load or store of the program's data that got a random bus error."""
        k = self._pick.scratch
        return [
            _op("andi", 0b101, rd=k, rs1=k),  # of mcause: 5 and 7 are the two access faults
            _op("addi", -0b101, rd=k, rs1=k),
            _op("bne", 24, rs1=k),
            _op("csrrs", Csr.MTVAL, rd=k),
            _op("sub", rd=k, rs1=k, rs2=self._pick.data),
            _op("sltiu", DATA.size, rd=k, rs1=k),
            _op("beq", 8, rs1=k),
            _op("mret"),
        ]

    def _constant(self) -> Piece:
        return load_constant(self._temporary(), self._pick.value())

    def _fresh_operands(self) -> Piece:
        """Results drift away from the edge cases, and from what a `legal` function accepts."""
        record = self._pick.extension_record()
        word, small = self._pick.encode(record), self._random.random() < 0.3
        piece = []
        for name in record.reads:
            value = self._random.randrange(4) if small else self._pick.value()
            piece += load_constant(REGISTER_FIELDS[name].extract(word), value)
        return [*piece, word]

    def _indirect_access(self) -> Piece:
        pick, base, half = self._pick, self._temporary(), DATA.size // 2
        piece = [
            _op("andi", half - 4, rd=base, rs1=pick.register()),
            _op("add", rd=base, rs1=base, rs2=pick.data),
        ]
        if self._random.random() < 0.4:
            piece += [_op("sw", rs1=pick.data, rs2=base), _op("lw", rd=base, rs1=pick.data)]
        return [*piece, *pick.filler(2, base), pick.access(base, half)]

    def _shadow(self) -> Piece:
        """What follows a change of flow, and must have no effect if it is skipped."""
        special = self._random.choice((self._trap, self._csr, self._jump))
        return special() if self._random.random() < 0.15 else self._pick.filler(3)

    def _meanwhile(self) -> Piece:
        """What the core does while a unit works in the background."""
        return self._random.choice((self._shadow, self._loop, self._trap, self._branch))()

    def _branch(self) -> Piece:
        skipped, record = self._shadow(), self._random.choice(of_kind(Kind.BRANCH))
        return [self._pick.encode(record, imm=4 + 4 * len(skipped)), *skipped]

    def _loop(self) -> Piece:
        pick, n = self._pick, self._pick.counter
        body = [*pick.filler(4), _op("addi", -1, rd=n, rs1=n), *pick.filler(2)]
        if self._random.random() < 0.3:  # a backward branch that waits for its operand
            body += [_op("sw", rs1=pick.data, rs2=n), _op("lw", rd=n, rs1=pick.data)]
        start = _op("addi", self._random.randint(1, 4), rd=n)
        return [start, *body, _op("blt", -4 * len(body), rs2=n)]

    def _jump(self) -> Piece:
        pick, skipped = self._pick, self._pick.filler(2)
        if self._random.random() < 0.5:
            return [pick.encode(RV32I["jal"], imm=4 + 4 * len(skipped)), *skipped]
        base = self._temporary()
        piece = [_op("auipc", rd=base), *pick.filler(2, base)]
        if self._random.random() < 0.3:
            piece += [_op("sw", rs1=pick.data, rs2=base), _op("lw", rd=base, rs1=pick.data)]
        offset = 4 * (len(piece) + 1 + len(skipped)) + self._random.getrandbits(1)
        return [*piece, pick.encode(RV32I["jalr"], rs1=base, imm=offset), *skipped]

    def _csr(self) -> Piece:
        random = self._random
        numbers = (random.choice(list(CSR_NAMES)), random.getrandbits(12), *[Csr.MSCRATCH] * 4)
        number = random.choice((*numbers, *Csr))
        if number == Csr.MTVEC or random.random() < 0.4:
            return [self._pick.encode(RV32I["csrrs"], imm=number, rs1=0)]
        return [self._pick.encode(random.choice(of_kind(Kind.CSR)), imm=number)]

    def _trap(self) -> Piece:
        pick, random = self._pick, self._random
        access = random.choice(of_kind(Kind.LOAD, Kind.STORE))
        match random.randrange(6):
            case 0:
                return [_op(random.choice(("ecall", "ebreak")))]
            case 1:
                return [pick.illegal()]
            case 2:  # from anywhere at all
                return [pick.encode(random.choice(of_kind(Kind.LOAD)))]
            case 3:
                return [pick.encode(access, rs1=pick.data, imm=random.randrange(DATA.size - 4))]
            case _:
                holes = (
                    0,
                    DATA.base - 4,
                    self._config.ram.end,
                    UART.end,
                    FINISHER.end,
                    CLINT.base + 4,
                )
                base = self._temporary()
                return [*load_constant(base, random.choice(holes)), pick.access(base, 4)]

    def _bad_jump(self) -> Piece:
        pick, random, base = self._pick, self._random, self._temporary()
        match random.randrange(3):
            case 0:
                record = random.choice(of_kind(Kind.JAL, Kind.BRANCH))
                return [pick.encode(record, imm=random.choice((-6, -2, 2, 6)))]
            case 1:
                jump = pick.encode(RV32I["jalr"], rs1=base, imm=random.choice((10, 11)))
                return [_op("auipc", rd=base), jump]
            case _:
                target = random.choice((0, DATA.base - 4, self._config.ram.end, UART.base))
                jump = pick.encode(RV32I["jalr"], rs1=base, imm=0)
                return [
                    *load_constant(base, target),
                    _op("auipc", rd=pick.link),
                    _op("addi", 8, rd=pick.link, rs1=pick.link),
                    jump,
                ]

    def _return(self) -> Piece:
        base, skipped = self._temporary(), self._pick.filler(2)
        return [
            _op("csrrci", Csr.MSTATUS, rs1=_MIE),  # an interrupt would overwrite mepc
            _op("auipc", rd=base),
            _op("addi", 16 + 4 * len(skipped), rd=base, rs1=base),
            _op("csrrw", Csr.MEPC, rs1=base),
            _op("mret"),
            *skipped,
        ]

    def _fence(self) -> Piece:
        return [self._pick.encode(self._random.choice(of_kind(Kind.FENCE, Kind.FENCE_I)))]

    def _patch(self) -> Piece:
        """Changes the instruction after a fence.i, to and fro on each pass."""
        base, word = self._random.sample(self._pick.hot, 2)
        old, new, change = self._pick.plain(), self._pick.plain(), self._pick.counter
        return [
            *load_constant(change, old ^ new),
            _op("auipc", rd=base),
            _op("lw", 20, rd=word, rs1=base),
            _op("xor", rd=word, rs1=word, rs2=change),
            _op("sw", 20, rs1=base, rs2=word),
            _op("fence.i"),
            old,
        ]

    def _unmask(self, *lines: Interrupt) -> Piece:
        bits = self._temporary()
        mask = load_constant(bits, sum(1 << line for line in lines))
        return [*mask, _op("csrrs", Csr.MIE, rs1=bits)]

    def _enable(self) -> Piece:
        lines = self._random.sample(list(Interrupt), self._random.randint(1, len(Interrupt)))
        return [*self._unmask(*lines), _op("csrrsi", Csr.MSTATUS, rs1=_MIE)]

    def _alarm(self) -> Piece:
        base, time = self._random.sample(self._pick.hot, 2)
        return [
            *load_constant(base, CLINT.base + CLINT_MTIME),
            _op("lw", rd=time, rs1=base),
            _op("addi", self._random.randrange(60), rd=time, rs1=time),
            *_store_at(CLINT.base + CLINT_MTIMECMP, time, base),
            _op("sw", 4, rs1=base),
        ]

    def _raise(self) -> Piece:
        if self._random.random() < 0.6:
            return self._alarm()
        return _store_at(CLINT.base, self._pick.register(), self._temporary())

    def _sleep(self) -> Piece:
        if self._disturbance.random_interrupts and self._random.random() < 0.5:
            return [*self._unmask(Interrupt.EXTERNAL), _op("wfi")]
        if not self._has_timer:
            return [self._pick.plain()]  # nothing would wake it
        # Were the interrupt taken before the wfi, nothing would be left to wake it.
        return [
            _op("csrrci", Csr.MSTATUS, rs1=_MIE),
            *self._unmask(Interrupt.TIMER),
            *self._alarm(),
            *self._pick.filler(2),
            _op("wfi"),
            _op("csrrsi", Csr.MSTATUS, rs1=_MIE),
        ]
