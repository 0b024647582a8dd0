"""Cuts MP4 clips from a camera's own packets, without encoding."""

import contextlib
import io
import itertools
from typing import Any

import av
from av.video.stream import VideoStream

from facecase.pipeline.wire import Footage

BEFORE, AFTER = 2.0, 1.0
"""Seconds before someone's track begins, and after it has ended. A clip starts at the key frame before that."""

_LONGEST = 60.0
_MOST_BYTES = 30 << 20
_CODECS = ("h264", "hevc")


class ClipFormat:
    """What is needed of a stream to write its packets, copied while its connection is open."""

    def __init__(self, stream: VideoStream) -> None:
        self.is_playable = stream.codec_context.name in _CODECS
        if self.is_playable:
            self._holder = av.open(io.BytesIO(), "w", "mp4")
            self._template = self._holder.add_stream_from_template(stream)
            self._time_base = stream.time_base

    def write(self, packets: list[tuple[float, "av.Packet[Any]"]]) -> bytes:
        """The packets come with their media times, which stand in where the camera's own timestamps jump."""
        content, tick, position = io.BytesIO(), float(self._time_base or 1), 0
        with av.open(content, "w", "mp4") as file:
            stream = file.add_stream_from_template(self._template)
            if stream.codec_context.name == "hevc":
                stream.codec_context.codec_tag = "hvc1"  # Safari plays no other
            for (before, earlier), (time, original) in itertools.pairwise([packets[0], *packets]):
                step = 0 if original.dts is None or earlier.dts is None else original.dts - earlier.dts
                position += step if 0 < step * tick < 2 else max(1, round((time - before) / tick))
                packet = av.Packet(bytes(original))
                reordered = 0 if original.pts is None or original.dts is None else max(0, original.pts - original.dts)
                packet.dts, packet.pts, packet.time_base = position, position + reordered, self._time_base
                packet.stream, packet.is_keyframe = stream, original.is_keyframe
                file.mux(packet)
        return content.getvalue()


class ClipCutter:
    """One connection's. A clip runs for as long as anyone is in view, and is cut at a key frame after a minute."""

    def __init__(self) -> None:
        self._packets: list[tuple[float, av.Packet[Any]]] = []
        self._bytes = 0
        self._format: ClipFormat | None = None
        self._occupied: float | None = None
        self._finished: Footage | None = None

    def add(self, packet: "av.Packet[Any]", time: float, clip_format: ClipFormat, occupied: bool) -> None:
        """`occupied` says that someone is in view."""
        if not packet.size or not clip_format.is_playable:
            return
        long = self._packets and (time - self._packets[0][0] > _LONGEST or self._bytes > _MOST_BYTES)
        if long and (packet.is_keyframe or self._bytes > 1.5 * _MOST_BYTES):
            self.end()
            self._keep_from(len(self._packets))
        elif self._occupied is not None and time - self._occupied > AFTER:
            self.end()
        if self._packets or packet.is_keyframe:
            self._packets.append((time, packet))
            self._bytes, self._format = self._bytes + packet.size, clip_format
        if occupied:
            self._occupied = time
        elif self._occupied is None and packet.is_keyframe:
            early = (at for at, (then, old) in enumerate(self._packets) if old.is_keyframe and time - then >= BEFORE)
            self._keep_from(max(early, default=0))

    def end(self) -> None:
        """Finishes the clip that is running, if one is."""
        if self._occupied is not None and self._packets and self._format:
            with contextlib.suppress(av.FFmpegError):  # a damaged stream costs the clip, and not the camera
                self._finished = Footage(self._packets[0][0], self._packets[-1][0], self._format.write(self._packets))
        self._occupied = None

    def take(self) -> Footage | None:
        """The clip that has been finished since the last call."""
        finished, self._finished = self._finished, None
        return finished

    def _keep_from(self, place: int) -> None:
        del self._packets[:place]
        self._bytes = sum(packet.size for _, packet in self._packets)
