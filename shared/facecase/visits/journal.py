"""Stores events and their visits."""

import functools
from dataclasses import dataclass

import msgspec
import numpy as np

from facecase import events, methods
from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop
from facecase.cases.decision import MARGIN
from facecase.cases.records import seconds
from facecase.events import Event, LeftEvent, TrackEvent, VisitAlert
from facecase.methods import Description, Method, scores
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Pipe
from facecase.vision.face import Face
from facecase.visits.records import (
    KeptLook,
    VisitRecord,
    bar_tracks,
    drop_visit,
    kept_look,
    save_look,
    save_visit,
    visit_records,
)
from facecase.visits.replay import without

_APPEND = "redis.call('SET', KEYS[2], redis.call('XADD', KEYS[1], '*', 'json', ARGV[1]))"

_PLAIN_WIDTH = 40.0
"""Pixels. In a crowd most smaller faces are moments of somebody far behind, whom no operator could name."""

_STRANGERS_WIDTH = 33.0
"""Pixels. A face that was seen well enough to raise an alarm should be there to review."""

_STAY = 3.0
"""Seconds. A smaller face that stays this long is a real visit, seen by a distant camera."""


@dataclass(frozen=True)
class BestLook:
    """A track's best face so far, the case that it matched best, and `Recogniser.agreement` with that case."""

    face: Face
    description: Description
    method_key: str
    case: str | None
    agreement: np.ndarray | None = None


class Journal:
    def __init__(self, base: CaseBase, settings: Settings) -> None:
        self._base = base
        self._settings = settings

    def append(self, event: Event, visit: BestLook | bytes | None = None) -> None:
        """Stores an event once, however often it is given. Nothing more is stored of a forgotten person's track.

        `visit` is the track's best face, or a JPEG of the whole person where no face was seen.
        """
        stored = keys.event(event.id)

        def work(pipe: Pipe) -> None:
            if self._base.ask("EXISTS", stored):
                return
            if kept := self._record(pipe, event, visit) if isinstance(event, TrackEvent) else event:
                pipe.setnx(keys.FORMAT, keys.FORMAT_VERSION)
                pipe.sadd(keys.CAMERAS, event.camera)
                pipe.eval(_APPEND, 2, keys.EVENTS, stored, events.encode(kept))  # type: ignore[arg-type]

        track = [keys.visit(event.track)] if isinstance(event, TrackEvent) else []
        self._base.transact(work, stored, keys.GONE, keys.ERASED_TRACKS, *track)

    def _record(self, pipe: Pipe, event: TrackEvent, visit: BestLook | bytes | None) -> TrackEvent | None:
        """Updates the event's visit, and returns what may be stored of the event."""
        old = next(iter(visit_records(self._base, [event.track])), None)
        subjects = {person_id for person_id in (event.person_id, old and old.person_id) if person_id}
        forgotten = self._base.forgotten(subjects | {candidate.person_id for candidate in event.candidates})
        erased, has_crop, people = self._base.ask_all(
            [
                ("ZSCORE", keys.ERASED_TRACKS, event.track),
                ("EXISTS", keys.kept_look(event.track)),
                ("HLEN", keys.PEOPLE),
            ]
        )
        if erased or (subjects & forgotten) - self._base.withdrawn(forgotten):
            bar_tracks(pipe, [event.track])
            if old:
                drop_visit(pipe, old)
            return None
        event = without(event, forgotten)
        if isinstance(event, VisitAlert):  # it repeats an earlier event, and changes nothing about the visit
            return event
        look = None
        if visit and (hours := self._settings.retention.crop_hours):
            has_crop = True
            look = self._kept_look(visit)
            save_look(pipe, event.track, look, self._sketch(look), hours)
        new = old or VisitRecord(event.track, event.id, round(seconds(event.time) * 1000), event.camera, event.status)
        new = msgspec.structs.replace(new, event=event.id)
        if not new.verdict:
            waits = has_crop and self._doubtful(event, people) and self._can_be_judged(event, look)
            group = (new.group or event.track) if waits else None
            if group and look:
                pipe.sadd(keys.UNGROUPED, event.track)
            new = msgspec.structs.replace(new, status=event.status, person_id=event.person_id, group=group)
        save_visit(pipe, old, new)
        return event

    def _kept_look(self, visit: BestLook | bytes) -> KeptLook:
        if isinstance(visit, bytes):
            return KeptLook(Crop(visit, [(0, 0)] * 5, width=0, confidence=0), b"", self._method.key, None)
        agreement = None
        if visit.agreement is not None:
            agreement = [[None if np.isnan(unit) else unit for unit in row] for row in visit.agreement.tolist()]
        crop = Crop.of(visit.face)
        return KeptLook(crop, visit.description.data, visit.method_key, visit.case, agreement, self._method.extent)

    def _sketch(self, look: KeptLook) -> bytes:
        if look.method_key != self._method.key or not self._method.sketch or not look.description:
            return b""
        return self._method.sketch(Description(look.description)).tobytes()

    def _can_be_judged(self, event: TrackEvent, look: KeptLook | None) -> bool:
        """Whether the visit is worth an operator's time: a face that is large enough, or that stayed a while."""
        if not (look := look or kept_look(self._base, event.track)):
            return False
        stayed = isinstance(event, LeftEvent) and event.duration >= _STAY
        least = _STRANGERS_WIDTH if event.status == "unknown" else _PLAIN_WIDTH
        return look.crop.width >= (self._method.least_width if stayed else least)

    def _doubtful(self, event: TrackEvent, people: int) -> bool:
        if event.status != "known":
            return True
        return event.score < scores.score(scores.needed_strength(self._settings, self._method, people) + MARGIN)

    @functools.cached_property
    def _method(self) -> Method:
        return methods.load(self._settings)
