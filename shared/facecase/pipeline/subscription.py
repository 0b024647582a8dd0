"""Gives each event once: live from ZeroMQ, and from the Redis stream whatever ZeroMQ did not bring."""

import contextlib
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Generator, Iterator

import zmq

from facecase import events
from facecase.errors import Unavailable
from facecase.events import Alert, Event
from facecase.pipeline.sockets import Sockets
from facecase.settings import Settings
from facecase.store.store import Store
from facecase.visits.replay import events_after, position

_CHECK_EVERY = 0.5
"""Seconds between looks at the stream. No gap shows where the last events were lost, or came from another host."""

_WAIT_FOR_GAP = 1.0
"""Seconds that an event after a gap waits for the missing ones to be stored."""

_RETRY_AFTER = 5.0
_REMEMBERED = 100_000

log = logging.getLogger(__name__)


class Subscription:
    """The events after `since`: "0", an event's id, a stream id, or None for now. Alerts come on request.

    It ends once `closed` is set.
    """

    def __init__(
        self, base: Store, settings: Settings, since: str | None, alerts: bool, closed: threading.Event | None = None
    ) -> None:
        self._closed = closed or threading.Event()
        self._alerts = alerts
        self._base = base
        self._settings = settings
        self._position = position(base, since)
        self._given: OrderedDict[str, None] = OrderedDict()
        self._last_seq: dict[str, int] = {}
        self._next_check = 0.0
        self._lost = False

    def stored(self) -> Generator[Event]:
        """Those in the stream that have not been given yet."""
        while not self._closed.is_set():
            reached, found = events_after(self._base, self._position)
            if reached == self._position:
                return
            yield from (event for _, event in found if self._take(event))
            self._position = reached

    def follow(self, timeout: float | None = None) -> Generator[Event | None]:
        """The stored ones and then the live ones, for ever or until none has come for `timeout` seconds.

        It gives None about twice a second, so that its caller never waits for longer.
        """
        with Sockets(self._settings).connect("events") as socket:
            socket.subscribe(b"")
            heard = time.monotonic()
            while not self._closed.is_set() and (timeout is None or time.monotonic() - heard < timeout):
                for event in self._round(socket):
                    yield event
                    heard = time.monotonic()
                yield None

    def _round(self, socket: zmq.Socket[bytes]) -> Iterator[Event]:
        if time.monotonic() >= self._next_check:
            yield from self._caught_up()
        if not socket.poll(round(_CHECK_EVERY * 1000)):
            return
        event = None
        with contextlib.suppress(ValueError, RecursionError):  # a later release may send other types
            event = events.decode(socket.recv_multipart()[-1])
        if event is None:
            return
        deadline = time.monotonic() + _WAIT_FOR_GAP
        while self._follows_gap(event) and not self._lost and time.monotonic() < deadline:
            yield from self._caught_up()
            time.sleep(0.01)
        if self._take(event):
            yield event

    def _follows_gap(self, event: Event) -> bool:
        if isinstance(event, Alert):  # it has the `seq` of its cause
            return False
        return event.id not in self._given and event.seq != self._last_seq.get(event.camera, 0) + 1

    def _caught_up(self) -> Iterator[Event]:
        try:
            yield from self.stored()
            self._lost = False
        except Unavailable as error:
            if not self._lost and not self._closed.is_set():
                log.warning("%s; live events go on, and missed ones follow when it is back", error)
            self._lost = True
        self._next_check = time.monotonic() + (_RETRY_AFTER if self._lost else _CHECK_EVERY)

    def _take(self, event: Event) -> bool:
        if event.id in self._given or (isinstance(event, Alert) and not self._alerts):
            return False
        self._given[event.id] = None
        if not isinstance(event, Alert):
            self._last_seq[event.camera] = event.seq
        if len(self._given) > _REMEMBERED:
            self._given.popitem(last=False)
        return True
