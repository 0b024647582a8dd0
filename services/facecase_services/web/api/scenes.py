"""A visit's whole frame and clip."""

from pathlib import Path

import msgspec
from fastapi import APIRouter
from fastapi.responses import FileResponse

from facecase.events import Box
from facecase.visits.records import find_visit
from facecase.visits.scenes import Caption, Medium, SceneFolder
from facecase_services.web.api.answers import Jpeg, answers, found
from facecase_services.web.site import Site, TheSite

router = APIRouter(prefix="/api/visits")


class SceneDetails(msgspec.Struct):
    """`box` and `body` are in the pixels of a frame of `size`. All are null where this host keeps no scene."""

    time: str | None = None
    size: tuple[int, int] | None = None
    box: Box | None = None
    body: Box | None = None
    has_clip: bool = False


def _kept(site: Site, medium: Medium, event: str) -> tuple[Path, Caption] | None:
    track = found(find_visit(site.base, event), "visit").record.track
    return SceneFolder(site.settings).find(site.base, medium, track)


@router.get("/{event}/scene", response_class=Jpeg)
def scene(site: TheSite, event: str) -> FileResponse:
    """The whole frame at the visit's best moment, as a JPEG. Only the host that watches the camera has it."""
    return FileResponse(found(_kept(site, "scene", event), "scene")[0], media_type="image/jpeg")


@router.get("/{event}/scene/details")
@answers
def scene_details(site: TheSite, event: str) -> SceneDetails:
    """Where the visitor is in the scene, and whether there is a clip."""
    has_clip = _kept(site, "clip", event) is not None
    if not (kept := _kept(site, "scene", event)):
        return SceneDetails(has_clip=has_clip)
    caption = kept[1]
    return SceneDetails(caption.time, caption.size, caption.box, caption.body, has_clip)


@router.get("/{event}/clip", response_class=FileResponse)
def clip(site: TheSite, event: str) -> FileResponse:
    """An MP4 from just before the visit to just after, where the camera has `clips = true`."""
    return FileResponse(found(_kept(site, "clip", event), "clip")[0], media_type="video/mp4")
