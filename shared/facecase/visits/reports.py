"""Reports: the visits that fit a filter, each person's first and last sighting of a day, and both as CSV."""

import csv
import io
import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, get_args

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.records import seconds
from facecase.errors import ConfigError
from facecase.events import Status, timestamp
from facecase.names import name_key
from facecase.store.store import batches
from facecase.visits.lines import VisitLine, visit_line
from facecase.visits.moments import parse_moment
from facecase.visits.records import StoredVisit, stored_visits, timeline_cursors

When = str | date | float
"""Text as people type it, a day, a datetime or a Unix time."""

_PAGE = 500
_MOST_READ = 5000
"""A page of the timeline stops after this many visits, even if few of them were in its group or zone."""

_VISIT_COLUMNS = ("time", "camera", "status", "person", "ref", "groups", "zones", "duration", "score", "verdict")
VISIT_COLUMNS = (*_VISIT_COLUMNS, "file", "person_id", "event", "track")
DAY_COLUMNS = ("day", "person", "ref", "groups", "first", "last", "visits", "first_camera", "last_camera", "person_id")
_TIMES = ("time", "first", "last")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class VisitFilter:
    """A visit fits if it meets all that is given. `since` and `until` are Unix times, and apply to its start."""

    person_id: str | None = None
    group: str | None = None
    camera: str | None = None
    zone: str | None = None
    status: Status | None = None
    since: float | None = None
    until: float | None = None


class PersonDay(msgspec.Struct, frozen=True):
    """One person's visits that began on one local `day`: when the `first` began, and when the `last` ended."""

    day: str
    person: str
    person_id: str
    ref: str | None
    groups: tuple[str, ...]
    first: str
    last: str
    visits: int
    first_camera: str
    last_camera: str


def typed_filter(
    base: CaseBase,
    *,
    person: str | None = None,
    since: When | None = None,
    until: When | None = None,
    **others: Any,
) -> VisitFilter:
    """A filter from a person's name, ref or id, and from times as `parse_moment` reads them."""

    def unix(when: When | None, end: bool) -> float | None:
        if isinstance(when, datetime):
            return when.timestamp()
        return parse_moment(str(when), time.time(), end=end) if isinstance(when, str | date) else when

    if others.get("status") not in (None, *get_args(Status)):
        raise ConfigError(f"status must be one of {', '.join(get_args(Status))}")
    person_id = None if person is None else base.find(person).person_id
    return VisitFilter(person_id, since=unix(since, False), until=unix(until, True), **others)


def visit_lines(base: CaseBase, wanted: VisitFilter) -> Iterator[VisitLine]:
    """Every visit that fits, oldest first, in constant memory."""
    cursor = None
    while cursors := _cursors(base, wanted, cursor, _PAGE, oldest_first=True):
        yield from map(visit_line, _fitting(base, wanted, cursors))
        cursor = cursors[-1]


def timeline_page(
    base: CaseBase, wanted: VisitFilter, cursor: str | None, limit: int
) -> tuple[list[StoredVisit], str | None]:
    """Up to `limit` visits that fit, newest first, and the cursor for older ones if there may be any."""
    found: list[StoredVisit] = []
    size = _PAGE if wanted.group or wanted.zone else limit
    for _ in range(max(1, _MOST_READ // size)):
        cursors = _cursors(base, wanted, cursor, size, oldest_first=False)
        found += _fitting(base, wanted, cursors)
        if len(found) >= limit:
            return found[:limit], found[limit - 1].record.cursor
        if len(cursors) < size:
            return found, None
        cursor = cursors[-1]
    return found, cursor


def person_days(lines: Iterable[VisitLine]) -> Iterator[PersonDay]:
    """From visits in order of time, each day's people in order of arrival. Discarded visits do not count."""
    for day, visits in itertools.groupby(lines, lambda line: local_time(line.time)[:10]):
        people: dict[str, PersonDay] = {}
        for line in visits:
            if not line.person or not line.person_id or line.verdict == "discard":
                continue
            who = line.person, line.person_id, line.ref, line.groups
            so_far = people.get(line.person_id) or PersonDay(day, *who, line.time, "", 0, line.camera, line.camera)
            last, camera = max(
                (so_far.last, so_far.last_camera), (timestamp(seconds(line.time) + (line.duration or 0)), line.camera)
            )
            people[line.person_id] = msgspec.structs.replace(
                so_far, last=last, last_camera=camera, visits=so_far.visits + 1
            )
        yield from people.values()


def local_time(moment: str) -> str:
    """A stored time on this machine's clock, as spreadsheets read it: 2027-01-04 08:30:12."""
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def cells(row: msgspec.Struct, columns: Iterable[str]) -> list[str]:
    """A row as text, with local times."""
    values = ((column, getattr(row, column)) for column in columns)
    return [local_time(value) if value and column in _TIMES else _text(value) for column, value in values]


def as_csv(rows: Iterable[msgspec.Struct], columns: Iterable[str]) -> Iterator[str]:
    """A CSV file in pieces. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    columns = list(columns)
    for page in batches(itertools.chain([columns], (cells(row, columns) for row in rows)), _PAGE):
        text = io.StringIO()
        csv.writer(text).writerows([_inert(cell) for cell in row] for row in page)
        yield text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet that splits at semicolons would begin a cell after each, whatever the quotes."""
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in cell.split(";"))


def _text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)


def _cursors(base: CaseBase, wanted: VisitFilter, cursor: str | None, limit: int, *, oldest_first: bool) -> list[str]:
    status = wanted.status or ("known" if wanted.group else None)
    span = wanted.since, wanted.until
    return timeline_cursors(base, wanted.person_id, wanted.camera, status, span, cursor, limit, oldest_first)


def _fitting(base: CaseBase, wanted: VisitFilter, cursors: list[str]) -> list[StoredVisit]:
    def has(names: Iterable[str], name: str | None) -> bool:
        return not name or name_key(name) in map(name_key, names)

    return [
        visit
        for visit in stored_visits(base, (cursor.partition(":")[2] for cursor in cursors))
        if has(visit.person.groups if visit.person else (), wanted.group) and has(visit.event.zones, wanted.zone)
    ]
