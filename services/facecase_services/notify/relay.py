"""Takes events from the stream to one receiver: in order, at least once, and from one host at a time."""

import logging
import ssl
import threading
import time
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from facecase.alerts.triggers import LATE
from facecase.errors import ConfigError, Refused, Unavailable
from facecase.events import Alert, Event
from facecase.settings.notify import Receiver
from facecase.store.store import Store, entry_time
from facecase.visits.replay import events_after
from facecase_services.notify.bookmarks import Bookmark

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 15
_TURN = 1
"""Seconds after which events are read afresh, so that none is sent from memory after its person was forgotten."""

log = logging.getLogger(__name__)


class Deferred(Exception):
    """A destination would rather that another host delivered this event, and asks to be tried again in a moment."""


class Destination(Protocol):
    """`tend` and `deliver` raise `Unavailable` where a later try may work, and end within `timeout` seconds."""

    @property
    def timeout(self) -> float: ...

    def tend(self) -> None:
        """Is called about once a second, whether or not there are events."""

    def wants(self, event: Event) -> bool: ...

    def deliver(self, event: Event) -> None:
        """Raises `Refused` where the receiver will never take this event."""


class Relay:
    def __init__(self, base: Store, destination: Destination, bookmark: Bookmark) -> None:
        self._base, self._destination, self._bookmark = base, destination, bookmark
        bookmark.read(base)

    def run(self, stopping: threading.Event) -> None:
        """Returns once `stopping` is set and nothing more can be delivered."""
        pause = 0.0
        while True:
            last_round = stopping.is_set()
            try:
                if self._events_wait(block=0 if last_round else 1):
                    with self._bookmark.turn(self._base, _TURN + self._destination.timeout + 5) as mine:
                        if not mine:
                            time.sleep(0.25)
                            continue
                        self._take_turn()
                elif last_round:
                    return
            except Deferred:
                if stopping.wait(_FIRST_PAUSE):
                    return
            except Unavailable as error:
                if not pause:
                    log.warning("%s: %s; its events wait, and will be sent later", self._bookmark.name, error)
                pause = min(max(2 * pause, _FIRST_PAUSE), _LONGEST_PAUSE)
                if stopping.wait(pause):
                    return
            else:
                if pause:
                    log.info("%s: delivering again", self._bookmark.name)
                pause = 0

    def _events_wait(self, block: float) -> bool:
        self._destination.tend()
        start = self._bookmark.read(self._base)
        return events_after(self._base, start, 1, block)[0] != start

    def _take_turn(self) -> None:
        end, events = events_after(self._base, self._bookmark.read(self._base), 100)
        deadline, now = time.monotonic() + _TURN, self._base.clock()
        for entry, event in events:
            if event.file or not self._destination.wants(event):  # a recording is no news
                continue
            if time.monotonic() > deadline:
                return
            try:
                self._destination.deliver(_as_delivered(event, now - entry_time(entry)))
            except Refused as refusal:
                log.warning("%s: %s; event %s is skipped", self._bookmark.name, refusal, entry)
            self._bookmark.move(self._base, entry)
        self._bookmark.move(self._base, end)


def _as_delivered(event: Event, waited: float) -> Event:
    """An alert that has waited for its receiver says that it is late."""
    return replace(event, late=True) if isinstance(event, Alert) and waited > LATE else event


def trust(receiver: Receiver) -> ssl.SSLContext:
    """Checks a receiver's certificate against its `ca`, or else the system's."""
    try:
        return ssl.create_default_context(cafile=Path(receiver.ca).expanduser() if receiver.ca else None)
    except OSError as error:
        raise ConfigError(f"`ca` must name a PEM file of certificates: {receiver.ca}: {error.strerror}") from None
