"""Two loops over stock OpenCV YuNet + SFace that facecase's CPU for video is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.stock import Stock
from facecase.vision.boxes import grown, overlap

_LONGEST_SIDE = 960
_MOST_EMBEDDINGS = 6
_FORGET_AFTER = 1.0


@dataclass
class _Followed:
    box: tuple[int, int, int, int]
    seen: float
    embeddings: int = 0


def decode_only(clip: Path) -> None:
    for _ in _samples(clip, 1):
        pass


def frigate_shaped(clip: Path, stock: Stock) -> None:
    """Five samples a second. Faces are sought only while something moves, and a track is embedded at most six times.

    It has the shape of Frigate's face recognition and none of its code. It finds no bodies and checks no photos.
    """
    background, tracks = None, []
    for frame in _samples(clip, 5):
        luma = np.frombuffer(frame.planes[0], np.uint8).reshape(frame.height, -1)[:, : frame.width]
        small = cv2.blur(cv2.resize(luma, (100 * frame.width // frame.height, 100)), (3, 3))
        background = small.astype(np.float32) if background is None else background
        moves = cv2.countNonZero((cv2.absdiff(small, background.astype(np.uint8)) > 25).view(np.uint8)) >= 10
        cv2.accumulateWeighted(small, background, 0.2)
        if not moves:
            continue
        image = _image(frame)
        earlier, tracks = tracks, []
        for row in stock.detect(image):
            box = grown(row[:4].tolist(), 0)
            track = max(earlier, key=lambda each: overlap(each.box, box), default=None)
            if track and overlap(track.box, box) > 0.2:
                earlier.remove(track)
                track.box, track.seen = box, frame.time
            else:
                track = _Followed(box, frame.time)
            tracks.append(track)
            if track.embeddings < _MOST_EMBEDDINGS:
                track.embeddings += 1
                stock.embed(image, row)
        tracks += [track for track in earlier if frame.time - track.seen < _FORGET_AFTER]


def every_face(clip: Path, stock: Stock) -> None:
    """Ten samples a second, each searched, and every face embedded."""
    for frame in _samples(clip, 10):
        for row in stock.detect(image := _image(frame)):
            stock.embed(image, row)


def _samples(clip: Path, rate: int) -> Iterator[av.VideoFrame]:
    due = 0.0
    with av.open(clip) as file:
        file.streams.video[0].codec_context.thread_count = 1
        for frame in file.decode(video=0):
            if frame.time >= due - 1e-3:
                due += 1 / rate
                yield frame


def _image(frame: av.VideoFrame) -> np.ndarray:
    scale = min(1, _LONGEST_SIDE / frame.width)
    return frame.to_ndarray(format="bgr24", width=round(frame.width * scale), height=round(frame.height * scale))
