"""Visits: one record a track, with its best face for a while, indexed by who it was, where and when."""

import heapq
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop
from facecase.cases.records import Person
from facecase.events import Status, TrackEvent, new_id
from facecase.names import printable
from facecase.store import keys
from facecase.store.store import Pipe, Store
from facecase.visits.replay import stored_events

Verdict = Literal["confirm", "not", "stranger", "discard", "undo"]

_SHARDS = 64

_LEAVE_GROUP = """
redis.call('ZREM', KEYS[1], ARGV[1])
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('ZREM', KEYS[2], ARGV[2]) end
"""


class VisitRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """`event` is the id of the track's latest event, and `began` the Unix milliseconds of its first.

    `status` and `person_id` are that event's, until a review's `verdict` overrules them. `cases` were made from this
    visit. `group` is set while it waits in the review queue.
    """

    track: str
    event: str
    began: int
    camera: str
    status: Status
    person_id: str | None = None
    group: str | None = None
    verdict: Verdict | None = None
    review: str | None = None
    cases: tuple[str, ...] = ()

    @property
    def cursor(self) -> str:
        """Its member in the timelines, which sorts by time."""
        return f"{self.began:014d}:{self.track}"

    @property
    def timelines(self) -> set[str]:
        subjects = filter(None, (self.status, self.person_id))
        return {keys.timeline(subject, camera) for subject in subjects for camera in (None, self.camera)}


class KeptLook(msgspec.Struct, frozen=True):
    """A visit's best face, its description under `method_key`, and the case that it matched best.

    `agreement` is `Index.agreement` with that case, with None for hidden units, and `extent` is `Method.extent`.
    """

    crop: Crop
    description: bytes
    method_key: str
    case: str | None
    agreement: list[list[float | None]] | None = None
    extent: tuple[float, float, float, float] | None = None

    @property
    def shows_face(self) -> bool:
        """If not, the picture is of the whole person, and there is no description."""
        return self.crop.width > 0


@dataclass(frozen=True)
class StoredVisit:
    """A visit with its latest event. `person` is who it is taken for now, after any review, rename or merge."""

    record: VisitRecord
    event: TrackEvent
    person: Person | None
    has_crop: bool


def save_visit(pipe: Pipe, old: VisitRecord | None, new: VisitRecord) -> None:
    """Queues the writes that replace `old`, which the transaction must watch, and keep the indexes right."""
    before = old.timelines if old else set()
    pipe.set(keys.visit(new.track), msgspec.json.encode(new))
    for timeline in before - new.timelines:
        pipe.zrem(timeline, new.cursor)
    for timeline in new.timelines - before:
        pipe.zadd(timeline, {new.cursor: 0})
    if old and old.group != new.group:
        _dequeue(pipe, old, for_good=not new.group)
    if new.group and not (old and old.group == new.group):
        pipe.zadd(keys.group(new.group), {new.track: new.began})
        pipe.zadd(keys.QUEUE, {new.group: new.began}, gt=True)
        pipe.zadd(keys.WAITING, {new.track: new.began})
        if not (old and old.group):
            pipe.sadd(keys.UNGROUPED, new.track)


def drop_visit(pipe: Pipe, old: VisitRecord) -> None:
    pipe.delete(keys.visit(old.track))
    for timeline in old.timelines:
        pipe.zrem(timeline, old.cursor)
    _dequeue(pipe, old, for_good=True)
    drop_look(pipe, old.track)


def save_look(pipe: Pipe, track: str, look: KeptLook, sketch: bytes, hours: float) -> None:
    """Queues the writes that keep a visit's face, with the sketch by which `VisitIndex` finds it."""
    pipe.set(keys.kept_look(track), msgspec.msgpack.encode(look), px=max(1, round(hours * 3_600_000)))
    pipe.zadd(keys.KEPT, {track: time.time()})
    pipe.hset(_changed_shard(pipe, track), track, f"{look.method_key}\0".encode() + sketch)


def drop_look(pipe: Pipe, track: str) -> None:
    pipe.delete(keys.kept_look(track))
    pipe.zrem(keys.KEPT, track)
    pipe.hdel(_changed_shard(pipe, track), track)


def _changed_shard(pipe: Pipe, track: str) -> str:
    """The key of the hash for a track's sketch. Its version changes, so that every mirror loads it again."""
    shard = str(zlib.crc32(track.encode()) % _SHARDS)
    pipe.hset(keys.SKETCH_VERSIONS, shard, new_id())
    return keys.sketches(shard)


def bar_tracks(pipe: Pipe, tracks: list[str]) -> None:
    """Queues the writes after which nothing more is stored of these tracks, and the next scrub erases them."""
    for key in (keys.ERASED_TRACKS, keys.ERASING) if tracks else ():
        pipe.zadd(key, dict.fromkeys(tracks, time.time()))


