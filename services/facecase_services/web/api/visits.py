"""The timeline, and why a visit was decided as it was."""

import dataclasses
import itertools
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse
from pydantic import AwareDatetime, Field

from facecase.cases.base import CaseBase
from facecase.events import Candidate, Decision, LeftEvent, Status, timestamp
from facecase.visits import records as visits
from facecase.visits import reports
from facecase.visits.records import StoredVisit, Verdict
from facecase.visits.reports import VisitFilter
from facecase_services.web.api.answers import Jpeg, Limit, answers, found
from facecase_services.web.site import TheSite

router = APIRouter(prefix="/api/visits")

Landmarks = list[tuple[float, float]]
When = Annotated[AwareDatetime | str, Field(union_mode="left_to_right")]


class Csv(StreamingResponse):
    media_type = "text/csv"


class VisitSummary(Decision, frozen=True, kw_only=True):
    """A track's latest event, `id`, as it stands after reviews, renames and merges. `time` is when it began."""

    id: str
    track: str
    camera: str
    time: str
    duration: float | None
    zones: list[str]
    verdict: Verdict | None
    review: str | None
    has_face: bool


class Timeline(msgspec.Struct):
    visits: list[VisitSummary]
    next: str | None


class NearestCase(msgspec.Struct):
    case: str
    person: str
    person_id: str
    landmarks: Landmarks


class Why(msgspec.Struct):
    visit: VisitSummary
    landmarks: Landmarks | None = None
    nearest: NearestCase | None = None
    agreement: list[list[float | None]] | None = None
    extent: tuple[float, float, float, float] | None = None


def as_they_stand(base: CaseBase, stored: list[StoredVisit]) -> list[VisitSummary]:
    people = base.persons(candidate.person_id for visit in stored for candidate in visit.event.candidates)

    def standing(visit: StoredVisit) -> VisitSummary:
        record, event, person = visit.record, visit.event, visit.person
        candidates: dict[str, Candidate] = {}
        for candidate in event.candidates:
            if now := people.get(candidate.person_id):
                candidates.setdefault(now.person_id, Candidate(now.name, now.person_id, candidate.score))
        return VisitSummary(
            id=event.id,
            track=record.track,
            camera=record.camera,
            time=timestamp(record.began / 1000),
            duration=event.duration if isinstance(event, LeftEvent) else None,
            zones=event.zones,
            status=record.status,
            person=person.name if person else None,
            person_id=person.person_id if person else None,
            ref=person.ref if person else None,
            groups=list(person.groups) if person else [],
            live=event.live,
            learned=event.learned and not record.verdict,
            score=event.score,
            candidates=list(candidates.values()),
            method=event.method,
            occlusion=event.occlusion,
            reason=event.reason,
            verdict=record.verdict,
            review=record.review,
            has_face=visit.has_crop,
        )

    return [standing(visit) for visit in stored]


def _filter(
    site: TheSite,
    person_id: str | None = None,
    group: str | None = None,
    camera: str | None = None,
    zone: str | None = None,
    status: Status | None = None,
    since: When | None = None,
    until: When | None = None,
) -> VisitFilter:
    """An id that is nobody's gives no visit, and no error: the page may still ask for someone who was forgotten."""
    person = site.base.lookup(person_id) if person_id else None
    wanted = reports.typed_filter(
        site.base, since=since, until=until, group=group, camera=camera, zone=zone, status=status
    )
    return dataclasses.replace(wanted, person_id=person.person_id if person else person_id)


Wanted = Annotated[VisitFilter, Depends(_filter)]


@router.get("")
@answers
def list_visits(site: TheSite, wanted: Wanted, cursor: str | None = None, limit: Limit = 50) -> Timeline:
    """Visits at the cameras of all hosts, newest first. Pass `next` as the `cursor` for older ones.

    `person_id` may be a ref. `since` and `until` may be typed, as in `yesterday` or `2h`, in the server's local time.
    With `group` or `zone` a page can be short, or empty, and still have a `next`.
    """
    stored, older = reports.timeline_page(site.base, wanted, cursor, limit)
    return Timeline(as_they_stand(site.base, stored), older)


@router.get(".csv", response_class=Csv)
def export_visits(site: TheSite, wanted: Wanted, daily: bool = False) -> Csv:
    """The visits that fit, oldest first, in the server's local time. `daily` gives first and last sightings."""
    lines = reports.visit_lines(site.base, wanted)
    if daily:
        name, pieces = "sightings", reports.as_csv(reports.person_days(lines), reports.DAY_COLUMNS)
    else:
        name, pieces = "visits", reports.as_csv(lines, reports.VISIT_COLUMNS)
    first = "\ufeff" + next(pieces)  # without the byte-order mark, Excel misreads every accent
    return Csv(itertools.chain([first], pieces), headers={"content-disposition": f'attachment; filename="{name}.csv"'})


@router.get("/{event}")
@answers
def explain_visit(site: TheSite, event: str) -> Why:
    """The visit of an event's id or a track, the case that it came nearest to, and how well each unit agreed.

    `agreement` runs from 0 to 1, and is null for a unit that is hidden in either face. `extent` is where the grid lies
    on the aligned 112-pixel face, and `landmarks` are in the pixels of each face's picture.
    """
    base = site.base
    (visit,) = as_they_stand(base, [found(visits.find_visit(base, event), "visit")])
    if not (seen := visits.kept_look(base, visit.track)) or not seen.shows_face:
        return Why(visit)
    case, crop = base.case(seen.case or ""), base.crop(seen.case or "")
    if not (case and crop and (owner := base.person(case.person_id or ""))):
        return Why(visit, seen.crop.landmarks, extent=seen.extent)
    nearest = NearestCase(case.case_id, owner.name, owner.person_id, crop.landmarks)
    return Why(visit, seen.crop.landmarks, nearest, seen.agreement, seen.extent)


@router.get("/{event}/face", response_class=Jpeg)
def see_visit(site: TheSite, event: str) -> Jpeg:
    """The visit's best face, for as long as it is kept."""
    visit = found(visits.find_visit(site.base, event), "visit")
    return Jpeg(found(visits.kept_look(site.base, visit.record.track), "picture").crop.jpeg)
