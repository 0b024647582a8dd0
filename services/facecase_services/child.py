"""One child process: `python -m facecase_services.child NAME`. A second `detect` is called `detect-2`.

Its settings come on standard input, which keeps passwords off its command line. That input stays open for as long as
the supervisor lives, so its end tells the child to stop.
"""

import importlib
import os
import select
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import msgspec

from facecase.errors import FacecaseError
from facecase.settings import Settings
from facecase_services.process import prepare_process, stop_on_signals


class Orders(msgspec.Struct):
    """`workers` is how many pairs of `detect` and `extract` run. `connection` is a socket that the child was passed."""

    settings: Settings
    folder: str | None = None
    as_json: bool = False
    workers: int = 1
    connection: int | None = None


class Report(msgspec.Struct, omit_defaults=True):
    """A line to the supervisor. With an `exit_code`, the service is ending by its own choice, and `error` says why."""

    ready: bool = False
    exit_code: int | None = None
    error: str | None = None


def main(name: str, report_descriptor: int) -> int:
    from facecase_services.context import Context

    def report(what: Report) -> None:
        with suppress(BrokenPipeError):
            os.write(report_descriptor, msgspec.json.encode(what) + b"\n")

    name, _, number = name.partition("-")
    service = importlib.import_module(f"facecase_services.{name}")
    if not (line := sys.stdin.buffer.readline()):
        return 0
    orders = msgspec.json.decode(line, type=Orders)
    folder = Path(orders.folder) if orders.folder else None
    context = Context(orders.settings, folder, lambda: report(Report(ready=True)), orders.as_json)
    context.connection, context.worker = orders.connection, int(number or 1)
    context.sockets.share_work(context.worker, orders.workers)
    stop_on_signals(context.stopping)

    def follow_supervisor() -> None:
        """Shows life while the service loads. Once the supervisor is gone, it gives the service a moment to end."""
        while not select.select([sys.stdin], [], [], None if context.ready.is_set() else 1)[0]:
            if not context.ready.is_set():
                report(Report())
        context.stopping.set()
        time.sleep(3)
        os._exit(1)

    threading.Thread(target=follow_supervisor, daemon=True).start()
    try:
        service.serve(context)
    except FacecaseError as error:
        report(Report(exit_code=error.exit_code, error=str(error)))
        return error.exit_code
    if not context.stopping.is_set():
        report(Report(exit_code=0))
    return 0


if __name__ == "__main__":
    prepare_process()
    os.set_inheritable(int(sys.argv[2]), False)
    try:
        code = main(sys.argv[1], int(sys.argv[2]))
    except Exception:
        traceback.print_exc()
        code = 70
    os._exit(code)  # a thread that still waits inside FFmpeg would crash an orderly exit
