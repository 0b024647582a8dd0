"""The visits found in video files, as `facecase scan` lists them."""

import re
from pathlib import Path

import msgspec

from facecase.events import LeftEvent, Part, Status, timestamp
from facecase.vision.photos import VIDEO_EXTENSION

COLUMNS = ("file", "start", "end", "status", "person", "ref", "score", "hidden", "reason", "time")

_RECORDERS_EXTENSION = re.compile(r"\.(h?26[45]|avc|hevc|dav|mts|flv|mpe?g|ps|asf|wmv)\Z", re.IGNORECASE)


class RecordedVisit(msgspec.Struct, frozen=True, kw_only=True):
    """`start` and `end` are seconds into the `file`. `time` is when it began, where the recording's time is known.

    `event` is set where the visit was stored.
    """

    file: str
    start: float
    end: float
    status: Status
    person: str | None
    person_id: str | None
    ref: str | None
    groups: list[str]
    score: float
    hidden: list[Part]
    reason: str | None
    live: bool | None
    time: str | None
    event: str | None


def recorded_visit(event: LeftEvent, began: float | None, stored: bool) -> RecordedVisit:
    """From a visit's last event, in a recording that `began` at that Unix time."""
    start = round(max(0.0, event.media_time - event.duration), 3)
    same = ("status", "person", "person_id", "ref", "groups", "score", "reason", "live")
    return RecordedVisit(
        file=event.file or "",
        start=start,
        end=event.media_time,
        hidden=event.occlusion.hidden,
        time=None if began is None else timestamp(began + start),
        event=event.id if stored else None,
        **{name: getattr(event, name) for name in same},
    )


def is_recording(path: Path) -> bool:
    """Goes by the name. A recorder's folder holds indexes, logs and snapshots too."""
    return bool(VIDEO_EXTENSION.search(path.name) or _RECORDERS_EXTENSION.search(path.name))
