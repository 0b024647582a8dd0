"""Export and import. An archive passes through a nameless file in the data folder, and so leaves no copy."""

import tempfile
from collections.abc import Iterator
from typing import IO, Annotated

import anyio
from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import StreamingResponse

from facecase.archive import transfer
from facecase.errors import Unavailable
from facecase.settings.web import Web
from facecase_services.web.api.answers import answers, found, raw_body
from facecase_services.web.site import TheSite, You


def _spool(site: TheSite) -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryFile(dir=site.settings.data_folder) as file:
            yield file
    except OSError as error:
        raise Unavailable(f"cannot write a temporary file in the data folder: {error.strerror}") from None


Spool = Annotated[IO[bytes], Depends(_spool)]


async def _upload(request: Request, file: Spool) -> IO[bytes]:
    async for chunk in request.stream():
        await anyio.to_thread.run_sync(file.write, chunk)
    file.seek(0)
    return file


Upload = Annotated[IO[bytes], Depends(_upload)]
"""A request's whole body."""


def export_people(site: TheSite, you: You, file: Spool, person_id: str | None = None) -> StreamingResponse:
    """The whole base, or one person, as the archive that `facecase export` writes. Not for read-only tokens."""
    if you.read_only:
        raise HTTPException(403, "this token is read-only, and may not export")
    person = (
        None
        if person_id is None
        else found(site.base.person(person_id) or site.base.with_ref(person_id), "person").person_id
    )
    transfer.export_archive(site.base, file, person, by=you.name)
    headers = {
        "content-disposition": f'attachment; filename="{person or "people"}.facecase"',
        "content-length": str(file.tell()),
    }
    file.seek(0)
    return StreamingResponse(iter(lambda: file.read(1 << 18), b""), 200, headers, "application/octet-stream")


@answers
def import_people(site: TheSite, you: You, file: Upload) -> transfer.ArchiveCounts:
    """Adds the people and cases of an archive, which is the request's whole body."""
    return transfer.import_archive(site.base, file, by=you.name)


def router(web: Web) -> APIRouter:
    routes = APIRouter(prefix="/api", max_body_size=web.archive_mb << 20)
    routes.get("/export", response_class=StreamingResponse)(export_people)
    routes.post("/import", openapi_extra=raw_body("application/octet-stream"))(import_people)
    return routes
