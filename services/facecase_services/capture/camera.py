"""One camera's thread: connect, decode, gate on motion, and pass regions to `detect`."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, Protocol

import av
from msgspec.structs import replace

from facecase.errors import ConfigError
from facecase.events import new_id
from facecase.names import printable
from facecase.pipeline.capture.gate import Gate, preview
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Feedback, Frame, Stamp, framed
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase.vision.picture import MOST_SIDE, Picture
from facecase_services.capture.decoder import Decoder, Moment
from facecase_services.capture.failures import CameraDown, PasswordRefused, explained, retry_delay, silent
from facecase_services.capture.feed import Arrival, Feed
from facecase_services.capture.footage import FootageSource
from facecase_services.capture.source import opened
from facecase_services.capture.substream import Substream

log = logging.getLogger(__name__)

_HEARTBEAT = 1.0
_RESTING_AFTER = 0.4
"""Seconds without motion. A small face that is already in view can move in packets as small as a resting scene's."""
_MOST_BLIND = 45.0
_SILENT_AFTER = 10.0
"""Seconds without a first packet, after which a camera is reported down. It is still waited for."""


class FrameLink(Protocol):
    """Where a camera's frames go. See `LinkSender`."""

    feedback: Feedback

    def send(self, frame: Frame, /) -> None: ...
    def free(self, seconds: float = 0.0) -> bool: ...
    def wait(self, meanwhile: Callable[[], None]) -> None: ...
    def close(self) -> None: ...


