"""Sends each event to the subscribers, the Redis stream and standard output. None of them can delay another."""

import sys
import time

import zmq

from facecase import events
from facecase.cases.recogniser import Recogniser
from facecase.events import Event
from facecase.pipeline.match.evidence import Glimpse
from facecase.pipeline.match.visits import Announcement
from facecase.visits.journal import Journal, Visit
from facecase_services.context import Context
from facecase_services.lines import event_line
from facecase_services.match.delivery import Outlet

_MOST_WAITING_CROPS = 500
_PATIENCE = 3.0


class Herald:
    def __init__(self, context: Context, journal: Journal, recogniser: Recogniser) -> None:
        self.unheard = False
        """Whoever read standard output has gone, as after `| head`."""
        self._context = context
        self._recogniser = recogniser
        self._socket = context.sockets.listen("events", zmq.PUB, sndhwm=10_000, maxmsgsize=4096)
        self._stream: Outlet[tuple[Event, Visit | None]] = Outlet("Redis", lambda entry: journal.append(*entry))
        self._output = Outlet("standard output", self._print)

    def announce(self, news: list[Announcement]) -> None:
        for each in news:
            self._socket.send_multipart([events.topic(each.event), events.encode(each.event)])
            self._output.put(each.event)
            has_room = self._stream.backlog < _MOST_WAITING_CROPS
            self._stream.put((each.event, self._visit(each.glimpse) if each.glimpse and has_room else None))

    def close(self) -> None:
        self._stream.drain(_PATIENCE, self._context.beat)
        self._output.drain(_PATIENCE, self._context.beat)
        time.sleep(0.05)  # ZeroMQ's own thread sends the last events

    def _visit(self, glimpse: Glimpse) -> Visit:
        case = next((hit.case for hit in glimpse.retrieval.hits), None)
        agreement = self._recogniser.agreement(glimpse.description, case) if case else None
        return Visit(glimpse.face, glimpse.description, self._recogniser.method.key, case, agreement)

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
