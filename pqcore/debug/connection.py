"""The packets of GDB's remote protocol, `$data#checksum`, on a loopback socket."""

import os
import re
import select
import socket
from contextlib import suppress

from pqcore.errors import PqcoreError
from pqcore.toolchain.progress import log

HOST = "127.0.0.1"
MAX_PACKET = 1 << 14  # bytes
INTERRUPT = b"\x03"

_PACKET = re.compile(rb"\$([^#$]*)#(..)", re.DOTALL)
_PATIENCE = 3  # seconds, for the rest of a packet that has begun


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise PqcoreError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}. Give --gdb another "
            "port, or 0 for any that is free."
        ) from None


def _framed(data: bytes) -> bytes:
    return b"$%s#%02x" % (data, sum(data) % 256)


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._peer, self._unread, self._last_sent = peer, b"", b""

    def send(self, text: str) -> None:
        self._last_sent = _framed(text.encode())
        self._write(self._last_sent)

    def receive(self) -> str:
        """Waits for a good packet. It refuses each damaged one, as the protocol has it."""
        while True:
            between, start, rest = self._unread.partition(b"$")
            self._unread = start + rest
            if between.strip(b"+-" + INTERRUPT):
                log.warning(
                    "warning: %r is not GDB's remote protocol. It is ignored.", between[:40]
                )
            elif b"-" in between:
                self._write(self._last_sent)

            if packet := _PACKET.match(self._unread):
                self._unread = self._unread[packet.end() :]
                if packet[2].lower() == _framed(packet[1])[-2:]:
                    self._write(b"+")
                    return packet[1].decode("latin-1")
                self._refuse("has a wrong checksum", packet[0])
            elif (
                b"$" in rest
                or len(rest) > MAX_PACKET + 3
                or not self._read(_PATIENCE if start else None)
            ):
                damaged, start, rest = rest.partition(b"$")
                self._unread = start + rest
                self._refuse("has no end", b"$" + damaged)

    def is_interrupted(self) -> bool:
        """Whether the user has pressed Ctrl-C in the debugger. It does not wait."""
        self._read(0)
        pressed, self._unread = INTERRUPT in self._unread, b""
        return pressed

    def _refuse(self, problem: str, packet: bytes) -> None:
        log.warning("warning: the debugger's packet %r %s. It is refused.", packet[:40], problem)
        self._write(b"-")

    def _read(self, seconds: float | None) -> bool:
        """Whether anything came in time."""
        if not select.select([self._peer], [], [], seconds)[0]:
            return False
        more = b""
        with suppress(ConnectionError):
            more = self._peer.recv(MAX_PACKET)
        if not more:
            raise PqcoreError(
                "the debugger went away before the program ended. To let a program run on, use "
                "GDB's `detach`."
            )
        self._unread += more
        return True

    def _write(self, content: bytes) -> None:
        with suppress(ConnectionError):  # the next read reports it
            self._peer.sendall(content)