class CameraThread(threading.Thread):
    def __init__(self, settings: Settings, link: FrameLink, name: str, camera: Camera) -> None:
        super().__init__(name=name, daemon=True)
        self.camera = camera
        self.origin = source(camera)
        self.stopping = threading.Event()
        self.failure: str | None = None
        """Why a file could not be read to its end."""
        self.bytes_read = 0
        self.turned = time.monotonic()
        """When the thread last showed that it does not hang."""
        self._settings = settings
        self._sender = link
        self._counts = FrameCounts()
        self._substream: Substream | None = None
        self._told: set[str] = set()
        self._state: tuple[bool, str | None] | None = None
        self._gate = Gate(camera)
        self._begin_connection()

    def run(self) -> None:
        if self.origin.kind == "file":
            self._play_file()
        else:
            self._stay_connected()
        self._sender.wait(self._turn)
        self._sender.close()

    def _begin_connection(self) -> None:
        self._connection, self._gate = new_id(), Gate(self.camera, self._gate.scope.orientation)
        self._sampled: tuple[av.VideoFrame, Picture] | None = None
        self._footage = FootageSource(self.camera.clips and self._settings.retention.keeps_scenes)
        self._media_time = self._busy = 0.0
        self._sent = self._sent_media_time = -math.inf

    def _play_file(self) -> None:
        began = time.monotonic()
        try:
            with opened(self.origin) as (container, stream):
                decoder = Decoder(stream, self._counts)
                for packet in container.demux(stream):
                    if self._settings.realtime:
                        while (early := began + decoder.time - time.monotonic()) > 0 and not self.stopping.is_set():
                            self._idle(min(early, _HEARTBEAT))
                    if self.stopping.is_set():
                        break
                    self.bytes_read += packet.size
                    self._take(decoder, packet, None)
            if self._state is None and not self.stopping.is_set():
                raise CameraDown(f"{self.origin.label} holds no frame that can be decoded")
            self._report(False, "stopped" if self.stopping.is_set() else "end of file")
        except CameraDown as error:
            self.failure = str(error)
            if self.is_alive():  # whoever runs the loop in a thread of their own tells of it
                log.error("camera %s: %s", self.name, error)
            self._report(False, str(error))

    def _stay_connected(self) -> None:
        failures = refusals = 0
        while not self.stopping.is_set():
            self._begin_connection()
            address = self._address()
            try:
                with closing(Feed(self.camera, self._counts)) as feed, explained(self.origin):
                    self._follow(feed)
            except CameraDown as error:
                if self._media_time > 5:
                    failures = refusals = 0
                    self._told.clear()
                was_refused = isinstance(error, PasswordRefused)
                failures, refusals = failures + 1, refusals + was_refused
                self._go_down(error)
                until = time.monotonic() + retry_delay(failures, refusals if was_refused else 0)
                while (left := until - time.monotonic()) > 0 and not self.stopping.is_set():
                    self._idle(min(left, _HEARTBEAT))
                    if was_refused and self._address() != address:
                        break
        self._report(False, "stopped")

    def _address(self) -> str | None:
        """It changes when the password file does."""
        try:
            return source(self.camera).address
        except ConfigError:
            return None

    def _go_down(self, error: CameraDown) -> None:
        if str(error) not in self._told:
            self._told.add(str(error))
            slowly = " slowly, so that the camera locks nobody out" if isinstance(error, PasswordRefused) else ""
            log.warning("camera %s: %s. Retrying%s", self.name, error, slowly)
        self._report(False, str(error))

    def _follow(self, feed: Feed) -> None:
        arrival = self._first_arrival(feed)
        decoded = time.monotonic()
        has_substream = arrival and feed.camera.substream  # only now, so that a wrong password is not tried twice
        self._substream = Substream(self.name, feed.camera, self._gate) if has_substream else None
        try:
            while not self.stopping.is_set():
                if not arrival:
                    self._idle(0)
                elif self._take(arrival.decoder, arrival.packet, arrival.time):
                    decoded = arrival.time
                if time.monotonic() - decoded > _MOST_BLIND:
                    raise CameraDown(f"{self.origin.label} sends nothing that can be decoded: check its codec")
                arrival = feed.next(0.5)
        finally:
            if self._substream:
                self._substream.close()

    def _first_arrival(self, feed: Feed) -> Arrival | None:
        overdue = time.monotonic() + _SILENT_AFTER
        while not self.stopping.is_set():
            if arrival := feed.next(0.5):
                return arrival
            if time.monotonic() > overdue:
                overdue = math.inf
                self._go_down(silent(self.origin))
            self._idle(0)
        return None

    def _take(self, decoder: Decoder, packet: "av.Packet[Any]", arrived: float | None) -> bool:
        """Decodes a packet or holds it, and says whether there was a frame."""
        self._turn()
        needed = not decoder.in_order or self._is_due(decoder.time_of(packet, arrived), arrived)
        began, before, feedback = time.thread_time(), decoder.time, self._sender.feedback
        resting = decoder.is_idle(packet) and decoder.time - self._gate.moved > _RESTING_AFTER
        if self._substream and self._substream.is_still():
            resting = not feedback.wanted and not self._is_watched()
        moments = list(decoder.feed(packet, arrived, needed, resting))
        self._busy += time.thread_time() - began
        self._footage.add_packet(packet, decoder, feedback)
        for moment in moments:
            self._media_time = moment.time
            if needed and self._is_due(moment.time, arrived):
                self._sample(decoder, moment, arrived)
        if packet.is_keyframe and decoder.in_order:
            self._gate.key_frame(decoder.time, decoder.time - before)
        return bool(moments)

    def _is_due(self, media_time: float, arrived: float | None) -> bool:
        """A file waits for `detect`. A live camera drops the sample, and its changes wait for the next one."""
        if not self._gate.may_be_due(media_time):
            return False
        if arrived is None:
            self._sender.wait(self._turn)
        free, due = self._sender.free(), self._gate.is_due(media_time, self._sender.feedback)
        self._counts.dropped += due and not free
        return due and free

    def _sample(self, decoder: Decoder, moment: Moment, arrived: float | None) -> None:
        began = time.thread_time()
        unchanged = self._sampled is not None and self._sampled[0] is moment.frame
        if self._sampled is None or not unchanged:
            if max(moment.frame.width, moment.frame.height) > MOST_SIDE:
                raise CameraDown(f"{self.origin.label} has frames over {MOST_SIDE} pixels a side: lower its resolution")
            self._sampled = moment.frame, decoder.picture(moment.frame)
        before = self._gate.scope.orientation if self._state else None
        regions = self._gate.regions(self._sampled[1], moment.time, self._sender.feedback, unchanged)
        if self._sender.feedback.orientation == self._gate.scope.orientation != before:
            log.info("camera %s: judging by its faces, the picture is now %s", self.name, self._gate.scope.orientation)
        self._counts.analysed += 1
        if self._state and not self._state[0]:
            log.info("camera %s is back", self.name)
        self._state = True, None
        tracking = bool(self._sender.feedback.followed)
        asked = self._is_watched() or self._sender.feedback.shown
        if regions or asked or moment.time - self._sent_media_time >= (0.3 if tracking else _HEARTBEAT):
            stamp = self._stamp(arrived)
            stamp.preview = preview(self._gate.picture) if self._is_watched() else None
            if regions:
                stamp.stages["capture"], self._busy = self._busy + time.thread_time() - began, 0.0
            self._send(framed(stamp, self._gate.picture, regions, self._sender.feedback))

    def _is_watched(self) -> bool:
        return self._settings.draw is not None or self.name in self._sender.feedback.watched

    def _idle(self, seconds: float) -> None:
        """Waits, and keeps telling the later stages how the camera is."""
        self.stopping.wait(seconds)
        self._turn()
        if self._state and time.monotonic() - self._sent >= _HEARTBEAT and self._sender.free():
            self._send(Frame(self._stamp(), []))

    def _report(self, up: bool, reason: str) -> None:
        self._state = up, reason
        self._sender.wait(self._turn)
        self._send(Frame(self._stamp(), []))

    def _stamp(self, arrived: float | None = None) -> Stamp:
        assert self._state
        now = time.time() - (0 if arrived is None else time.monotonic() - arrived)
        stamp = Stamp(
            self.name, self._connection, *self._state, now, self._media_time, self._gate.scope, replace(self._counts)
        )
        if self.origin.kind == "file" and not self._settings.realtime:
            stamp.file = printable(self.origin.label)
        return stamp

    def _send(self, frame: Frame) -> None:
        self._sent, self._sent_media_time = time.monotonic(), self._media_time
        self._footage.attach(frame.stamp, self._sender.feedback, self._gate.picture if frame.regions else None)
        self._sender.send(frame)

    def _turn(self) -> None:
        self.turned = time.monotonic()
