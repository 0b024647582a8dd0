"""The public events, as JSON on ZeroMQ and in the Redis stream. See docs/events.md."""

import uuid
from datetime import UTC, datetime
from typing import Literal, Self

import msgspec

Status = Literal["known", "unknown", "unclear"]
NO_FACE = "no face seen"
"""The `reason` of a visit whose face never showed."""
Part = Literal["forehead", "eyes", "nose", "mouth"]
Box = tuple[int, int, int, int]
"""x, y, width and height in pixels."""


class Occlusion(msgspec.Struct, frozen=True):
    """What could be seen of a face. `visible` holds one list a row of units, with 0 for a hidden one."""

    visible: list[list[int]]
    visible_share: float
    hidden: list[Part]


class Candidate(msgspec.Struct, frozen=True):
    person: str
    person_id: str
    score: float


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    """Who a face is. `person` is None unless `status` is known; `reason` says why it is unclear.

    `ref` and `groups` are the named person's. `live` is false for a photo or a screen, and None where not judged.
    `learned` says that the name rests on the person's recent visits as well as on their cases.
    """

    status: Status
    person: str | None = None
    person_id: str | None = None
    ref: str | None = None
    groups: list[str] = []
    score: float = 0.0
    candidates: list[Candidate] = []
    method: str
    occlusion: Occlusion
    reason: str | None = None
    live: bool | None = None
    learned: bool = False

    def unnamed(self) -> Self:
        """The same, but `unknown` and without anything of the named person."""
        return msgspec.structs.replace(
            self, status="unknown", person=None, person_id=None, ref=None, groups=[], learned=False
        )


class Identification(Decision, frozen=True, kw_only=True):
    """A face in a photo, and who it is. `box` and `landmarks` are in the pixels of the upright photo."""

    box: Box
    landmarks: list[tuple[float, float]]


class TrackEvent(Decision, frozen=True, kw_only=True, tag_field="type"):
    """The fields that `identity` and `left` share. `time`, `media_time` and `box` are those of the deciding frame.

    `body` is the person's box, `zones` are those that the visit has entered, and `file` is set for a recording.
    """

    v: int = 1
    id: str
    seq: int
    time: str
    media_time: float
    camera: str
    track: str
    box: Box
    body: Box | None = None
    zones: list[str] = []
    file: str | None = None


class IdentityEvent(TrackEvent, frozen=True, kw_only=True, tag="identity"):
    """A track is decided, or its decision or hidden parts changed for good."""


class LeftEvent(TrackEvent, frozen=True, kw_only=True, tag="left"):
    """A track ended, `duration` seconds after it began."""

    duration: float


class CameraEvent(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", tag="camera"):
    """A camera came up or went down."""

    v: int = 1
    id: str
    seq: int
    time: str
    camera: str
    up: bool
    reason: str | None = None
    file: str | None = None


class VisitAlert(TrackEvent, frozen=True, kw_only=True, tag="alert"):
    """A rule fired for a visit. It has the fields of `event`, which caused it, and is `late` after an outage."""

    rule: str
    event: str
    late: bool = False
    duration: float | None = None


class CameraAlert(CameraEvent, frozen=True, kw_only=True, tag="alert"):
    """A rule fired for a camera that stays down."""

    rule: str
    event: str
    late: bool = False


Alert = VisitAlert | CameraAlert
Event = IdentityEvent | LeftEvent | CameraEvent | Alert

_decoder = msgspec.json.Decoder(IdentityEvent | LeftEvent | CameraEvent | VisitAlert)
_camera_alerts = msgspec.json.Decoder(CameraAlert)


def encode(event: Event) -> bytes:
    return msgspec.json.encode(event)


def decode(text: bytes) -> Event:
    """Raises `msgspec.DecodeError` for anything but an event. Unknown fields are ignored."""
    try:
        return _decoder.decode(text)
    except msgspec.ValidationError:  # the two kinds of alert share one `type`
        return _camera_alerts.decode(text)


def kind(event: Event) -> str:
    """The event's `type` field."""
    return str(event.__struct_config__.tag)


def topic(event: Event) -> bytes:
    return f"{kind(event)}/{event.camera}/".encode()


def new_id() -> str:
    """An opaque id for an event, track, person or case."""
    return uuid.uuid4().hex


def timestamp(seconds: float) -> str:
    """Unix time as events spell it: 2027-01-02T09:30:12.480Z."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
