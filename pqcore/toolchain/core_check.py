"""pq_core_check.S, which stops firmware on a core that would give it wrong results."""

from collections.abc import Sequence

from pqcore.config import Config
from pqcore.hosted import service
from pqcore.hosted.interfaces import third_sources
from pqcore.isa.fields import REGISTER_NAMES
from pqcore.isa.privileged import MEANING_CSRS, REVISION, Csr
from pqcore.toolchain.intrinsics import GENERATED

_T0, _T1 = map(REGISTER_NAMES.index, ("t0", "t1"))


def core_check(config: Config, *, on_host: bool = False) -> str:
    """Both entries change only t0 and t1, unless they stop the program."""
    needed, it = config.extension_id, "coprocessor" if on_host else "core"
    cure = f"compile it with the {it}'s --config"
    refusals = {
        "old": f"this {it} is older than the program: build its bitstream or Verilog again",
        "lacking": f"this program needs extensions {needed:#010x}, and the {it} lacks some: {cure}",
    }
    revision, extensions, *meanings = _from_instructions(config) if on_host else _from_csrs()

    # Plain RV32IM code relies on nothing of ours, so the exported library runs on any core.
    lines = ["pq_core_check_extensions:", *([] if needed else ["ret"]), "pq_core_check:"]
    lines += [*revision, f"li t1, {REVISION}", "bltu t0, t1, .Lold"]
    lines += [*extensions, f"li t1, {needed:#x}", "and t0, t0, t1", "bne t0, t1, .Llacking"]
    for meaning in config.meanings:  # the core may list its extensions in another order
        refusals["different"] = (
            f"an extension of this {it} computes something other than the program expects: {cure}"
        )
        lines += [f"li t1, {meaning:#x}"]
        for reading in meanings:
            lines += [*reading, "beq t0, t1, 1f"]
        lines += ["j .Ldifferent", "1:"]
    for field in third_sources(config) if on_host else ():
        refusals["third"] = (
            f"this host does not take an instruction's third source from its {field} field: "
            "set its X_NUM_RS to 3, or else export a config with no third source"
        )
        lines += _third_source_is(field)
    lines += ["ret"]
    for name in refusals:
        lines += [f".L{name}:", f"la a0, .L{name}_message", "tail pq_fatal"]
    lines += [".size pq_core_check, . - pq_core_check", '.section .rodata.pq_core_check, "a"']
    for name, message in refusals.items():
        lines += [f".L{name}_message:", f'.asciz "{message}"']

    # Simulators and `build` read these, and refuse before the program starts.
    for number, meaning in enumerate(config.meanings):
        symbol = f"__pq_required_meaning_{number}"
        lines += [f".globl {symbol}", f".set {symbol}, {meaning:#x}"]

    opening = ['.section .text.pq_core_check, "ax"', ".type pq_core_check, @function"]
    opening += [".globl pq_core_check, pq_core_check_extensions"]
    body = (line if line.endswith(":") else f"    {line}" for line in (*opening, *lines))
    return "\n".join([GENERATED, *body, ""])


# Both give the lines that read each word of the identity into t0.


def _from_csrs() -> list[Sequence[str]]:
    return [[f"csrr t0, {number:#x}"] for number in (Csr.MIMPID, Csr.PQEXTENSIONS, *MEANING_CSRS)]


def _from_instructions(config: Config) -> list[Sequence[str]]:
    record = service.identify(config)
    identify = f".word {record.encode(rd=_T0, rs1=_T0):#010x} /* {record.mnemonic} t0, t0 */"
    return [[f"li t0, {index}", identify] for index in range(len(_from_csrs()))]


def _third_source_is(field: str) -> list[str]:
    """Hosts differ in that. The wrong field names a register that holds zero."""
    values = {"rd": 0, "rs3": 0} | {field: 1}
    word = service.THIRD.encode(rd=_T0, rs3=_T1)
    return [
        f"li t0, {values['rd']}",
        f"li t1, {values['rs3']}",
        f".word {word:#010x} /* {service.THIRD.mnemonic} t0, zero, zero, t1 */",
        "beqz t0, .Lthird",
    ]
