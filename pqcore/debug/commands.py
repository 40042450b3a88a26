"""The answers to those of GDB's packets that leave the program standing."""

import re
from collections.abc import Callable

from pqcore.debug.connection import MAX_PACKET
from pqcore.debug.target import CSRS, REGISTERS, Target, Watchpoint
from pqcore.toolchain.progress import log

_WATCHES = {"2": "watch", "3": "rwatch", "4": "awatch"}
_REFUSED, _NO_MEMORY, _UNKNOWN = "E16", "E0e", ""
_N, _BYTES = "([0-9a-fA-F]{1,8})", "((?:[0-9a-fA-F]{2})*)"
_OPENING = re.compile(r"[GpPmM]|[Zz][0-4]|qRcmd|qXfer:features")  # of those that we serve


class Commands:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._answers: dict[str, Callable[..., str]] = {
            "qSupported.*": lambda: f"PacketSize={MAX_PACKET:x};qXfer:features:read+",
            f"qXfer:features:read:target.xml:{_N},{_N}": _description,
            "qAttached.*": lambda: "0",
            "H.*": lambda: "OK",
            f"qRcmd,{_BYTES}": self._monitor,
            "g": lambda: "".join(self._read_register(f"{n:x}") for n in REGISTERS),
            f"G([0-9a-fA-F]{{{8 * len(REGISTERS)}}})": self._write_registers,
            f"p{_N}": self._read_register,
            f"P{_N}=([0-9a-fA-F]{{8}})": self._write_register,
            f"m{_N},{_N}": self._read_memory,
            f"M{_N},{_N}:{_BYTES}": self._write_memory,
            f"([Zz])([0-4]),{_N},{_N}": self._set_point,
        }

    def answer(self, packet: str) -> str:
        for pattern, answer in self._answers.items():
            if found := re.fullmatch(pattern, packet):
                return answer(*found.groups())
        if _OPENING.match(packet):
            log.warning(
                "warning: the debugger's packet %r is malformed. It is refused.", packet[:40]
            )
            return _REFUSED
        return _UNKNOWN

    def _monitor(self, command: str) -> str:
        is_known = bytes.fromhex(command).strip() == b"cycles"
        usage = "`monitor cycles` gives the clock cycles since reset. There is no other command."
        return f"{f'{self._target.cycles} cycles' if is_known else usage}\n".encode().hex()

    def _read_register(self, number: str) -> str:
        if int(number, 16) not in REGISTERS | CSRS:
            return _REFUSED
        return self._target.register(int(number, 16)).to_bytes(4, "little").hex()

    def _write_register(self, number: str, value: str) -> str:
        if int(number, 16) not in REGISTERS | CSRS:
            return _REFUSED
        self._target.set_register(int(number, 16), int.from_bytes(bytes.fromhex(value), "little"))
        return "OK"

    def _write_registers(self, values: str) -> str:
        for number in REGISTERS:
            self._write_register(f"{number:x}", values[8 * number : 8 * number + 8])
        return "OK"

    def _read_memory(self, address: str, size: str) -> str:
        content = self._target.run.read(int(address, 16), min(int(size, 16), MAX_PACKET // 2))
        return content.hex() or _NO_MEMORY

    def _write_memory(self, address: str, size: str, content: str) -> str:
        if len(content) != 2 * int(size, 16):
            return _REFUSED
        return "OK" if self._target.write(int(address, 16), bytes.fromhex(content)) else _NO_MEMORY

    def _set_point(self, action: str, kind: str, address: str, size: str) -> str:
        target, start, inserts = self._target, int(address, 16), action == "Z"
        if kind not in _WATCHES:
            (target.breakpoints.add if inserts else target.breakpoints.discard)(start)
            return "OK"
        watchpoint = Watchpoint(_WATCHES[kind], range(start, start + int(size, 16)))
        if inserts:
            target.watchpoints[watchpoint] = b""
        else:
            target.watchpoints.pop(watchpoint, None)
        return "OK"


def _description(offset: str, size: str) -> str:
    """A piece of the XML that names the architecture and its registers."""
    types = {"pc": "code_ptr", "ra": "code_ptr", "sp": "data_ptr"}
    text = '<?xml version="1.0"?><target><architecture>riscv:rv32</architecture><osabi>none</osabi>'
    for feature, registers in (("cpu", REGISTERS), ("csr", CSRS)):
        text += f'<feature name="org.gnu.gdb.riscv.{feature}">'
        for number, name in registers.items():
            kind = types.get(name, "int")
            text += f'<reg name="{name}" bitsize="32" regnum="{number}" type="{kind}"/>'
        text += "</feature>"
    text += "</target>"
    start, end = int(offset, 16), int(offset, 16) + int(size, 16)
    return ("l" if end >= len(text) else "m") + text[start:end]
