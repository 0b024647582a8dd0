"""The review queue, and verdicts."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Query
from pydantic import Field

from facecase.errors import Unavailable
from facecase.reviews import records as reviews
from facecase.visits.queue import review_queue
from facecase.visits.records import Verdict
from facecase_services.web.api.answers import Body, Offset, answers
from facecase_services.web.api.visits import VisitSummary, as_they_stand
from facecase_services.web.site import TheSite, You

router = APIRouter(prefix="/api/reviews")

_RESULT_TIMEOUT = 20


class Waiting(msgspec.Struct):
    size: int
    visits: list[VisitSummary]


class NewReview(Body):
    verdict: Verdict = "confirm"
    event: str | None = None
    person: str | None = None
    person_id: str | None = None
    review: str | None = None
    new: bool = False
    group: bool = False
    force: bool = False
    seen: str | None = None
    visits: tuple[str, ...] | None = None
    key: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{16,64}$")] | None = None


@router.get("")
@answers
def list_queue(site: TheSite, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=100)] = 30) -> list[Waiting]:
    """Visits that wait for a verdict, in groups of `size` that seem to be one face, each with its newest `visits`."""
    groups = review_queue(site.base, offset, limit)
    visits = iter(as_they_stand(site.base, [visit for group in groups for visit in group.visits]))
    return [Waiting(group.size, [next(visits) for _ in group.visits]) for group in groups]


@router.post("")
@answers
def review(site: TheSite, you: You, new: NewReview) -> reviews.Result:
    """Pushes a review, as XADD does, and waits until a matcher has applied or refused it.

    `new` makes a new person even where the name is taken. `visits` extends the verdict to those tracks of the visit's
    group, and `group` to all its earlier ones. `seen` is the visit's `review` as you saw it, or "none": the review is
    refused if that has changed. Sent again with the same random `key`, a review is applied once and answered alike.
    """
    entry = reviews.submit(site.base, reviews.Review(**new.model_dump(exclude={"key"}), reviewer=you.name), new.key)
    if result := reviews.result(site.base, entry, wait=_RESULT_TIMEOUT):
        return result
    raise Unavailable(f"review {entry} is stored, and will be applied as soon as a matcher runs")
