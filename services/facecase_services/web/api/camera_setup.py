"""Finding, trying, adding, changing and removing cameras. No answer holds a password or a URL's path."""

import re
import threading
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter
from pydantic import Field

from facecase.cases.changes import log_change
from facecase.errors import ConfigError, Refused
from facecase.settings.added import added_cameras, save_cameras
from facecase.settings.pipeline import NAME, Camera, Rotation, Zones
from facecase.settings.sources import Source, source
from facecase.vision.orientation import Orientation
from facecase_services.discovery import FoundCamera, discover
from facecase_services.doctor.finding import Finding
from facecase_services.web.api.answers import Body, answers, found
from facecase_services.web.api.cameras import CameraState
from facecase_services.web.camera_jobs import Trial, judge_camera, try_camera
from facecase_services.web.site import Site, TheSite, You

router = APIRouter(prefix="/api")

_MOST_ADDED = 256
_SHOWN_AS_SET = set(Camera.__struct_fields__) - {"substream"}
_editing, _searching = threading.Lock(), threading.Lock()

_Polygon = list[tuple[float, float]]


class CameraChanges(Body):
    """As in the config file. What is left out stays as it is, and null or "" goes back to the default."""

    url: Annotated[str, Field(min_length=1, max_length=2000)] | None = None
    username: str | None = None
    password: str | None = None
    substream: str | None = None
    zones: dict[str, _Polygon] | list[_Polygon] | None = None
    min_face: float | None = None
    rotate: Rotation | None = None
    aspect: str | None = None
    size: str | None = None
    transport: Literal["tcp", "udp", ""] | None = None
    fingerprint: str | None = None
    bodies: bool | None = None
    photo_check: bool | None = None
    clips: bool | None = None


class NewCamera(CameraChanges):
    name: str
    url: Annotated[str, Field(min_length=1, max_length=2000)]


class CameraToTry(CameraChanges):
    """With `name`, these are changes to that camera."""

    name: str | None = None


class CameraSearch(Body):
    seconds: Annotated[int, Field(ge=1, le=30)] = 3


class CameraSettings(msgspec.Struct):
    """`address` and `substream` end with the port. `orientation` is the one in use, whether set or noticed."""

    camera: str
    editable: bool
    address: str
    substream: str | None
    has_password: bool
    zones: Zones
    min_face: float | None
    rotate: Rotation | None
    aspect: str | None
    size: str | None
    transport: str | None
    fingerprint: str | None
    bodies: bool
    photo_check: bool
    clips: bool
    orientation: Orientation | None


@router.post("/cameras/discover")
@answers
def discover_cameras(search: CameraSearch) -> list[FoundCamera]:
    """Searches the local network for ONVIF cameras."""
    with _searching:
        return discover(search.seconds)


@router.post("/cameras/test")
@answers
def test_camera(site: TheSite, changes: CameraToTry) -> Trial:
    """Takes one picture with these settings, and saves nothing."""
    return try_camera(_changed(_added(site, changes.name) if changes.name else None, changes))


@router.post("/cameras")
@answers
def add_camera(site: TheSite, you: You, new: NewCamera) -> CameraState:
    """Starts to watch a stream or a webcam, and keeps it for later runs."""
    if not re.fullmatch(NAME, new.name):
        raise Refused("a camera's name has 1 to 64 of the letters A to Z, digits, - and _, as in Front-door")
    camera = _changed(None, new)
    with _editing:
        added = added_cameras(site.settings)
        if new.name in (*site.cameras(), *site.settings.closed_cameras):
            raise Refused(f"there is a camera named {new.name} already")
        if len(added) >= _MOST_ADDED:
            raise Refused(f"at most {_MOST_ADDED} cameras can be added here: list further ones in the config file")
        log_change(site.base, "add-camera", new.name, you.name)
        site.watch.expect_camera()
        save_cameras(site.settings, added | {new.name: camera})
    return CameraState(new.name, removable=True)


