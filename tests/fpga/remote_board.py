"""A simulated board behind pyserial's RFC 2217 server, on loopback."""

import socket
import threading
from contextlib import suppress
from select import select
from types import SimpleNamespace

from serial.rfc2217 import PortManager


class RemoteBoard:
    """`to_board` and `to_host` map a byte's position in its stream to what replaces it."""

    # What PortManager asks of a serial port.
    baudrate, bytesize, parity, stopbits = 9600, 8, "N", 1
    cts = dsr = ri = cd = xonxoff = rtscts = False

    def __init__(self, board):
        self.board, self.breaks, self.to_board, self.to_host = board, 0, {}, {}
        self.received = self.sent = self.quiet_cycles = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"rfc2217://127.0.0.1:{self._listener.getsockname()[1]}?timeout=120"
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def close(self):
        self._stopping.set()
        self._thread.join()
        self._listener.close()

    def reset_input_buffer(self):
        self.board.output.clear()

    def reset_output_buffer(self):
        pass

    def _set_break(self, active):
        if not active:  # the board gets all of it, however slow the simulation is
            self.breaks += 1
            self.board.send_break()

    break_condition = property(fset=_set_break)

    def _serve(self):
        while not self._stopping.is_set():
            if select([self._listener], [], [], 0.05)[0]:
                with self._listener.accept()[0] as connection, suppress(ConnectionError):
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._relay(connection)

    def _relay(self, connection):
        manager = PortManager(self, SimpleNamespace(write=connection.sendall))
        board = self.board
        while not self._stopping.is_set():
            if select([connection], [], [], 0)[0]:
                if not (content := connection.recv(4096)):
                    return
                for byte in manager.filter(content):
                    board.send(self.to_board.get(self.received, bytes)(byte))
                    self.received += 1
            board.run(200)
            self.quiet_cycles = 0 if board.levels or board.output else self.quiet_cycles + 200
            output, board.output = board.output, bytearray()
            for byte in output:
                damaged = self.to_host.get(self.sent, bytes)(bytes([byte]))
                connection.sendall(b"".join(manager.escape(damaged)))
                self.sent += 1


def drop(byte):
    return b""


def flip(byte):
    return bytes([byte[0] ^ 0x04])
