"""Cameras added from the operator's page. They live in the data folder, since facecase never edits a config file."""

from pathlib import Path

import msgspec

from facecase.errors import ConfigError
from facecase.host.files import whole_file
from facecase.settings import Settings
from facecase.settings.pipeline import Camera, CameraName
from facecase.settings.sources import is_file


def added_cameras(settings: Settings) -> dict[str, Camera]:
    """Those that this run watches."""
    return {name: camera for name, camera in saved_cameras(settings).items() if name not in settings.closed_cameras}


def saved_cameras(settings: Settings) -> dict[str, Camera]:
    path = _path(settings)
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[CameraName, Camera])
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError as error:
        raise ConfigError(f"{path} is damaged: {error}. Mend or delete it") from None


def live_cameras(settings: Settings) -> set[str]:
    """The names of this run's cameras, without its recordings."""
    own = added_cameras(settings) | settings.cameras
    return {name for name, camera in own.items() if settings.realtime or not is_file(camera)}


def save_cameras(settings: Settings, cameras: dict[str, Camera]) -> None:
    """Replaces the cameras that this run watches, in one step. Only its owner can read the file, for its passwords."""
    if settings.closed_cameras:
        closed = {name: each for name, each in saved_cameras(settings).items() if name in settings.closed_cameras}
        cameras = closed | cameras
    settings.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with whole_file(_path(settings)) as file:
        file.write(msgspec.json.format(msgspec.json.encode(cameras)))


def _path(settings: Settings) -> Path:
    return settings.data_folder / "cameras.json"
