"""Turns one connection's packets into timed frames, decoding no more of them than it must."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream

from facecase.pipeline.views import FrameCounts
from facecase.vision.orientation import stretch_to
from facecase.vision.picture import Picture
from facecase_services.capture.clips import ClipFormat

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
        self.time, self._last = self.time_of(stamped, arrived), (stamped, arrived)
        return self.time

    def time_of(self, stamped: float | None, arrived: float | None) -> float:
        """`arrived` is None for a file. A live timestamp is believed unless it outruns the wall clock by seconds."""
        if self._last is None:
            return self.time
        last_stamped, last_arrived = self._last
        waited = math.inf if arrived is None or last_arrived is None else arrived - last_arrived
        step = 0.0 if stamped is None or last_stamped is None else stamped - last_stamped
        return self.time + (step if 0 < step <= min(waited + 2, 3600) else self._step if waited == math.inf else waited)


class Decoder:
    """Packets are held undecoded until a frame is needed, and a key frame discards those that never were."""

    def __init__(self, stream: VideoStream, counts: FrameCounts) -> None:
        self.in_order = False
        """Whether each packet gives its own frame at once. Otherwise, as with B-frames, none is held."""
        self.clip_format = ClipFormat(stream)
        self._codec = stream.codec_context
        layout = stream.container.format.name
        self.takes_pictures = layout.endswith("_pipe") or layout.startswith("image2")
        """Whether the source is a picture, and no video."""
        # FFmpeg stamps pictures and MJPEG over HTTP at 25 frames a second, whatever their rate.
        self._tick = 0.0 if self.takes_pictures or layout == "mpjpeg" else float(stream.time_base or 0)
        self._clock = Clock(1 / float(stream.guessed_rate or 25))
        self._counts = counts
        self._pixel_shape = stream.sample_aspect_ratio
        self._frames_stand_alone = self._codec.codec.intra_only
        self._reformatter = VideoReformatter()
        self._held: list[av.Packet[Any]] = []
        self._sizes: deque[int] = deque(maxlen=2)
        self._frame: av.VideoFrame | None = None
        self._outdated = False
        self._whole_key_frames = 0
        """How many in a row needed no earlier frame. With intra refresh, only the first is such."""

    @property
    def time(self) -> float:
        return self._clock.time

    def time_of(self, packet: "av.Packet[Any]", arrived: float | None) -> float:
        """What the time will be once a packet is fed, if the stream is `in_order`."""
        return self._clock.time_of(self._seconds(packet.pts), arrived)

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

    def feed(self, packet: "av.Packet[Any]", arrived: float | None, needed: bool, resting: bool) -> Iterator[Moment]:
        """A held packet repeats the last frame. A `needed` one is held only if all since that frame were `resting`."""
        self._counts.read += packet.size > 0
        if self._frames_stand_alone or (packet.is_keyframe and self._whole_key_frames > 1):
            self._held.clear()
        self._outdated |= not resting
        room = len(self._held) * max(self._codec.width * self._codec.height, 1 << 20) < _MOST_HELD_PIXELS
        if not (needed and self._outdated) and self.in_order and room and self._frame and packet.size:
            self._held.append(packet)
            yield Moment(self._clock.tick(self._seconds(packet.pts), arrived), self._frame)
            return
        for earlier in self._held:
            self._decode(earlier)
        self._held.clear()
        for frame in self._decode(packet):
            self._frame, self._outdated = frame, False
            yield Moment(self._clock.tick(self._seconds(frame.pts), arrived), frame)

    def picture(self, frame: av.VideoFrame) -> Picture:
        """The frame's planes, stretched and turned as the stream's own flags say. The usual formats are not copied."""
        rotate = -90 * round(frame.rotation / 90) % 360
        stretch = stretch_to(float(self._pixel_shape or self._codec.sample_aspect_ratio or 1), 1, 1)
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            frame = self._reformatter.reformat(frame, format="yuv420p")
        y, u, v = (np.asarray(memoryview(plane)).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes)
        full_range = frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p"
        return Picture(y, u, v, full_range, frame.colorspace == Colorspace.ITU709).oriented(rotate, stretch)

    def _seconds(self, stamp: int | None) -> float | None:
        return None if stamp is None else stamp * self._tick

    def _decode(self, packet: "av.Packet[Any]") -> list[av.VideoFrame]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self._counts.damaged += 1
            frames = []
        self._counts.decoded += len(frames)
        self.in_order = [frame.pts for frame in frames] == [packet.pts] and not self._codec.has_b_frames
        if packet.is_keyframe and frames:
            self._whole_key_frames = self._whole_key_frames + 1 if frames[-1].pict_type == PictureType.I else 0
        return frames
