"""What `match` shows of each camera as it goes, for the page and the metrics. Nothing here is stored."""

import msgspec

from facecase.events import Box, Decision
from facecase.vision.orientation import Orientation


class TrackView(msgspec.Struct, frozen=True):
    """Someone in view. `landmarks` are in source pixels, and empty while the face does not show. `decision` is None
    until the visit is decided."""

    track: str
    box: Box
    landmarks: list[tuple[float, float]]
    decision: Decision | None
    body: Box | None = None


class FrameCounts(msgspec.Struct):
    """A camera's frames since its capture started."""

    read: int = 0
    analysed: int = 0
    dropped: int = 0
    damaged: int = 0
    decoded: int = 0


class View(msgspec.Struct, frozen=True):
    """One camera now: sent whenever there is news or a picture, and at least about once a second, up or down.

    `time` is Unix time, and `extent` the method's. `stages` holds the seconds that each stage spent on this frame, and
    `delay` those from its arrival until it was matched; both are empty where nothing was analysed. `bad_messages`
    counts what each stage has skipped since it started. `picture` is a JPEG of the whole frame, perhaps shrunk, made
    only while someone watches. `failing` lists the stages that have lately failed at their work.
    """

    camera: str
    up: bool
    reason: str | None
    time: float
    size: tuple[int, int]
    tracks: list[TrackView]
    extent: tuple[float, float, float, float]
    counts: FrameCounts
    stages: dict[str, float]
    delay: float | None
    bad_messages: dict[str, int]
    picture: bytes | None = None
    orientation: Orientation = Orientation()
    failing: list[str] = []


def view_topic(camera: str = "") -> bytes:
    """The topic of one camera's views without pictures, or the prefix of all."""
    return f"view/{camera}/".encode() if camera else b"view/"


def picture_topic(camera: str) -> bytes:
    """The topic of a camera's views with pictures. Pictures are made only while it has a subscriber."""
    return f"picture/{camera}/".encode()