@router.get("/cameras/{name}")
@answers
def camera_settings(site: TheSite, name: str) -> CameraSettings:
    """A camera's settings. Those of the config file and the command line are not `editable`."""
    return _shown(site, name, site.settings.cameras.get(name) or _added(site, name))


@router.patch("/cameras/{name}")
@answers
def change_camera(site: TheSite, you: You, name: str, changes: CameraChanges) -> CameraSettings:
    """Changes a camera that was added here. A new host or port needs the password again."""
    with _editing:
        old = _added(site, name)
        new = _changed(old, changes)
        if changed := [each for each in Camera.__struct_fields__ if getattr(old, each) != getattr(new, each)]:
            log_change(site.base, "change-camera", f"{name} ({', '.join(changed)})", you.name)
            save_cameras(site.settings, added_cameras(site.settings) | {name: new})
    return _shown(site, name, new)


@router.delete("/cameras/{name}")
@answers
def remove_camera(site: TheSite, you: You, name: str) -> None:
    """Stops watching a camera that was added here. Its visits stay."""
    with _editing:
        _added(site, name)
        log_change(site.base, "remove-camera", name, you.name)
        save_cameras(site.settings, {key: each for key, each in added_cameras(site.settings).items() if key != name})


@router.get("/cameras/{name}/advice")
@answers
def advise(site: TheSite, name: str) -> list[Finding]:
    """The size, sharpness, angle and light of the faces in a camera's recent visits. Empty before there are five."""
    found(name if name in site.cameras() else None, "camera")
    return judge_camera(site.settings, name)


def _added(site: Site, name: str) -> Camera:
    if name in site.settings.cameras:
        raise Refused(f"{name} comes from the command line or the config file: change or remove it there")
    return found(added_cameras(site.settings).get(name), "camera")


def _changed(old: Camera | None, changes: CameraChanges) -> Camera:
    given = changes.model_dump(exclude_unset=True, exclude={"name"})
    values = msgspec.structs.asdict(old) if old else {}
    if "password" in given:
        values["password_file"] = None
    if given.get("fingerprint"):
        values["ca"] = None
    try:
        camera = msgspec.convert(
            {key: each for key, each in (values | given).items() if each not in (None, "")}, Camera
        )
    except msgspec.ValidationError as error:
        raise Refused(str(error).replace("`$.", "`")) from None
    if old and not given.get("password") and ("password" not in given or source(camera).password):
        camera = _with_login_of(old, camera, "url" in given)
    if any(origin.kind == "file" for origin in _origins(camera)):  # a token must not open this machine's files
        raise Refused("write the address as onvif://192.168.1.20 or rtsp://192.168.1.20/stream, or a webcam's number")
    return camera


def _with_login_of(old: Camera, camera: Camera, has_new_url: bool) -> Camera:
    """Keeps the saved password, which nobody may learn by sending it to a server of their own."""
    if not (saved := source(old)).password:
        return camera
    if has_new_url and (typed := source(Camera(camera.url))).password:
        return msgspec.structs.replace(camera, username=typed.user, password=typed.password, password_file=None)
    if {each.label for each in _origins(camera)} - {each.label for each in _origins(old)}:
        raise Refused("a saved password is sent to no new address: give the password again")
    if source(camera).password:
        return camera
    return msgspec.structs.replace(camera, username=camera.username or saved.user, password=saved.password)


def _origins(camera: Camera) -> list[Source]:
    return [source(camera), source(camera, substream=True)] if camera.substream else [source(camera)]


def _shown(site: Site, name: str, camera: Camera) -> CameraSettings:
    try:
        origin, *small = _origins(camera)
    except ConfigError as error:
        raise Refused(f"camera {name}: {error}") from None
    latest = site.watch.latest_views().get(name)
    return CameraSettings(
        camera=name,
        editable=name not in site.settings.cameras,
        address=origin.label,
        substream=small[0].label if small else None,
        has_password=bool(origin.password),
        orientation=latest.view.orientation if latest and latest.view.up else None,
        **{
            setting: getattr(camera, setting)
            for setting in CameraSettings.__struct_fields__
            if setting in _SHOWN_AS_SET
        },
    )