def _dequeue(pipe: Pipe, old: VisitRecord, *, for_good: bool) -> None:
    if old.group:
        pipe.eval(_LEAVE_GROUP, 2, keys.group(old.group), keys.QUEUE, old.track, old.group)
        pipe.zrem(keys.WAITING, old.track)
        if for_good:
            pipe.srem(keys.UNGROUPED, old.track)


def visit_records(base: Store, tracks: Iterable[str]) -> list[VisitRecord]:
    """Those of these tracks' records that exist, in order."""
    names = [keys.visit(printable(track)) for track in tracks]
    return list(filter(None, (base.parse(raw, VisitRecord) for raw in base.ask("MGET", *names)))) if names else []


def kept_look(base: Store, track: str) -> KeptLook | None:
    """A visit's best face, while it is kept."""
    return base.parse(base.ask("GET", keys.kept_look(printable(track))), KeptLook, msgspec.msgpack.decode)


def kept_looks(base: Store, tracks: Iterable[str]) -> dict[str, KeptLook]:
    """As `kept_look`, for many tracks. Those without one are left out."""
    tracks = list(tracks)
    stored = base.ask("MGET", *(keys.kept_look(printable(track)) for track in tracks)) if tracks else []
    looks = (base.parse(raw, KeptLook, msgspec.msgpack.decode) for raw in stored)
    return {track: look for track, look in zip(tracks, looks, strict=True) if look}


def count_visits(base: Store, person: Person) -> int:
    return sum(base.ask_all(("ZCARD", keys.timeline(person_id)) for person_id in person.ids))


def stored_visits(base: CaseBase, tracks: Iterable[str]) -> list[StoredVisit]:
    """Those of these tracks' visits that exist, in order."""
    records = visit_records(base, tracks)
    events = stored_events(base, (record.event for record in records))
    people = base.persons(record.person_id for record in records if record.person_id)
    kept = base.ask_all(("EXISTS", keys.kept_look(record.track)) for record in records)
    return [
        StoredVisit(record, event, people.get(record.person_id or ""), bool(has_crop))
        for record, has_crop in zip(records, kept, strict=True)
        if isinstance(event := events.get(record.event), TrackEvent)
    ]


def find_visit(base: CaseBase, event_or_track: str) -> StoredVisit | None:
    """The visit of a track, or of any of its events' ids."""
    event = stored_events(base, [event_or_track]).get(event_or_track)
    return next(iter(stored_visits(base, [event.track if isinstance(event, TrackEvent) else event_or_track])), None)


def visits(
    base: CaseBase,
    *,
    person_id: str | None = None,
    camera: str | None = None,
    status: Status | None = None,
    since: float | None = None,
    until: float | None = None,
    before: str | None = None,
    limit: int = 50,
) -> list[StoredVisit]:
    """Visits that began from `since` to `until` (Unix times), newest first, in a time that depends only on `limit`.

    For the next page, pass the last visit's `record.cursor` as `before`.
    """
    cursors = timeline_cursors(base, person_id, camera, status, (since, until), before, limit, oldest_first=False)
    return stored_visits(base, (cursor.partition(":")[2] for cursor in cursors))


def timeline_cursors(
    base: CaseBase,
    person_id: str | None,
    camera: str | None,
    status: Status | None,
    span: tuple[float | None, float | None],
    cursor: str | None,
    limit: int,
    oldest_first: bool,
) -> list[str]:
    """The cursors of the next visits after `cursor`, among those that began within `span`."""
    subjects: tuple[str, ...] = (status,) if status else get_args(Status)
    if person_id:
        person = base.person(person_id)
        subjects = person.ids if person and "known" in subjects else ()
    since, until = span
    oldest, newest = _bound(since or 0), "~" if until is None else _bound(until + 0.001)
    if oldest_first:
        command, ends = "ZRANGEBYLEX", (max(printable(cursor or ""), oldest), newest)
    else:
        command, ends = "ZREVRANGEBYLEX", (min(printable(cursor or "~"), newest), oldest)
    timelines = (keys.timeline(subject, printable(camera or "")) for subject in subjects)
    pages = base.ask_all((command, key, f"({ends[0]}", f"({ends[1]}", "LIMIT", 0, limit) for key in timelines)
    return [found.decode() for found in list(heapq.merge(*pages, reverse=not oldest_first))[:limit]]


def _bound(moment: float) -> str:
    return f"{round(min(max(0, moment), 1e10) * 1000):014d}"


def cameras(base: Store) -> list[str]:
    """Every camera that has stored an event, on any host."""
    return sorted(base.texts("SMEMBERS", keys.CAMERAS))
