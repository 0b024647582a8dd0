"""What a reviewer needs to know beyond a visit itself: who judged it, which visits go with it, and the vetoes."""

from typing import Literal

import msgspec
from fastapi import APIRouter

from facecase.cases.base import CaseBase
from facecase.cases.records import Case
from facecase.events import Candidate
from facecase.reviews import records as reviews
from facecase.reviews.hindsight import Hindsight
from facecase.store import keys
from facecase.visits.records import find_visit, stored_visits
from facecase_services.web.api.answers import answers, found
from facecase_services.web.api.visits import VisitSummary, as_they_stand
from facecase_services.web.photo_worker import Reconsider
from facecase_services.web.site import TheSite

router = APIRouter(prefix="/api")

_MOST_SHOWN = 40


class VetoSummary(msgspec.Struct):
    case: str
    kind: Literal["not", "stranger"]
    person: str | None
    person_id: str | None
    added: str
    by: str


class ReviewState(msgspec.Struct):
    reviewer: str | None
    covers: int
    undoable: bool
    waiting: int
    group: list[VisitSummary]


class SecondLook(msgspec.Struct):
    named: bool
    candidates: list[Candidate]
    vetoes: list[VetoSummary]
    ruled_out: list[str]


def _summaries(base: CaseBase, cases: list[Case]) -> list[VetoSummary]:
    names = {key: each.name for key, each in base.persons(case.person_id or "" for case in cases).items()}
    return [
        VetoSummary(case.case_id, case.kind, names.get(case.person_id or ""), case.person_id, case.added, case.by)
        for case in cases
        if case.kind != "face"
    ]


@router.get("/visits/{event}/review")
@answers
def show_review(site: TheSite, event: str) -> ReviewState:
    """Who gave the visit's verdict, how many visits that review `covers`, and whether it can be undone.

    While the visit is in the queue, `waiting` is the size of its group, and `group` holds the newest 40 others.
    """
    base = site.base
    record = found(find_visit(base, event), "visit").record
    review = record.review or ""
    outcome = reviews.outcome(base, review)
    tracks = base.texts("ZREVRANGE", keys.group(record.group), 0, _MOST_SHOWN - 1) if record.group else []
    others = [each for each in stored_visits(base, tracks) if each.has_crop and each.record.track != record.track]
    return ReviewState(
        reviewer=reviews.reviewers(base, [review]).get(review),
        covers=len(outcome.visits) if outcome else 0,
        undoable=bool(outcome and outcome.undoable),
        waiting=base.ask("ZCARD", keys.group(record.group)) if record.group else 0,
        group=as_they_stand(base, others),
    )


@router.get("/visits/{event}/hindsight")
@answers
def reconsider_visit(site: TheSite, event: str) -> SecondLook:
    """The visit's kept face, compared with the cases of today. Nothing is changed.

    `named` says that the first of the `candidates` would now be named. `vetoes` are the verdicts `not` and `stranger`
    on faces like this one, and `ruled_out` the people whom they keep from being named.
    """
    track = found(find_visit(site.base, event), "visit").record.track
    now = msgspec.json.decode(site.photo_worker.do(Reconsider(track)), type=Hindsight)
    return SecondLook(now.named, now.candidates, _summaries(site.base, now.vetoes), now.ruled_out)


@router.get("/people/{person_id}/vetoes")
@answers
def list_vetoes(site: TheSite, person_id: str) -> list[VetoSummary]:
    """The faces that a review said are not this person. Each is a case, with a picture, and can be removed."""
    return _summaries(site.base, site.base.cases_about(found(site.base.person(person_id), "person").person_id))
