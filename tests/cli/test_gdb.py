"""`run --gdb`, with a real GDB and with a client that makes mistakes."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from support import assert_refused, cli

PROGRAM = """#include <pqcore.h>
int total = 5;
volatile int spins;
__attribute__((noinline)) int twice(int n)
{
    return 2 * n;
}
int main(void)
{
    int choice = getchar();
    total += twice(3);
    printf("%d%c", total, getchar());
    while (choice == 's')
        spins++;
    if (choice == 'w')
        __asm__ volatile("wfi");
    return choice == 'c' ? *(volatile int *)4 : total;
}"""


def needs_gdb(test):
    missing = not shutil.which("gdb-multiarch")
    return pytest.mark.slow(pytest.mark.skipif(missing, reason="needs gdb-multiarch")(test))


engines = pytest.mark.parametrize("engine", ["model", "compiled"])


class Served:
    def __init__(self, process):
        self.process = process
        line = next(each for each in process.stderr if "target remote" in each)
        self.elf, port = re.search(r'"(.*elf)".*:(\d+)', line).groups()
        self.port = int(port)

    def gdb(self, *commands):
        commands = [f"target remote 127.0.0.1:{self.port}", *commands]
        arguments = ["gdb-multiarch", "-nx", "-batch", self.elf, *(f"-ex={x}" for x in commands)]
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(arguments, **merged, text=True, timeout=120, check=False).stdout

    def end(self):
        status, messages = self.process.wait(60), self.process.stderr.read()
        assert "Traceback" not in messages
        return status, self.process.stdout.read(), messages


@pytest.fixture
def serve(write):
    @contextmanager
    def serve(engine, typed, *options, program=PROGRAM):
        command = [sys.executable, "-P", "-m", "pqcore", "run", write("main.c", program), "-O0"]
        command += ["--cc", "zig", "--gdb", "0", "--engine", engine, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with write("input", typed).open() as file:
            with subprocess.Popen(command, stdin=file, **pipes) as process:
                try:
                    yield Served(process)
                finally:
                    process.kill()

    return serve


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)

    def send(self, packet):
        self.socket.sendall(b"$%s#%02x" % (packet, sum(packet) % 256))
        assert self.socket.recv(1) == b"+"

    def reply(self):
        text = b""
        while text[-3:-2] != b"#":
            text += self.socket.recv(1)
        return text[1:-3]

    def ask(self, packet):
        self.send(packet)
        return self.reply()


def assert_in_order(text, *patterns):
    assert re.search(".*".join(patterns), text, re.DOTALL), text


@needs_gdb
@pytest.mark.parametrize("setting", ["model", "python", "compiled", "compiled --config btf"])
def test_looking_changes_nothing(serve, write, setting):
    engine, *options = setting.split()
    with serve(engine, "-!", *options) as served:
        text = served.gdb(
            *("break twice", "continue", "backtrace", "finish", "monitor cycles", "stepi"),
            *("watch total", "continue", "delete", "rwatch total", "continue", "delete"),
            *("next", "print/x $mtvec", "x/w 4", "monitor cycles", "continue"),
        )
        status, output, messages = served.end()
    assert_in_order(
        text,
        *(r"twice \(n=3\) at \S+main.c:6", r"#1 [^\n]* main \(\) at \S+main.c:11", r"\$1 = 6"),
        *("Old value = 5\nNew value = 11", "Value = 11", r"\$2 = 0x8", "Cannot access memory"),
        "exited with code 013",
    )
    first, second = map(int, re.findall(r"(\d+) cycles", text))
    alone = cli(
        "run", write("main.c", PROGRAM), "-O0", "--cc=zig", "--engine", engine, *options, input="-!"
    )
    assert 0 < first < second
    assert (status, output) == (11, "11!")
    assert messages.splitlines()[-1] == alone.stderr.splitlines()[-1]


@needs_gdb
@engines
def test_changing_registers_and_memory(serve, engine):
    with serve(engine, "-!") as served:
        commands = ("break *twice", "continue", "set $a0 = 10", "set var total = 1", "delete")
        text = served.gdb(*commands, "print twice(50)", "detach")
        status, output, messages = served.end()
    assert "$1 = 100" in text
    assert (status, output) == (21, "21!")
    assert (", then model" in messages) == (engine != "model")


@needs_gdb
@engines
def test_a_crash_stops_where_it_happened(serve, engine):
    with serve(engine, "c!") as served:
        text = served.gdb("continue", "print total", "continue")
        status, _, messages = served.end()
    assert_in_order(
        text, "unmapped address 0x00000004", "SIGSEGV", "main.c:17", "= 11", "terminated"
    )
    assert status == 125 and "unmapped address" in messages


@pytest.mark.parametrize(
    ("engine", "choice"), [("model", "s"), ("compiled", "s"), ("compiled", "w")]
)
def test_ctrl_c(serve, engine, choice):
    with serve(engine, f"{choice}!") as served:
        client = Client(served.port)
        client.send(b"c")
        assert served.process.stdout.read(3) == "11!"
        time.sleep(0.2)
        client.socket.sendall(b"\x03")
        assert client.reply() == b"T02"
        client.send(b"k")
        assert served.end()[0] == 137


def test_malformed_packets_are_refused_and_the_session_goes_on(serve):
    with serve("model", "") as served:
        client = Client(served.port)
        for damaged in (b"$g#00", b"$g#zz", b"$never ends", b"$" + b"x" * 17_000):
            client.socket.sendall(damaged)
            assert client.socket.recv(1) == b"-"
        for packet in (b"mzz,4", b"m80000000", b"M80000000,4:00", b"p999", b"P1=1", b"Z0,", b"G00"):
            assert client.ask(packet) == b"E16"
        assert client.ask(b"vNotServed") == b""
        assert client.ask(b"p20") == (0x8000_0000).to_bytes(4, "little").hex().encode()
        assert len(client.ask(b"m80000000,ffffffff")) <= 1 << 14
        client.socket.close()
        status, _, messages = served.end()
    assert_in_order(messages, "wrong checksum", "has no end", "is malformed", "went away")
    assert status == 125


def test_a_port_that_is_in_use(write):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_refused(
            cli("run", write("main.c", PROGRAM), "--gdb", port), f"port {port}", "in use"
        )
