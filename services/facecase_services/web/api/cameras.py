"""This host's cameras, and who is in front of them."""

import threading
from typing import Annotated

import msgspec
from fastapi import APIRouter
from pydantic import Field

from facecase.errors import Refused
from facecase.events import Box, Decision
from facecase.pipeline.views import TrackView, View
from facecase.settings.added import added_cameras, save_cameras
from facecase.settings.pipeline import NAME, Camera
from facecase.settings.sources import source
from facecase_services.web.api.answers import Body, answers, found
from facecase_services.web.site import TheSite
from facecase_services.web.watch import LatestView

router = APIRouter(prefix="/api")

_MOST_ADDED = 256
_editing = threading.Lock()


class CameraState(msgspec.Struct):
    camera: str
    up: bool = False
    reason: str | None = None
    size: tuple[int, int] | None = None
    fps: float = 0
    dropped_fps: float = 0
    extent: tuple[float, float, float, float] | None = None
    faces: list[TrackView] = []
    picture: bytes | None = None
    removable: bool = False


class Present(Decision, frozen=True, kw_only=True):
    camera: str
    track: str
    box: Box


class NewCamera(Body):
    name: Annotated[str, Field(pattern=f"^{NAME}$")]
    url: Annotated[str, Field(min_length=1, max_length=2000)]
    username: str | None = None
    password: str | None = None


def camera_state(name: str, latest: LatestView | None, pictured: View | None = None) -> CameraState:
    """Where there is a picture, the faces are those that it shows."""
    if latest is None:
        return CameraState(name)
    now = latest.view
    shown = pictured if pictured and now.up else now
    rates = round(latest.fps, 1), round(latest.dropped_fps, 1)
    return CameraState(name, now.up, now.reason, shown.size, *rates, now.extent, shown.tracks, shown.picture)


@router.get("/cameras")
@answers
def list_cameras(site: TheSite) -> list[CameraState]:
    """Each camera's health, and the faces in its view. Those that were added here are `removable`."""
    latest_views, added = site.watch.latest_views(), added_cameras(site.settings).keys() - site.settings.cameras.keys()
    states = (camera_state(name, latest_views.get(name)) for name in site.cameras())
    return [msgspec.structs.replace(state, removable=state.camera in added) for state in states]


@router.get("/present")
@answers
def who_is_in_view(site: TheSite) -> list[Present]:
    """Every decided face that this host's cameras see now."""
    return [
        Present(camera=name, track=track.track, box=track.box, **msgspec.structs.asdict(track.decision))
        for name, latest in site.watch.latest_views().items()
        for track in latest.view.tracks
        if track.decision
    ]


@router.post("/cameras")
@answers
def add_camera(site: TheSite, new: NewCamera) -> CameraState:
    """Starts to watch a stream or a webcam, and keeps it for later runs. No answer ever holds its URL or password."""
    camera = Camera(new.url, new.username or None, new.password or None)
    if source(camera).kind == "file":  # a token must not open this machine's files
        raise Refused("the address must be a stream's, such as rtsp://192.168.1.20/stream, or a webcam's number")
    with _editing:
        added = added_cameras(site.settings)
        if new.name in site.cameras():
            raise Refused(f"there is a camera named {new.name} already")
        if len(added) >= _MOST_ADDED:
            raise Refused(f"at most {_MOST_ADDED} cameras can be added here: list further ones in the config file")
        site.watch.expect_camera()
        save_cameras(site.settings, added | {new.name: camera})
    return CameraState(new.name, removable=True)


@router.delete("/cameras/{name}")
@answers
def remove_camera(site: TheSite, name: str) -> None:
    """Stops watching a camera that was added here. Its visits stay."""
    if name in site.settings.cameras:
        raise Refused(f"{name} comes from the command line or the config file: remove it there")
    with _editing:
        added = added_cameras(site.settings)
        found(added.pop(name, None), "camera")
        save_cameras(site.settings, added)
