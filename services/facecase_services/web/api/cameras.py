"""This host's cameras and who is in front of them, and the cameras of the other hosts."""

import time

import msgspec
from fastapi import APIRouter

from facecase.events import Box, Decision
from facecase.pipeline.hosts import Host, host_id, hosts
from facecase.pipeline.views import TrackView, View
from facecase.settings.added import added_cameras
from facecase_services.web.api.answers import answers
from facecase_services.web.site import TheSite
from facecase_services.web.watch import LatestView

router = APIRouter(prefix="/api")


_STALE_AFTER = 2.4


class CameraState(msgspec.Struct):
    """A camera is `stale` while it is connected but its frames have stopped."""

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
    stale: bool = False


class Present(Decision, frozen=True, kw_only=True):
    camera: str
    track: str
    box: Box


def camera_state(name: str, latest: LatestView | None, pictured: View | None = None) -> CameraState:
    """Where there is a picture, the faces are those that it shows."""
    if latest is None:
        return CameraState(name)
    now = latest.view
    shown = pictured if pictured and now.up else now
    rates = round(latest.fps, 1), round(latest.dropped_fps, 1)
    stale = now.up and time.monotonic() - latest.advanced > _STALE_AFTER
    return CameraState(
        name, now.up, now.reason, shown.size, *rates, now.extent, shown.tracks, shown.picture, stale=stale
    )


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


@router.get("/hosts")
@answers
def other_hosts(site: TheSite) -> list[Host]:
    """The other hosts that use this Redis, with their cameras' health. One that stops in order is not listed."""
    return [host for host in hosts(site.base) if host.host_id != host_id(site.settings)]
