"""Sends each event to the subscribers, the Redis stream and standard output. None of them can delay another."""

import sys
import threading
import time

from facecase import events
from facecase.cases.base import CaseBase
from facecase.cases.recogniser import Recogniser
from facecase.events import Event
from facecase.pipeline.match.keeping import to_keep
from facecase.pipeline.match.visits import Announcement
from facecase.visits.journal import BestLook, Journal
from facecase_services.context import Context
from facecase_services.lines import event_line
from facecase_services.match.alerts import AlertRaiser
from facecase_services.match.delivery import DeliveryQueue
from facecase_services.match.scenes import SceneWriter

_MOST_WAITING_CROPS = 500
_DRAIN_TIMEOUT = 3.0


class EventPublisher:
    def __init__(self, context: Context, base: CaseBase, recogniser: Recogniser) -> None:
        self.unheard = False
        """Whoever read standard output has gone, as after `| head`."""
        self.scenes = SceneWriter(context.settings)
        self._context = context
        self._recogniser = recogniser
        self._socket = context.sockets.listen("events", sndhwm=10_000, maxmsgsize=4096)
        self._sending = threading.Lock()  # alerts come from another thread
        self._journal = Journal(base, context.settings)
        self._alerts = AlertRaiser(base, context.settings, recogniser.method, self._send_alert)
        self._stream = DeliveryQueue("Redis", self._store)
        self._output = DeliveryQueue("standard output", self._print)

    def announce(self, news: list[Announcement]) -> None:
        for each in news:
            self._send(each.event)
            self._output.put(each.event)
            has_room = self._stream.backlog < _MOST_WAITING_CROPS
            kept = to_keep(each, self._recogniser) if has_room else None
            self._stream.put((each.event, kept))

    def close(self) -> None:
        self.scenes.close(self._context.beat)
        self._stream.drain(_DRAIN_TIMEOUT, self._context.beat)
        self._context.beat()
        self._alerts.close(_DRAIN_TIMEOUT)
        self._output.drain(_DRAIN_TIMEOUT, self._context.beat)
        time.sleep(0.05)  # ZeroMQ's own thread sends the last events

    def _send(self, event: Event) -> None:
        with self._sending:
            self._socket.send_multipart([events.topic(event), events.encode(event)])

    def _send_alert(self, alert: Event) -> None:
        """A program that reads `run --json` gets alerts only where its own config file has rules."""
        self._send(alert)
        if self._context.settings.rules or not self._context.as_json:
            self._output.put(alert)

    def _store(self, entry: tuple[Event, BestLook | bytes | None]) -> None:
        self.scenes.wait()  # whoever reads the event from Redis may send its scene on
        self._journal.append(*entry)
        self._alerts.see(entry[0])

    def _print(self, event: Event) -> None:
        if self._context.as_json:
            line = events.encode(event)
        else:
            line = event_line(event).encode(sys.stdout.encoding, "replace")
        try:
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            self.unheard = True
