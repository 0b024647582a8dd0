"""Harder clips, made from the test data's videos and photos, and kept in a work folder."""

import argparse
import itertools
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from facecase.synthetic import filming
from facecase_services.demo.clip import write_clip

Frames = Iterator[np.ndarray]

SECONDS = 28
FOUR_MBIT = {"b": "4M", "maxrate": "4M", "minrate": "4M", "bufsize": "4M", "sc_threshold": "0"}
"""Without the last, the encoder takes noise for a change of scene, and adds key frames that no camera would."""


def work_option(options: argparse.ArgumentParser) -> argparse.ArgumentParser:
    default = Path(tempfile.gettempdir()) / "facecase-clips"
    options.add_argument("--work", type=Path, default=default, help="where the generated clips are kept")
    return options


class Footage:
    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work
        work.mkdir(parents=True, exist_ok=True)

    def clip(self, name: str) -> Path:
        doorway, room = self._data / "video/doorway.mp4", self._data / "video/room.mp4"
        recipes: dict[str, Callable[[Path], Path]] = {
            "doorway, noise": lambda path: write_clip(path, noisy(_decoded(doorway, math.inf)), 25, **FOUR_MBIT),
            "room, noise": lambda path: write_clip(path, noisy(_decoded(room, math.inf)), 10, **FOUR_MBIT),
            "doorway, noise, 45 s": lambda path: write_clip(path, noisy(_decoded(doorway, 45)), 25, **FOUR_MBIT),
            "crowd, five times": lambda path: _repeated(self._data / "door/crowd.mp4", path, 5),
            "busy": lambda path: write_clip(path, self._crowd(6, 290), 25),
            "thirty faces": lambda path: write_clip(path, self._crowd(30, 200), 25),
            "small": lambda path: write_clip(path, self._passers_by(), 6),
            "flicker": lambda path: write_clip(path, _flickering(_decoded(doorway)), 25),
            "leaves": lambda path: write_clip(path, _leafy(_decoded(doorway)), 25),
            "clock": lambda path: write_clip(path, _clocked(_decoded(doorway)), 25),
            "H.265": lambda path: write_clip(path, _decoded(doorway), 25, "hevc"),
            "4K": lambda path: write_clip(path, (cv2.resize(each, (3840, 2160)) for each in _decoded(doorway, 14)), 25),
            "doorway, live": lambda path: write_clip(path, _decoded(doorway), 25),
            "doorway, live, noise": lambda path: write_clip(path, noisy(_decoded(doorway)), 25, **FOUR_MBIT),
            "still": lambda path: write_clip(path, _still(doorway), 25),
            "still, noise": lambda path: write_clip(path, noisy(_still(doorway)), 25, **FOUR_MBIT),
        }
        if name not in recipes:
            return self._data / "video" / f"{name}.mp4"
        path = self._work / f"{name.replace(',', '').replace(' ', '-')}.mkv"
        if not path.exists():
            recipes[name](self._work / "draft.mkv").replace(path)
        return path

    def _passers_by(self) -> Frames:
        """A tiny frame, which is cheap to play at many times its pace, with a visit every six seconds."""
        photos = sorted((self._data / "faces/probes/bare").glob("*/*.jpg"))[:40]
        appearances = [
            filming.Appearance(cv2.resize(cv2.imread(str(photo)), (140, 140)), 6 * turn, 6 * turn + 1, (160, 90))
            for turn, photo in enumerate(photos)
        ]
        return filming.frames(filming.backdrop(320, 180), appearances, 240, 6)

    def _crowd(self, faces: int, side: int) -> Frames:
        """Always `faces` people in view, each staying four seconds."""
        photos = iter(sorted((self._data / "faces/probes/bare").glob("*/*.jpg")))
        columns = math.ceil(math.sqrt(faces * 2))
        rows = math.ceil(faces / columns)
        appearances = []
        for place in range(faces):
            x, y = (place % columns + 0.5) * 1920 / columns, (place // columns + 0.5) * 1080 / rows
            for start in np.arange(-4 * place / faces, 16, 4):
                image = cv2.resize(cv2.imread(str(next(photos)))[25:-25, 25:-25], (side, side))
                appearances.append(filming.Appearance(image, start, start + 4, (round(x), round(y)), side / 12))
        return filming.frames(filming.backdrop(1920, 1080), appearances, 16, 25)


def _repeated(clip: Path, path: Path, times: int) -> Path:
    """The clip's own packets several times over, so that decoding them costs what it did."""
    with av.open(clip) as source, av.open(path, "w") as target:
        video = source.streams.video[0]
        copy = target.add_stream_from_template(video)
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(video):
                if packet.size:
                    packet.pts, packet.dts = packet.pts + turn * video.duration, packet.dts + turn * video.duration
                    packet.stream = copy
                    target.mux(packet)
    return path


def _decoded(path: Path, seconds: float = SECONDS) -> Frames:
    with av.open(path) as file:
        for frame in itertools.takewhile(lambda frame: frame.time < seconds, file.decode(video=0)):
            yield frame.to_ndarray(format="bgr24")


def _still(path: Path) -> Frames:
    return itertools.repeat(next(_decoded(path)), 4 * 25)


def noisy(frames: Frames) -> Frames:
    """Sensor noise with a deviation of five grey levels."""
    chance = np.random.default_rng(0)
    noise = chance.normal(0, 5, (1400, 2200, 1)).astype(np.int8).repeat(3, axis=2)
    for frame in frames:
        top, left = chance.integers(0, 250, 2)
        yield cv2.add(frame, noise[top : top + frame.shape[0], left : left + frame.shape[1]], dtype=cv2.CV_8U)


def _flickering(frames: Frames) -> Frames:
    for number, frame in enumerate(frames):
        yield cv2.convertScaleAbs(frame, alpha=1 + 0.07 * math.sin(number * 2.1))


def _leafy(frames: Frames) -> Frames:
    """A ninth of the frame, at the top right, never rests."""
    blots = cv2.resize(np.random.default_rng(0).random((40, 70)), (700, 400), interpolation=cv2.INTER_CUBIC)
    leaves = (blots.clip(0, 1)[..., None] * (60, 190, 80)).astype(np.uint8)
    for number, frame in enumerate(frames):
        left, top = round(25 + 20 * math.sin(number / 9)), round(20 + 8 * math.sin(number / 5))
        frame[:360, -640:] = leaves[top : top + 360, left : left + 640]
        yield frame


def _clocked(frames: Frames) -> Frames:
    for number, frame in enumerate(frames):
        text = f"2027-01-02 09:30:{number // 25:02}"
        yield cv2.putText(frame, text, (40, 70), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255, 255, 255), 3)
