"""A visit as one flat line, as reports and searches give it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from facecase.cases.base import CaseBase
from facecase.events import LeftEvent, Status, timestamp
from facecase.visits.records import StoredVisit, Verdict, stored_visits

if TYPE_CHECKING:
    from facecase.visits.index import VisitMatch


class VisitLine(msgspec.Struct, frozen=True):
    """A visit as it stands after reviews, renames and merges. `event` is its latest event, and `time` its start.

    `duration` is None until it has ended. In a search, `score` says how alike the two faces are, from 0 to 1.
    """

    event: str
    track: str
    camera: str
    time: str
    duration: float | None
    status: Status
    person: str | None
    person_id: str | None
    ref: str | None
    groups: tuple[str, ...]
    zones: list[str]
    score: float
    verdict: Verdict | None
    file: str | None


class FoundVisits(msgspec.Struct, frozen=True):
    """The `visits` that a search found, best first, and how far it reached.

    `searched` visits still keep a face, the oldest of them stored at `since`. Faces are kept for `hours`.
    """

    visits: list[VisitLine]
    searched: int
    since: str | None
    hours: float


def visit_line(visit: StoredVisit) -> VisitLine:
    record, event, person = visit.record, visit.event, visit.person
    return VisitLine(
        event.id,
        record.track,
        record.camera,
        timestamp(record.began / 1000),
        event.duration if isinstance(event, LeftEvent) else None,
        record.status,
        person.name if person else None,
        person.person_id if person else None,
        person.ref if person else None,
        person.groups if person else (),
        event.zones,
        event.score,
        record.verdict,
        event.file,
    )


def found_lines(base: CaseBase, matches: "Sequence[VisitMatch]") -> list[VisitLine]:
    """The lines of those matches whose visits still exist, in order, each with its match's score."""
    from facecase.methods.scores import score

    scores = {match.track: score(match.strength) for match in matches}
    return [
        msgspec.structs.replace(visit_line(visit), score=scores[visit.record.track])
        for visit in stored_visits(base, scores)
    ]
