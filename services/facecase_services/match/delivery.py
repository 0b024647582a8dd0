"""Hands things to a consumer that may be slow or away, in order, without ever making the sender wait."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from facecase.errors import Unavailable

log = logging.getLogger(__name__)
T = TypeVar("T")

_MOST_WAITING = 100_000


class DeliveryQueue(Generic[T]):
    """`deliver` runs in a thread, and is repeated while it raises `Unavailable`."""

    def __init__(self, name: str, deliver: Callable[[T], None]) -> None:
        self._name = name
        self._deliver = deliver
        self._waiting: queue.Queue[T] = queue.Queue(_MOST_WAITING)
        self._lost = 0
        threading.Thread(target=self._work, name=name, daemon=True).start()

    @property
    def backlog(self) -> int:
        return self._waiting.unfinished_tasks

    def put(self, item: T) -> None:
        try:
            self._waiting.put_nowait(item)
        except queue.Full:
            self._lose(f"{_MOST_WAITING} are waiting")

    def drain(self, patience: float, meanwhile: Callable[[], None]) -> None:
        """Waits for what is left, for as long as something is delivered every `patience` seconds."""
        left, since = self.backlog, time.monotonic()
        while self.backlog and time.monotonic() - since < patience:
            meanwhile()
            time.sleep(0.01)
            if self.backlog < left:
                left, since = self.backlog, time.monotonic()
        if lost := self.backlog + self._lost:
            raise Unavailable(f"{lost} events did not reach {self._name}, and are lost")

    def _work(self) -> None:
        while True:
            item = self._waiting.get()
            while True:
                try:
                    self._deliver(item)
                except Unavailable:
                    time.sleep(0.5)
                    continue
                except Exception as error:
                    self._lose(f"{type(error).__name__}: {error}")
                break
            del item  # it may hold a face
            self._waiting.task_done()

    def _lose(self, cause: str) -> None:
        self._lost += 1
        if self._lost % 1000 == 1:
            log.error("%d events have not reached %s: %s", self._lost, self._name, cause)
