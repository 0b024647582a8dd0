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
from facecase_services.supervisor.worker import Worker

log = logging.getLogger(__name__)

_PATIENCE_WHEN_STOPPING = 6.0


class Supervisor:
    """`workers` are in the order of the data's flow. The first is the source: it starts last and stops first."""

    def __init__(self, workers: list[Worker], stopping: threading.Event) -> None:
        self._workers = workers
        self._stopping = stopping
        self._listed: list[Process] = []
        self._told: dict[str, str] = {}

    def run(self, orders: Orders, when_ready: Callable[[], None]) -> None:
        """Returns when asked to stop, or when a worker has finished its work. Raises what kept it from either."""
        source, *others = self._workers
        self._list(orders)
        for worker in others:
            worker.instruct(orders)
        started = False
        while not self._stopping.is_set():
            due = [worker.restart_at - time.monotonic() for worker in self._workers if worker.restart_at]
            self._listen(max(0.0, min([1.0, *due])))
            for worker in self._workers:
                if worker.hangs():
                    log.error("%s hangs", worker.name)
                    worker.kill()
                if not worker.gone:
                    continue
                if worker.last_words and worker.last_words.exit_code in (0, 1):
                    return
                if not started and (worker.last_words or worker.restarts >= 2):
                    raise _error(worker.last_words or Report(exit_code=3, error=f"{worker.name} keeps crashing"))
                self._revive(worker, orders, instruct=started or worker is not source)
            if not source.instructed and not source.gone and all(worker.ready for worker in others):
                source.instruct(orders)
            self._list(orders)
            if not started and source.ready:
                started = True
                when_ready()

    def stop(self) -> FacecaseError | None:
        """Lets each stage pass on what it holds, while it shows life.

        Returns what went wrong in finishing, if anything."""
        trouble = None
        for worker in self._workers:
            working = worker.ready
            if working:
                worker.process.terminate()
                worker.process.send_signal(signal.SIGCONT)
                asked = time.monotonic()
                while not worker.gone and min(time.monotonic() - asked, worker.silence()) < _PATIENCE_WHEN_STOPPING:
                    self._listen(0.1)
                if not worker.gone:
                    log.error("%s did not stop, and was killed", worker.name)
            worker.kill()
            last = worker.last_words
            if last and last.error and (working or last.exit_code == 1):
                trouble = _error(last)
        return trouble

    def _listen(self, seconds: float) -> None:
        for worker in select.select([each for each in self._workers if not each.gone], [], [], seconds)[0]:
            worker.listen()

    def _revive(self, worker: Worker, orders: Orders, instruct: bool) -> None:
        if worker.restart_at is None:
            worker.plan_restart()
            error = worker.last_words.error if worker.last_words else None
            if error is None or error != self._told.get(worker.name):
                log.error("%s stopped: %s. Restarting it", worker.name, error or f"status {worker.process.returncode}")
            self._told[worker.name] = error or ""
        elif time.monotonic() >= worker.restart_at:
            worker.restart()
            if instruct:
                worker.instruct(orders)

    def _list(self, orders: Orders) -> None:
        processes = [Process(each.name, each.process.pid, each.ready, each.restarts) for each in self._workers]
        if processes != self._listed:
            self._listed = processes
            list_processes(Path(orders.folder), [Process("supervisor", os.getpid(), True, 0), *processes])


def _error(report: Report) -> FacecaseError:
    error = FacecaseError(report.error or "a process ended as it started")
    error.exit_code = report.exit_code or 3
    return error
