"""Starts the processes, knows when they are ready, restarts those that die or hang, and stops them in order."""

import logging
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path

from facecase.errors import FacecaseError
from facecase_services.child import Orders, Report
from facecase_services.context import Process, list_processes
from facecase_services.supervisor.child import Child

log = logging.getLogger(__name__)

_PATIENCE_WHEN_STOPPING = 6.0


class Supervisor:
    """`children` are in the order of the data's flow. The first is the source: it starts last and stops first."""

    def __init__(self, children: list[Child], stopping: threading.Event) -> None:
        self._children = children
        self._stopping = stopping
        self._listed: list[Process] = []
        self._told: dict[str, str] = {}

    def run(self, orders: Orders, when_ready: Callable[[], None]) -> None:
        """Returns when asked to stop, or when a child has finished its work. Raises what kept it from either."""
        source, *others = self._children
        self._list(orders)
        for child in others:
            child.instruct(orders)
        started = False
        while not self._stopping.is_set():
            due = [child.restart_at - time.monotonic() for child in self._children if child.restart_at]
            self._listen(max(0.0, min([1.0, *due])))
            for child in self._children:
                if child.hangs():
                    log.error("%s hangs", child.name)
                    child.kill()
                if not child.gone:
                    continue
                if child.last_words and child.last_words.exit_code in (0, 1):
                    return
                if not started and (child.last_words or child.restarts >= 2):
                    raise _error(child.last_words or Report(exit_code=3, error=f"{child.name} keeps crashing"))
                self._revive(child, orders, instruct=started or child is not source)
            if not source.instructed and not source.gone and all(child.ready for child in others):
                source.instruct(orders)
            self._list(orders)
            if not started and source.ready:
                started = True
                when_ready()

    def stop(self) -> FacecaseError | None:
        """Lets each stage pass on what it holds, while it shows life.

        Returns what went wrong in finishing, if anything."""
        trouble = None
        for child in self._children:
            working = child.ready
            if working:
                child.process.terminate()
                child.process.send_signal(signal.SIGCONT)
                asked = time.monotonic()
                while not child.gone and min(time.monotonic() - asked, child.silence()) < _PATIENCE_WHEN_STOPPING:
                    self._listen(0.1)
                if not child.gone:
                    log.error("%s did not stop, and was killed", child.name)
            child.kill()
            last = child.last_words
            if last and last.error and (working or last.exit_code == 1):
                trouble = _error(last)
        return trouble

    def _listen(self, seconds: float) -> None:
        for child in select.select([each for each in self._children if not each.gone], [], [], seconds)[0]:
            child.listen()

    def _revive(self, child: Child, orders: Orders, instruct: bool) -> None:
        if child.restart_at is None:
            child.plan_restart()
            error = child.last_words.error if child.last_words else None
            if error is None or error != self._told.get(child.name):
                log.error("%s stopped: %s. Restarting it", child.name, error or f"status {child.process.returncode}")
            self._told[child.name] = error or ""
        elif time.monotonic() >= child.restart_at:
            child.restart()
            if instruct:
                child.instruct(orders)

    def _list(self, orders: Orders) -> None:
        processes = [Process(each.name, each.process.pid, each.ready, each.restarts) for each in self._children]
        if processes != self._listed and orders.folder:
            self._listed = processes
            list_processes(Path(orders.folder), [Process("supervisor", os.getpid(), True, 0), *processes])


def _error(report: Report) -> FacecaseError:
    error = FacecaseError(report.error or "a process ended as it started")
    error.exit_code = report.exit_code or 3
    return error
