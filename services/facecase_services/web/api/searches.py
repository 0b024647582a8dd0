"""Searching by face, and a person's request to see or erase what is held of them."""

import contextlib
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Query, Response
from pydantic import Field

from facecase.errors import Refused
from facecase.privacy.subjects import Forgotten, Selection, Subject
from facecase.settings.web import Web
from facecase.visits.lines import FoundVisits
from facecase_services.web.api.answers import Body, answers, found, raw_body
from facecase_services.web.api.photos import Photo
from facecase_services.web.photo_worker import Disclose, Erase, PhotoWorker, Search
from facecase_services.web.site import TheSite, You

FaceChoice = Annotated[Literal["largest", "central"] | Annotated[int, Field(ge=1, le=9999)] | None, Query()]


class Zip(Response):
    media_type = "application/zip"


class Chosen(Body):
    person_id: str | None = None
    visits: list[str] = []
    cases: list[str] = []


def _selection(site: TheSite, chosen: Chosen) -> Selection:
    if not (chosen.person_id or chosen.visits or chosen.cases):
        raise Refused("give person_id, visits or cases")
    person = found(site.base.person(chosen.person_id), "person") if chosen.person_id else None
    return Selection(person.person_id if person else None, tuple(chosen.visits), tuple(chosen.cases))


@answers
def search(
    site: TheSite,
    you: You,
    photo: Photo,
    event: str | None = None,
    person_id: str | None = None,
    face: FaceChoice = None,
) -> FoundVisits:
    """The kept visits that show a face, best first: that of the photo in the body, of an `event`, or of a person.

    `searched` visits still keep a face, the oldest of them stored at `since`. Faces are kept for `hours`.
    """
    job = Search(photo or None, event, person_id, face, you.name)
    return msgspec.json.decode(site.photo_worker.do(job), type=FoundVisits)


@answers
def find_subject(
    site: TheSite,
    you: You,
    photo: Photo,
    event: str | None = None,
    person_id: str | None = None,
    face: FaceChoice = None,
) -> Subject:
    """What is held of one person, who is given as in a search. Nothing is erased or exported yet."""
    job = Search(photo or None, event, person_id, face, you.name, whole_subject=True)
    return msgspec.json.decode(site.photo_worker.do(job), type=Subject)


def export_subject(site: TheSite, you: You, chosen: Chosen) -> Zip:
    """A ZIP file of a person, further `visits` (tracks) and `cases`, with nobody else's name or face."""
    content = site.photo_worker.do(Disclose(_selection(site, chosen), you.name))
    return Zip(content, headers={"content-disposition": 'attachment; filename="personal-data.zip"'})


@answers
def erase_subject(site: TheSite, you: You, chosen: Chosen) -> Forgotten:
    """Erases a person with all that has their name, and exactly these further `visits` (tracks) and `cases`."""
    job = Erase(_selection(site, chosen), you.name)
    with contextlib.closing(PhotoWorker(site.settings)) as photo_worker:  # its own, so that no upload waits for it
        return msgspec.json.decode(photo_worker.do(job), type=Forgotten)


def router(web: Web) -> APIRouter:
    routes = APIRouter(prefix="/api", max_body_size=web.photo_mb << 20)
    optional_photo = raw_body("image/*", required=False)
    routes.post("/search", openapi_extra=optional_photo)(search)
    routes.post("/subjects/find", openapi_extra=optional_photo)(find_subject)
    routes.post("/subjects/export", response_class=Zip)(export_subject)
    routes.post("/subjects/erase")(erase_subject)
    return routes
