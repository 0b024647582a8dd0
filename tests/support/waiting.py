import contextlib
import itertools
import os
import socket
import time

_PORTS = itertools.count(20_000 + os.getpid() % 100 * 100)


def eventually(condition, seconds=60):
    """Waits for `condition()` to give something true, and returns it. The limit only ends a failing test."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


def free_port():
    """A new port each time, below those that the system hands out, so that nothing else takes it meanwhile."""
    while True:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def wait_until_listening(server, port):
    """`server` is a process, which must not end meanwhile."""

    def listens():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(listens)
