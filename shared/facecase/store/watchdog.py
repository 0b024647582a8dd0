"""Runs the embedded server, and stops it once no command uses it, however those commands ended.

Usage: watchdog.py USERS_LOCK SERVER_COMMAND... It is started as a bare script, so it imports nothing of facecase.
"""

import contextlib
import ctypes
import fcntl
import os
import signal
import sys
import threading

_PR_SET_PDEATHSIG = 1


def _stop_when_unused(users_lock: int, server: int) -> None:
    # Granted when the last shared lock goes, and held until we exit, so that a newcomer waits for a fresh server.
    fcntl.flock(users_lock, fcntl.LOCK_EX)
    with contextlib.suppress(ProcessLookupError):
        os.kill(server, signal.SIGKILL)  # safe, as every acknowledged write is on disk, and it ends a hung server too


def main(users_lock_path: str, *command: str) -> None:
    users_lock = os.open(users_lock_path, os.O_RDWR)
    if os.fork():  # the server belongs to no one command
        return
    server = os.fork()
    if not server:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.execv(command[0], command)
    threading.Thread(target=_stop_when_unused, args=(users_lock, server), daemon=True).start()
    os.waitpid(server, 0)
    with contextlib.suppress(OSError):
        os.unlink("../redis.sock")  # noqa: PTH108
    os.killpg(0, signal.SIGKILL)  # ourselves, and any child that the server left rewriting its file


if __name__ == "__main__":
    main(*sys.argv[1:])
