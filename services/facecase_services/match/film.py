"""Writes what `run --draw` shows: a camera's sampled frames, with names and hidden units."""

import itertools
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from facecase.errors import Unavailable
from facecase.pipeline.views import View
from facecase.vision.draw import annotate

_TICK = Fraction(1, 1000)


class Film:
    """A fragmented MP4, which stays playable if the process is killed. It never replaces an earlier file."""

    def __init__(self, target: Path, camera: str) -> None:
        first = target if target.suffix.lower() == ".mp4" else target / f"{camera}.mp4"
        later = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
        self.path = next(path for path in itertools.chain([first], later) if not path.exists())
        self._file = av.open(self.path, "w", "mp4", {"movflags": "frag_keyframe+empty_moov"})
        self._stream = self._file.add_stream("libx264", 6, {"preset": "veryfast", "tune": "zerolatency", "g": "30"})
        self._stream.codec_context.time_base = _TICK
        self._media_time = 0.0
        self._pts = -1

    def add(self, view: View, jpeg: bytes, media_time: float) -> None:
        image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        assert image is not None
        scale = image.shape[1] / view.size[0]
        for track in view.tracks:
            x, y, width, height = (round(number * scale) for number in track.box)
            annotate(image, (x, y, width, height), np.array(track.landmarks) * scale, track.decision, view.extent)
        if self._pts < 0:
            codec = self._stream.codec_context
            codec.height, codec.width = (side + side % 2 for side in image.shape[:2])
        self._pts += max(1, round((media_time - self._media_time) / _TICK))  # it starts again when a camera reconnects
        self._media_time = media_time
        frame = av.VideoFrame.from_ndarray(np.asarray(image, np.uint8), "bgr24")
        frame.pts, frame.time_base = self._pts, _TICK
        self._write(frame)

    def close(self) -> None:
        self._write(None)
        self._file.close()

    def _write(self, frame: av.VideoFrame | None) -> None:
        try:
            self._file.mux(self._stream.encode(frame))
        except av.FFmpegError as error:
            raise Unavailable(f"cannot write {self.path}: {error.strerror}") from None
