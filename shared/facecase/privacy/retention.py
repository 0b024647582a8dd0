"""Removes what has been kept long enough, or is more than may be kept."""

import contextlib
import logging

from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Case
from facecase.errors import Refused
from facecase.events import TrackEvent
from facecase.privacy.forgetting import forget
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Entry, Pipe, entry_time
from facecase.visits.records import drop_look, drop_visit, save_visit, visit_records
from facecase.visits.replay import parse_event

DAY = 86_400
_BATCH = 500
_UNUSED_DAYS = 30
_BY = "retention"

log = logging.getLogger(__name__)


def expire(base: CaseBase, settings: Settings, now: float) -> None:
    """Applies `[retention]` and people's expiry dates, as of the Unix time `now`."""
    limits = settings.retention
    oldest_event = now - limits.event_days * DAY
    while tracks := _due(base, keys.KEPT, now - limits.crop_hours * 3600, limits.max_crops):
        _drop_crops(base, tracks)
    while entries := _due_events(base, oldest_event, limits.max_events):
        _drop_events(base, entries)
    while vetoes := _due(base, keys.VETOES, now - limits.stranger_days * DAY):
        _drop_vetoes(base, vetoes)
    _trim(base, keys.RESULTS, oldest_event, limits.max_events)
    _trim(base, keys.CHANGES, now - limits.audit_days * DAY, limits.max_audit)
    base.ask("ZREMRANGEBYSCORE", keys.ERASED_TRACKS, "-inf", min(oldest_event, now - DAY))
    for person_id in _due(base, keys.EXPIRING, now):
        with contextlib.suppress(Refused):  # another host was first
            for copy in forget(base, settings, person_id, _BY):
                log.warning("person %s expired, but is still in %s", person_id, copy)


def retire_descriptions(base: CaseBase, method_key: str, now: float) -> None:
    """Notes that a pipeline uses `method_key` today, and drops the descriptions that none has used for long."""
    today = int(now // DAY)
    cached = base.texts("SMEMBERS", keys.METHODS)
    base.ask_all(
        [("ZADD", keys.METHODS_USED, "GT", today, method_key)]
        + [("ZADD", keys.METHODS_USED, "NX", today, key) for key in cached]
    )

    def work(pipe: Pipe) -> None:
        for key in _due(base, keys.METHODS_USED, today - _UNUSED_DAYS - 1):
            pipe.unlink(keys.descriptions(key))
            pipe.srem(keys.METHODS, key)
            pipe.zrem(keys.METHODS_USED, key)

    base.transact(work, keys.METHODS_USED)


def _due(base: CaseBase, key: str, oldest: float, most: int | None = None) -> list[str]:
    """The next members of a sorted set that are older than `oldest`, or beyond the newest `most`."""
    old, size = base.ask_all([("ZCOUNT", key, "-inf", oldest), ("ZCARD", key)])
    count = min(_BATCH, max(old, size - most if most else 0))
    return base.texts("ZRANGE", key, 0, count - 1) if count else []


def _drop_crops(base: CaseBase, tracks: list[str]) -> None:
    def work(pipe: Pipe) -> None:
        for track in tracks:
            drop_look(pipe, track)
        for visit in visit_records(base, tracks):
            if visit.group:
                save_visit(pipe, visit, replace(visit, group=None))

    base.transact(work, *map(keys.visit, tracks))


def _due_events(base: CaseBase, oldest: float, most: int) -> list[Entry]:
    entries = base.entries(keys.EVENTS, "0", _BATCH)
    excess = base.ask("XLEN", keys.EVENTS) - most
    # Another host may have trimmed in between, so the excess counts only while these entries are still the first.
    if entries[:1] != base.entries(keys.EVENTS, "0", 1):
        return []
    return [entry for place, entry in enumerate(entries) if place < excess or entry_time(entry[0]) < oldest]


def _drop_events(base: CaseBase, entries: list[Entry]) -> None:
    """A visit goes with its last event."""
    found = {event.id: event for _, fields in entries if (event := parse_event(base, fields))}
    tracks = {event.track for event in found.values() if isinstance(event, TrackEvent)}

    def work(pipe: Pipe) -> None:
        for visit in visit_records(base, tracks):
            if visit.event in found:
                drop_visit(pipe, visit)
        for event_id in found:
            pipe.delete(keys.event(event_id))
        pipe.xtrim(keys.EVENTS, minid=entries[-1][0], approximate=False)
        pipe.xdel(keys.EVENTS, entries[-1][0])

    base.transact(work, keys.FORMAT, *map(keys.visit, tracks))


def _drop_vetoes(base: CaseBase, ids: list[str]) -> None:
    def work(edit: Edit) -> None:
        edit.pipe.zrem(keys.VETOES, *ids)
        for case in base.records(keys.CASES, ids, Case).values():
            edit.drop_case(case)

    base.edit("expire", _BY, work)


def _trim(base: CaseBase, stream: str, oldest: float, most: int) -> None:
    base.ask_all([("XTRIM", stream, "MINID", max(0, round(oldest * 1000))), ("XTRIM", stream, "MAXLEN", most)])
