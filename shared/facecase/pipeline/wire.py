"""The messages between stages. See docs/architecture.md."""

import math
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta

from facecase.events import Box
from facecase.methods import Description
from facecase.pipeline import framing
from facecase.pipeline.views import FrameCounts
from facecase.settings.pipeline import CameraName
from facecase.tracking.scope import Scope
from facecase.vision.boxes import common, holds, merged
from facecase.vision.face import Face
from facecase.vision.orientation import Orientation
from facecase.vision.picture import MOST_SIDE, Picture

MOST_BYTES = 64 << 20
"""An 8K frame takes 50 MB."""

Seconds = Annotated[float, Meta(ge=0, le=1e11)]
T = TypeVar("T")


class Footage(msgspec.Struct, frozen=True):
    """A whole frame as a JPEG, or a clip as an MP4, that shows the media times from `start` to `end`."""

    start: Seconds
    end: Seconds
    data: bytes


class Stamp(msgspec.Struct):
    """A camera at one moment. It travels the whole way, and each stage adds its time and its count of bad messages.

    `connection` changes whenever the camera is opened. `preview` is a JPEG, made only on request. `failing`
    lists the stages that have lately failed at their work. `file` is set for a recording. `scene` is an earlier
    frame that `detect` asked for, and `clip` is one that has just ended.
    """

    camera: CameraName
    connection: str
    up: bool
    reason: str | None
    time: Seconds
    media_time: Seconds
    scope: Scope
    counts: FrameCounts
    stages: dict[str, float] = {}
    bad_messages: dict[str, int] = {}
    failing: list[str] = []
    file: str | None = None
    preview: bytes | None = None
    scene: Footage | None = None
    clip: Footage | None = None

    @property
    def has_pictures(self) -> bool:
        """Whether it must reach `match` even if the tracks have no news."""
        return bool(self.preview or self.scene or self.clip)

    def __post_init__(self) -> None:
        if not all(0 <= side <= MOST_SIDE for side in self.scope.size) or not 10 <= self.scope.least_face <= MOST_SIDE:
            raise ValueError("impossible frame size")


class Frame(msgspec.Struct):
    """From capture to detect: the regions worth a look, if any.

    `searched` are the boxes within them in which faces are sought. Without it, that is all of each region.
    """

    stamp: Stamp
    regions: Annotated[list[Picture], Meta(max_length=4096)]
    searched: Annotated[list[Box], Meta(max_length=4096)] | None = None

    def __post_init__(self) -> None:
        width, height = self.stamp.scope.size
        for region in self.regions:
            if any(plane.ndim != 2 or plane.dtype != np.uint8 for plane in (region.y, region.u, region.v)):
                raise ValueError("a plane is not a matrix of bytes")
            left, top, across, down = region.box
            if not region.u.shape == region.v.shape == ((down + 1) // 2, (across + 1) // 2):
                raise ValueError("a region's planes differ in size")
            if not (0 <= left < left + across <= width and 0 <= top < top + down <= height):
                raise ValueError("a region lies outside its frame")
        if not all(any(holds(region.box, box) for region in self.regions) for box in self.searched or ()):
            raise ValueError("a searched box lies outside the regions")

    def searched_regions(self) -> list[Picture]:
        if self.searched is None:
            return self.regions
        return [region.part(box) for box in self.searched for region in self.regions if holds(region.box, box)]


class Look(msgspec.Struct):
    """One of a track's few faces that are worth describing. `extract` adds the description."""

    face: Face
    quality: Annotated[float, Meta(ge=0, le=1)]
    reason: str | None
    description: Description | None = None

    def __post_init__(self) -> None:
        image, landmarks = self.face.image, self.face.landmarks
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise ValueError("a face is not a BGR picture")
        if landmarks.shape != (5, 2) or not (np.abs(landmarks) <= MOST_SIDE).all():
            raise ValueError("a face has not five landmarks")


class TrackState(msgspec.Struct):
    """One person, followed by their face, their body or both. Times are media times.

    A track is `missing` while neither face nor body is found, and may yet come back. While only the body is found,
    `landmarks` is empty and `box` is where the head should be.

    `picture` is a JPEG of someone whose face has not shown. It comes with the track's first state, and again whenever
    there is a better one. `live` is what the photo check says of the face so far. `doubted` is the last time at which
    the track may have passed to someone else: looks from before then do not say who it follows now.
    """

    id: str
    box: Box
    landmarks: Annotated[list[tuple[float, float]], Meta(max_length=5)]
    began: Seconds
    seen: Seconds
    missing: bool
    look: Look | None = None
    body: Box | None = None
    picture: bytes | None = None
    live: bool | None = None
    doubted: Seconds | None = None

    def __post_init__(self) -> None:
        if len(self.landmarks) not in (0, 5):
            raise ValueError("a face has not five landmarks")


class TrackedFrame(msgspec.Struct):
    """From detect through extract to match. It lists all of a camera's tracks, so one that is left out has ended."""

    stamp: Stamp
    tracks: Annotated[list[TrackState], Meta(max_length=4096)]


class Feedback(msgspec.Struct, frozen=True):
    """A stage's answer to each message, which passes upstream.

    `match` names the cameras whose preview is `watched`, the tracks that it is `curious` to see again, and those whose
    name is `settled`. `detect` adds boxes of the camera that asked: `wanted` at once, and `followed` whenever anything
    in them moves. `shown` boxes come with the next sample and are not searched for faces: they are for bodies and the
    photo check.
    """

    watched: list[str] = []
    curious: list[str] = []
    settled: list[str] = []
    wanted: list[Box] = []
    followed: list[Box] = []
    shown: list[Box] = []
    occupied: bool = False
    """Someone is in view, with or without a face."""
    scene: bool = False
    """Asks for the whole of the frame that this answers, as it may be the best of a visit."""
    orientation: Orientation | None = None
    """The one that the camera's faces have proved right, where its frames have another."""


def framed(stamp: Stamp, picture: Picture, regions: list[Picture], feedback: Feedback) -> Frame:
    """A sample's message: the regions to search, widened to take in what `detect` has asked to be shown."""
    if not feedback.shown:
        return Frame(stamp, regions)
    searched = [region.box for region in regions]
    boxes = merged([*searched, *feedback.shown])
    return Frame(stamp, [picture.part(box) for box in boxes if common(box, picture.box)], searched)


class _Array(msgspec.Struct, array_like=True):
    dtype: str
    shape: Annotated[list[Annotated[int, Meta(ge=1, le=MOST_SIDE)]], Meta(max_length=3)]
    data: Any


def encode(message: Frame | TrackedFrame | Feedback) -> bytearray:
    return framing.pack(message, _encoder)


def decode(data: bytes | bytearray | memoryview, kind: type[T]) -> T:
    """Raises `BadMessage` for anything but a well-formed `kind`."""
    return framing.unpack(data, kind, _unpack)


def _pack(array: np.ndarray) -> _Array:
    return _Array(array.dtype.str, list(array.shape), np.ascontiguousarray(array).data)


def _unpack(kind: type, packed: object) -> np.ndarray:
    array = msgspec.convert(packed, _Array)
    if array.dtype not in ("|u1", "<f4") or len(array.data) != math.prod(array.shape) * np.dtype(array.dtype).itemsize:
        raise ValueError("an array's type, shape and length disagree")
    return np.frombuffer(array.data, array.dtype).reshape(array.shape)


_encoder = msgspec.msgpack.Encoder(enc_hook=_pack)
