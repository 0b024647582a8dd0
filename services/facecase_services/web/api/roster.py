"""Makes the people agree with an uploaded roster."""

import contextlib
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Query

from facecase.enrolling.roster.report import DEFAULT_LIST, GRACE_DAYS, RosterOptions, RosterReport
from facecase.settings.web import Web
from facecase_services.web.api.answers import answers, raw_body
from facecase_services.web.api.archive import Upload
from facecase_services.web.photo_worker import ApplyRoster, PhotoWorker
from facecase_services.web.site import TheSite, You


@answers
def apply_roster(
    site: TheSite,
    you: You,
    upload: Upload,
    column: Annotated[list[str] | None, Query()] = None,
    file: str | None = None,
    dry_run: bool = False,
    list_name: str = DEFAULT_LIST,
    grace_days: float = GRACE_DAYS,
    drop_many: bool = False,
    force: bool = False,
    adopt: bool = False,
    face: Literal["largest", "central"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> RosterReport:
    """Does what `facecase roster` does. The body is a CSV or Excel file, or a ZIP of one with its photos.

    `file` is the roster's path in a ZIP that holds several, and each `column` is COLUMN=HEADER. A roster that drops
    many people is refused, with nothing changed, until `drop_many` is sent.
    """
    options = RosterOptions(
        dry_run=dry_run,
        columns=dict(text.partition("=")[::2] for text in column or ()),
        list_name=list_name,
        grace_days=grace_days,
        drop_many=drop_many,
        force=force,
        adopt=adopt,
        face=face,
        sheet=sheet,
        encoding=encoding,
    )
    with contextlib.closing(PhotoWorker(site.settings)) as photo_worker:  # its own, so that no upload waits for it
        return msgspec.json.decode(photo_worker.do(ApplyRoster(file, options, you.name), upload), type=RosterReport)


def router(web: Web) -> APIRouter:
    routes = APIRouter(prefix="/api", max_body_size=web.archive_mb << 20)
    routes.post("/roster", openapi_extra=raw_body("application/octet-stream"))(apply_roster)
    return routes
