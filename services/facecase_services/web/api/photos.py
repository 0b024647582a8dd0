"""Uploaded photos. Each is a request's whole body, in any format that `facecase enroll` reads."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from facecase.enrolling.enrolled import Enrolled
from facecase.errors import Refused
from facecase.events import Identification
from facecase.settings.web import Web
from facecase_services.web.api.answers import answers, found, raw_body
from facecase_services.web.api.archive import Upload
from facecase_services.web.photo_worker import Enrol, Identify, PhotoResult
from facecase_services.web.site import TheSite, You

_LONGEST_UPLOAD = 300
_uploads = asyncio.Semaphore(4)


async def _photo(request: Request) -> AsyncIterator[bytes]:
    """The body. Further uploads wait unread, so that memory stays bounded."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Refused("send the photo as the whole body, as with curl --data-binary @photo.jpg")
    async with _uploads:
        try:
            body = await asyncio.wait_for(request.body(), _LONGEST_UPLOAD)
        except TimeoutError:  # a phone that left the network must not keep its place for good
            raise Refused(f"the upload took over {_LONGEST_UPLOAD} s") from None
        yield body


Photo = Annotated[bytes, Depends(_photo)]


@answers
def identify(site: TheSite, photo: Photo) -> list[Identification]:
    """Every face in a photo, largest first, and who it is. Nothing is stored."""
    return msgspec.json.decode(site.photo_worker.do(Identify(photo)), type=list[Identification])


Which = Annotated[Literal["largest", "central", "ask"] | Annotated[int, Field(ge=1, le=9999)] | None, Query()]


def _who(site: TheSite, name: str | None = None, person_id: str | None = None) -> str:
    if (name is None) == (person_id is None):
        raise Refused("give either name or person_id")
    return name if name is not None else found(site.base.person(person_id or ""), "person").person_id


Who = Annotated[str, Depends(_who)]


@answers
def enrol(
    site: TheSite, you: You, photo: Photo, who: Who, face: Which = None, force: bool = False, new: bool = False
) -> Enrolled:
    """Adds a photo or a short video to the person with this `person_id`, or with `name` as their name or ref.

    A name that nobody has makes a new person, and with `new` any name does. A face that seems to be someone else's is
    refused as `forcible`, until `force` is sent. Several faces are refused, with their pictures as `faces`, until
    `face` chooses one. With `face=ask`, faces in the background count too.
    """
    return msgspec.json.decode(site.photo_worker.do(Enrol(photo, who, face, you.name, force, new)), type=Enrolled)


@answers
def enrol_several(
    site: TheSite, you: You, file: Upload, who: Who, face: Which = None, force: bool = False, new: bool = False
) -> list[PhotoResult]:
    """Adds a ZIP of one person's photos. They are judged together, so that assorted faces do not become a person."""
    answer = site.photo_worker.do(Enrol(None, who, face, you.name, force, new), file)
    return msgspec.json.decode(answer, type=list[PhotoResult])


def router(web: Web) -> APIRouter:
    routes = APIRouter(prefix="/api", max_body_size=web.photo_mb << 20)
    routes.post("/identify", openapi_extra=raw_body("image/*"))(identify)
    routes.post("/people", openapi_extra=raw_body("image/*"))(enrol)
    return routes


def zip_router(web: Web) -> APIRouter:
    routes = APIRouter(prefix="/api", max_body_size=web.archive_mb << 20)
    routes.post("/people/photos", openapi_extra=raw_body("application/zip"))(enrol_several)
    return routes
