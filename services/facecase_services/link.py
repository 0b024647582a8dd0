"""A link between two stages. One message is under way at a time, so no queue can build up and senders take turns."""

import logging
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

import zmq

from facecase.events import new_id
from facecase.pipeline import wire
from facecase.pipeline.framing import BadMessage
from facecase.pipeline.wire import Feedback, Frame, TrackedFrame
from facecase.settings.links import Link
from facecase_services.context import Context

log = logging.getLogger(__name__)
Message = TypeVar("Message", Frame, TrackedFrame)

_RESEND = 1.0
_FAILING_FOR = 60.0
"""Seconds for which a stage counts as unhealthy after it has raised an exception."""
_PATIENCE_WHEN_STOPPING = 2.0


class LinkSender:
    """Sends a message again until it is answered, so that a stage that restarts loses nothing that was under way."""

    def __init__(self, context: Context, link: Link) -> None:
        self.feedback = Feedback()
        """The latest answer."""
        self._context = context
        self._socket = context.sockets.connect(link, immediate=1, sndhwm=1, reconnect_ivl=50)
        self._under_way: tuple[bytes, bytearray] | None = None
        self._resend_at = 0.0

    def send(self, message: Frame | TrackedFrame) -> None:
        """Call it only when `free`."""
        self._under_way = new_id().encode(), wire.encode(message)
        self._transmit(self._under_way)

    def free(self, seconds: float = 0.0) -> bool:
        """Whether the last message is answered, waiting at most `seconds`."""
        while self._under_way and self._socket.poll(round(seconds * 1000)):
            parts = self._socket.recv_multipart()
            if len(parts) == 2 and parts[0] == self._under_way[0]:
                self._under_way = None
                try:
                    self.feedback = wire.decode(parts[1], Feedback)
                except BadMessage as error:
                    log.warning("skipped a bad answer: %s", error)
        if self._under_way and time.monotonic() >= self._resend_at:
            self._transmit(self._under_way)
        return self._under_way is None

    def wait(self, meanwhile: Callable[[], None]) -> None:
        """Waits until free. Once the service is stopping, it gives the message up after a moment."""
        patience = _PATIENCE_WHEN_STOPPING
        while not self.free(0.1):
            meanwhile()
            patience -= 0.1 * self._context.stopping.is_set()
            if patience <= 0:
                self._under_way = None

    def pass_on(self, tracked: TrackedFrame, seconds: float) -> None:
        """Waits until free and sends. It then waits at most `seconds` for the answer, so that feedback travel fast."""
        self.wait(self._context.beat)
        self.send(tracked)
        self.free(seconds)

    def close(self) -> None:
        self._socket.close()

    def _transmit(self, parts: tuple[bytes, bytearray]) -> None:
        try:
            self._socket.send_multipart(parts, zmq.NOBLOCK, copy=False)
            self._resend_at = time.monotonic() + _RESEND
        except zmq.Again:  # nobody is listening yet
            self._resend_at = 0.0


class LinkReceiver(Generic[Message]):
    """Hands each message to a stage once, and answers it. Bad messages are counted and skipped."""

    def __init__(self, context: Context, link: Link, kind: type[Message]) -> None:
        self.socket = context.sockets.listen(link, maxmsgsize=wire.MOST_BYTES, rcvhwm=2, sndhwm=8)
        self._link = link
        self._kind: type[Message] = kind
        self._answers: OrderedDict[bytes, bytearray] = OrderedDict()
        self._bad = self._failures = 0
        self._failed_at = -math.inf

    def receive(self, stage: Callable[[Message], Feedback], seconds: float = 1.0) -> None:
        """Waits at most `seconds` for one message."""
        if not self.socket.poll(round(seconds * 1000)):
            return
        sender, *parts = self.socket.recv_multipart(copy=False)
        if len(parts) != 2 or len(parts[0]) > 64:
            self._skip("not an id and a body")
            return
        serial = parts[0].bytes
        if serial not in self._answers:
            self._answers[serial] = wire.encode(self._handle(stage, parts[1].buffer))
            if len(self._answers) > 256:
                self._answers.popitem(last=False)
        self.socket.send_multipart([sender, serial, self._answers[serial]])

    def _handle(self, stage: Callable[[Message], Feedback], body: memoryview) -> Feedback:
        try:
            message = wire.decode(body, self._kind)
        except BadMessage as error:
            self._skip(str(error))
            return Feedback()
        message.stamp.bad_messages[self._link] = self._bad
        if time.monotonic() - self._failed_at < _FAILING_FOR:
            message.stamp.failing.append(self._link)
        try:
            return stage(message)
        except Exception:  # were the stage to die of it, the sender would repeat the message for ever
            self._failures, self._failed_at = self._failures + 1, time.monotonic()
            if _is_worth_logging(self._failures):
                log.exception("%s failed at its work, and lost a frame (failure %d)", self._link, self._failures)
            return Feedback()

    def _skip(self, reason: str) -> None:
        self._bad += 1
        if _is_worth_logging(self._bad):
            log.warning("%s skipped bad message number %d: %s", self._link, self._bad, reason)


def _is_worth_logging(count: int) -> bool:
    """The 1st, 2nd, 4th, 8th and so on, so that a flood fills no log."""
    return count & (count - 1) == 0
