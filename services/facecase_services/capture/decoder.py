"""Turns one connection's packets into timed frames, decoding no more of them than it must."""

import copy
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream

from facecase.picture import Picture
from facecase.views import Tally

_MOST_IDLE_BYTES = 8000
_IDLE_SLACK = 32
"""Bytes. The smallest face takes several times as many to appear."""
_PADDING = (b"\xff" * 8, b"\0\0\3" * 3, b"\0" * 8)
"""What H.264 and H.265 fill packets with to keep a constant bit rate."""
_MOST_HELD_PIXELS = 150 * 1920 * 1080
"""Catching up must take well under a second."""


@dataclass(frozen=True, slots=True)
class Moment:
    """The frame that shows at `time`, in seconds since the connection began."""

    time: float
    frame: av.VideoFrame


class Clock:
    """Media time that only goes forward, whatever the timestamps do."""

    def __init__(self, step: float) -> None:
        self.time = 0.0
        self._step = step
        self._last: tuple[float | None, float | None] | None = None

    def tick(self, stamped: float | None, arrived: float | None) -> float:
        """`arrived` is None for a file. A live timestamp is believed unless it outruns the wall clock by seconds."""
        if self._last is not None:
            last_stamped, last_arrived = self._last
            waited = math.inf if arrived is None or last_arrived is None else arrived - last_arrived
            step = 0.0 if stamped is None or last_stamped is None else stamped - last_stamped
            self.time += step if 0 < step <= min(waited + 2, 3600) else self._step if waited == math.inf else waited
        self._last = stamped, arrived
        return self.time


class Decoder:
    """While a scene rests its packets are held undecoded. Another size wakes them, and a key frame discards them."""

    def __init__(self, stream: VideoStream, tally: Tally) -> None:
        self._codec = stream.codec_context
        # FFmpeg stamps MJPEG over HTTP at 25 frames a second, whatever its rate.
        self._tick = 0.0 if stream.container.format.name == "mpjpeg" else float(stream.time_base or 0)
        self._clock = Clock(1 / float(stream.guessed_rate or 25))
        self._tally = tally
        self._reformatter = VideoReformatter()
        self._held: list[av.Packet[Any]] = []
        self._sizes: deque[int] = deque(maxlen=2)
        self._frame: av.VideoFrame | None = None

    @property
    def time(self) -> float:
        return self._clock.time

    def time_of(self, packet: "av.Packet[Any]", arrived: float | None) -> float:
        """What the time will be once a packet whose frame stands alone is fed."""
        return copy.copy(self._clock).tick(self._seconds(packet.pts), arrived)

    def is_idle(self, packet: "av.Packet[Any]") -> bool:
        """Whether a packet says as much as the last two that differed: a resting scene takes a steady size."""
        if packet.is_keyframe or packet.size > _MOST_IDLE_BYTES:
            self._sizes.clear()
            return False
        data = bytes(packet)
        size = len(data) - sum(data.count(padding) * len(padding) for padding in _PADDING)
        if len(self._sizes) == 2 and all(abs(size - usual) <= _IDLE_SLACK for usual in self._sizes):
            return True
        self._sizes.append(size)
        return False

    @property
    def frames_stand_alone(self) -> bool:
        return self._codec.codec.intra_only

    def feed(self, packet: "av.Packet[Any]", arrived: float | None, may_hold: bool) -> Iterator[Moment]:
        """A held packet repeats the last frame. A stream that reorders its frames is always decoded."""
        self._tally.read += packet.size > 0
        in_order = not self._codec.has_b_frames
        if packet.is_keyframe or self.frames_stand_alone:
            self._held.clear()
        room = len(self._held) * max(self._codec.width * self._codec.height, 1 << 20) < _MOST_HELD_PIXELS
        if may_hold and in_order and room and self._frame and packet.size:
            self._held.append(packet)
            yield Moment(self._clock.tick(self._seconds(packet.pts), arrived), self._frame)
            return
        for earlier in self._held:
            self._decode(earlier)
        self._held.clear()
        for frame in self._decode(packet):
            self._frame = frame
            yield Moment(self._clock.tick(self._seconds(frame.pts), arrived), frame)

    def picture(self, frame: av.VideoFrame) -> Picture:
        """The frame's planes, upright. The usual formats are not copied."""
        turns = round(frame.rotation / 90)
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            frame = self._reformatter.reformat(frame, format="yuv420p")
        y, u, v = (
            np.rot90(np.asarray(memoryview(plane)).reshape(plane.height, -1)[:, : plane.width], turns)
            for plane in frame.planes
        )
        full_range = frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p"
        return Picture(y, u, v, full_range, frame.colorspace == Colorspace.ITU709)

    def _seconds(self, stamp: int | None) -> float | None:
        return None if stamp is None else stamp * self._tick

    def _decode(self, packet: "av.Packet[Any]") -> list[av.VideoFrame]:
        try:
            return self._codec.decode(packet)
        except av.FFmpegError:
            self._tally.damaged += 1
            return []
