"""Spreads photos over the cores. Threads are enough, as decoders, networks and kernels release the GIL."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from facecase.errors import Refused

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8
_AHEAD = 64


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_order(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R | Refused]:
    """Each item's result or refusal, in the items' order. It works only a little ahead of its reader."""

    def attempt(item: T) -> R | Refused:
        try:
            return work(item)
        except Refused as refusal:
            return type(refusal)(*refusal.args)  # without the traceback, whose frames hold the photo

    pool, pending = ThreadPoolExecutor(min(_MOST_THREADS, cores())), deque[Future[R | Refused]]()
    try:
        for item in items:
            pending.append(pool.submit(attempt, item))
            while pending and (len(pending) >= _AHEAD or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
