"""Sends each event to the subscribers, the Redis stream and standard output. None of them can delay another."""

import sys
import time

from facecase import events
from facecase.cases.recogniser import Recogniser
from facecase.events import Event
from facecase.pipeline.match.evidence import MatchedLook
from facecase.pipeline.match.visits import Announcement
from facecase.visits.journal import BestLook, Journal
from facecase_services.context import Context
from facecase_services.lines import event_line
from facecase_services.match.delivery import DeliveryQueue

_MOST_WAITING_CROPS = 500
_DRAIN_TIMEOUT = 3.0


class EventPublisher:
    def __init__(self, context: Context, journal: Journal, recogniser: Recogniser) -> None:
        self.unheard = False
        """Whoever read standard output has gone, as after `| head`."""
        self._context = context
        self._recogniser = recogniser
        self._socket = context.sockets.listen("events", sndhwm=10_000, maxmsgsize=4096)
        self._stream: DeliveryQueue[tuple[Event, BestLook | None]] = DeliveryQueue(
            "Redis", lambda entry: journal.append(*entry)
        )
        self._output = DeliveryQueue("standard output", self._print)

    def announce(self, news: list[Announcement]) -> None:
        for each in news:
            self._socket.send_multipart([events.topic(each.event), events.encode(each.event)])
            self._output.put(each.event)
            has_room = self._stream.backlog < _MOST_WAITING_CROPS
            self._stream.put((each.event, self._visit(each.look) if each.look and has_room else None))

    def close(self) -> None:
        self._stream.drain(_DRAIN_TIMEOUT, self._context.beat)
        self._output.drain(_DRAIN_TIMEOUT, self._context.beat)
        time.sleep(0.05)  # ZeroMQ's own thread sends the last events

    def _visit(self, look: MatchedLook) -> BestLook:
        case = next((hit.case for hit in look.retrieval.hits), None)
        agreement = self._recogniser.agreement(look.description, case) if case else None
        return BestLook(look.face, look.description, self._recogniser.method.key, case, agreement)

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
