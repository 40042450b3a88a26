"""The host's serial port, with a message for each way that it can fail."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import serial
from serial.tools import list_ports

from pqcore.errors import PqcoreError

TIMEOUT = 2.0

_POLL_SECONDS = 0.05  # fixed, because pyserial sets the port up again when it changes
_BREAK_SECONDS = 0.05
_BREAK_BITS = 30  # three frames: one may have begun already
_LONGEST_ANSWER = 8192  # ends the wait on a device that never stops talking


class Port:
    """`name` is a device or one of pyserial's URLs. An answer may pause for `timeout` seconds."""

    def __init__(self, name: str, *, baud: int, timeout: float = TIMEOUT) -> None:
        self.name, self.baud, self.timeout = name, baud, timeout
        try:
            self._serial = serial.serial_for_url(name, baud, timeout=_POLL_SECONDS, exclusive=True)
        except (OSError, ValueError, OverflowError, TypeError) as error:
            raise PqcoreError(_cannot_open(name, error)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._serial.close()

    def seconds_for(self, byte_count: int) -> float:
        return 10 * byte_count / self.baud

    def write(self, content: bytes) -> None:
        with self._watched():
            self._serial.write(content)

    def read(self) -> bytes:
        """What has arrived, after a moment's wait if nothing has."""
        with self._watched():
            return self._serial.read(self._serial.in_waiting or 1)

    def read_until(
        self, done: Callable[[bytes], object], *, delay: float = 0, patient: bool = True
    ) -> bytes:
        """Stops at the byte that satisfies `done`, or at silence. `delay` is expected silence.

        If not `patient`, the timeout is for the whole answer, however the bytes trickle in.
        """
        received, deadline = b"", time.monotonic() + delay + self.timeout
        while not done(received) and len(received) < _LONGEST_ANSWER:
            with self._watched():
                byte = self._serial.read(1)
            received += byte
            if byte and patient:
                deadline = time.monotonic() + self.timeout
            elif time.monotonic() > deadline:
                break
        return received

    def send_break(self) -> None:
        """Also drops all that was received before it."""
        with self._watched():
            self._serial.break_condition = True
            try:
                time.sleep(max(_BREAK_SECONDS, _BREAK_BITS / self.baud))
                self._serial.reset_input_buffer()
            finally:
                self._serial.break_condition = False

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise PqcoreError(
                f"{self.name} stopped working ({error}). Check the cable, and that no other "
                "program reads the port."
            ) from None


def _cannot_open(name: str, error: Exception) -> str:
    # On Windows, pyserial gives the cause only as text, and a port in use denies access.
    number, text = getattr(error, "errno", None), str(error)
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError(" in text:
        return f"{name} is busy. Close the terminal or the other pqcore that has it open."
    if number in (errno.EACCES, errno.EPERM):
        return (
            f"no permission to open {name}. On Linux, join the group that owns it (usually "
            "dialout or uucp), and log in again."
        )
    if "://" in name:
        return f"cannot reach {name} ({text}). A URL has the form rfc2217://HOST:PORT."
    present = ", ".join(sorted(each.device for each in list_ports.comports())) or "none"
    cure = f"Plug the board in, and give its port. Serial ports present: {present}."
    if number in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError(" in text:
        return f"there is no port {name}. {cure}"
    return f"cannot use {name} as a serial port ({text}). {cure}"
