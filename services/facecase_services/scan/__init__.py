"""Scans recordings on all cores: a process a core, each taking one file at a time."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TYPE_CHECKING

from facecase.errors import Refused
from facecase.host.parallel import cores
from facecase.networks import models
from facecase.settings import Settings
from facecase_services.process import prepare_process
from facecase_services.scan.job import ScanJob, Scanned

if TYPE_CHECKING:
    from multiprocessing.sharedctypes import Synchronized

    from facecase_services.scan.scanner import Scanner

_NICENESS = 10
"""A live pipeline on the same machine gets the cores first."""

_scanner: "Scanner"


def scan(
    settings: Settings, files: list[Path], job: ScanJob, progress: Callable[[int], object]
) -> Iterator[Scanned | Refused]:
    """One result a file, in order. `progress` is told now and then how many bytes have been read in all."""
    models.fetch_optional(settings)
    context = multiprocessing.get_context("spawn")
    read, results, given = context.Value("q", 0), dict[int, Scanned | Refused](), 0
    waiting, suspects = list(range(len(files)))[::-1], list[int]()
    while given < len(files):
        # A decoder that crashes takes the whole pool along. The files under way are then tried again, one by one.
        turn, size = ([suspects.pop()], 1) if suspects else (waiting, min(cores(), len(waiting)))
        with ProcessPoolExecutor(size, context, _start, (settings, job, read)) as pool:
            running: dict[Future[Scanned | Refused], int] = {}
            try:
                while turn or running:
                    while turn and len(running) < size:
                        running[pool.submit(_scan, files[turn[-1]])] = turn[-1]
                        turn.pop()
                    for done in wait(running, 0.2, FIRST_COMPLETED).done:
                        results[running[done]] = done.result()
                        del running[done]
                    progress(read.value)
                    while given in results:
                        yield results.pop(given)
                        given += 1
            except BrokenProcessPool:
                if size == 1:
                    results |= dict.fromkeys(running.values(), Refused("reading it crashed the decoder"))
                else:
                    suspects += running.values()
            except BaseException:
                for process in multiprocessing.active_children():
                    process.terminate()
                raise
        while given in results:
            yield results.pop(given)
            given += 1


def _start(settings: Settings, job: ScanJob, read: "Synchronized[int]") -> None:
    global _scanner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(_NICENESS)
    prepare_process()
    from facecase_services.scan.scanner import Scanner

    def count(size: int) -> None:
        with read.get_lock():
            read.value += size

    _scanner = Scanner(settings, job, count)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _scan(file: Path) -> Scanned | Refused:
    try:
        return _scanner.scan(file)
    except Refused as refusal:
        return refusal
