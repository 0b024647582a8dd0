"""What the commands that watch cameras share: the SOURCE arguments, and the place for `--draw`."""

import contextlib
import re
from pathlib import Path

import click
from msgspec.structs import replace

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase.settings.added import saved_cameras
from facecase.settings.pipeline import NAME, Camera
from facecase.settings.sources import source
from facecase_services.cli.options import make_folder

sources_argument = click.argument("sources", metavar="[[NAME=]SOURCE]...", nargs=-1)


def with_cameras(settings: Settings, sources: tuple[str, ...]) -> Settings:
    """Sources on the command line replace the config file's and the page's cameras. A bare NAME picks one of those.

    A camera that is added on the page later is watched all the same.
    """
    cameras, saved = dict[str, Camera](), dict[str, Camera]()
    with contextlib.suppress(ConfigError):  # capture reports a damaged file
        saved = saved_cameras(settings) if sources else {}
    known = saved | settings.cameras
    for number, text in enumerate(sources, 1):
        name, url = f"cam{number}", text
        if text in known:
            name, url = text, known[text].url
        elif (named := re.fullmatch(r"([^=/:@]*)=(.*)", text, re.DOTALL)) and not Path(text).exists():
            name, url = named.groups()
            if not re.fullmatch(NAME, name) or not url:
                raise ConfigError(f"source {number}: write NAME=SOURCE, with only letters, digits, _ and - in the name")
        if name in cameras:
            raise ConfigError(f"two cameras are called {name}: give each its own name")
        cameras[name] = known[text] if text in known else Camera(url)
    cameras = cameras or settings.cameras
    for name, camera in cameras.items():
        try:
            source(camera)
            if camera.substream:
                source(camera, substream=True)
        except ConfigError as error:
            raise ConfigError(f"camera {name}: {error}") from None
    return replace(settings, cameras=cameras, closed_cameras=[*settings.closed_cameras, *saved])


def prepare_drawing(settings: Settings) -> None:
    if settings.draw is None:
        return
    target = Path(settings.draw)
    one_file = target.suffix.lower() == ".mp4"
    if one_file and len(settings.cameras) > 1:
        raise ConfigError("--draw names one file, but there are several cameras: name a folder")
    make_folder(target.parent if one_file else target, "--draw")
