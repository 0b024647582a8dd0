"""Removes what has been kept long enough, or is more than may be kept."""

import functools
import logging

from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.cases.counts import counts
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Person, seconds
from facecase.events import TrackEvent
from facecase.privacy.clock import LEAP
from facecase.privacy.forgetting import forget_each
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Pipe, batches, entry_order, entry_time
from facecase.visits.mentions import index_next_events, unindex_oldest
from facecase.visits.records import drop_look, drop_visit, save_visit, visit_records
from facecase.visits.replay import drop_entries_until, entries_after, parse_event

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
    while index_next_events(base):
        pass
    first_kept = _first_kept(base, keys.EVENTS, oldest_event)
    while _drop_events(base, first_kept, limits.max_events):
        pass
    _drop_strangers(base, now - limits.stranger_days * DAY)
    _drop_last_faces(base)
    _trim(base, keys.RESULTS, oldest_event, limits.max_events)
    _trim(base, keys.CHANGES, now - limits.audit_days * DAY, limits.max_audit)
    base.ask("ZREMRANGEBYSCORE", keys.ERASED_TRACKS, "-inf", min(oldest_event, now - DAY))
    _forget_expired(base, settings, now)


def redate(base: CaseBase, now: float) -> None:
    """Lets what is dated in the future expire as if it had been stored `now`.

    After the clock has been ahead, Redis gives all new entries of a stream ids from that future. So milestones note
    which id the stream had reached at what time.
    """
    for key in (keys.KEPT, keys.VETOES):
        ahead = base.texts("ZRANGE", key, now + LEAP, "+inf", "BYSCORE")
        base.ask_all(("ZADD", key, "XX", now, member) for member in ahead)
    for stream in (keys.EVENTS, keys.RESULTS, keys.CHANGES):
        if entry_time(last := base.last_entry(stream)) > now + LEAP:
            base.ask("ZADD", keys.milestones(stream), "NX", now, last)
    base.ask("EXPIRE", keys.REWRITTEN, DAY, "LT")


def _first_kept(base: CaseBase, stream: str, oldest: float) -> tuple[int, int]:
    """The lowest id of a stream that was not yet given out at the Unix time `oldest`."""
    key, first = keys.milestones(stream), (max(0, round(oldest * 1000)), 0)
    passed = base.texts("ZRANGE", key, "-inf", oldest, "BYSCORE")
    if len(passed) > 1:
        base.ask("ZREMRANGEBYRANK", key, 0, len(passed) - 2)
    return max([first, *((milliseconds, sequence + 1) for milliseconds, sequence in map(entry_order, passed))])


def _forget_expired(base: CaseBase, settings: Settings, now: float) -> None:
    def is_due(person: Person) -> bool:
        return person.expires is not None and seconds(person.expires) <= now

    if not (due := base.records(keys.PEOPLE, base.texts("ZRANGE", keys.EXPIRING, "-inf", now, "BYSCORE"), Person)):
        return
    erased, copies = forget_each(base, settings, list(due.values()), _BY, is_due)
    if erased:
        visits = sum(each.visits + each.other_visits for each in erased.values())
        doubtful = sum(len(each.doubtful_visits) for each in erased.values())
        log.info("expired: %d people and %d visits; %d doubtful visits stay", len(erased), visits, doubtful)
    for copy in copies:
        log.warning("someone who has expired is still in %s", copy)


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


def _drop_events(base: CaseBase, first_kept: tuple[int, int], most: int) -> bool:
    """Drops the next events that are due, and says whether there were any. A visit goes with its last event."""
    entries, excess = entries_after(base, "0", _BATCH), counts(base).events - most
    # Another host may have trimmed in between, so the excess counts only while these entries are still the first.
    if entries[:1] != entries_after(base, "0", 1):
        return False
    entries = [entry for place, entry in enumerate(entries) if place < excess or entry_order(entry[0]) < first_kept]
    found = {event.id: event for _, fields in entries if (event := parse_event(base, fields))}
    tracks = {event.track for event in found.values() if isinstance(event, TrackEvent)}

    def work(pipe: Pipe) -> bool:
        if base.ask("EXISTS", keys.SCRUBBER):  # a rebuild would bring them back, and the index would not know
            return False
        for visit in visit_records(base, tracks):
            if visit.event in found:
                drop_visit(pipe, visit)
        for event_id in found:
            pipe.delete(keys.event(event_id))
        unindex_oldest(base, pipe, entries)
        drop_entries_until(pipe, entries[-1][0])
        return True

    return bool(entries) and base.transact(work, keys.SCRUBBER, keys.INDEXED, *map(keys.visit, tracks))


def _drop_strangers(base: CaseBase, oldest: float) -> None:
    """A `not` veto stays as long as its person does, or the wrong name would return."""

    def work(edit: Edit, ids: list[str]) -> None:
        for case in base.records(keys.CASES, ids, Case).values():
            edit.drop_case(case)

    for ids in batches(base.texts("ZRANGE", keys.VETOES, "-inf", oldest, "BYSCORE"), _BATCH):
        if due := [case.case_id for case in base.records(keys.CASES, ids, Case).values() if case.kind == "stranger"]:
            base.edit("expire", _BY, functools.partial(work, ids=due))


def _drop_last_faces(base: CaseBase) -> None:
    """A last face is no longer needed once its person has a case again."""
    people = base.persons(base.texts("HKEYS", keys.LAST_FACES))
    cases = zip(people, base.case_counts(people.values()), strict=True)
    base.ask_all(("HDEL", keys.LAST_FACES, person_id) for person_id, count in cases if count)


def _trim(base: CaseBase, stream: str, oldest: float, most: int) -> None:
    first_kept = "{}-{}".format(*_first_kept(base, stream, oldest))
    base.ask_all([("XTRIM", stream, "MINID", first_kept), ("XTRIM", stream, "MAXLEN", most)])
