"""`facecase run`."""

import re
import threading
from pathlib import Path

import click
from msgspec.structs import replace

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase.settings.added import added_cameras
from facecase.settings.pipeline import Camera
from facecase.sources import source
from facecase_services.cli.options import events_option, http_option, json_option, method_option, with_settings
from facecase_services.process import stop_on_signals

sources_argument = click.argument("sources", metavar="[[NAME=]SOURCE]...", nargs=-1)


@click.command("run")
@sources_argument
@method_option
@json_option
@events_option
@http_option
@click.option("--realtime", is_flag=True, help="Play files at their own pace, not as fast as possible.")
@click.option("--draw", metavar="PATH", help="Write video with names and hidden units: a folder, or one .mp4 file.")
@with_settings
def run_command(settings: Settings, sources: tuple[str, ...], as_json: bool, realtime: bool, draw: str | None) -> None:
    """Watch cameras, and publish who is there.

    A SOURCE is an RTSP URL, a webcam (0 or /dev/video0) or a video file. Without one, the cameras of the config file
    and of the page are watched. It runs until Ctrl-C, or until all its files have ended.

    \b
    facecase run door=rtsp://admin:secret@192.168.1.20/stream1
    facecase run --config site.toml
    facecase run clip.mp4 --json --draw named.mp4

    Other users of this machine can read a command line, so keep passwords in the config file.
    """
    from facecase_services.supervisor.pipeline import run_pipeline

    settings = replace(settings, realtime=realtime or settings.realtime, draw=draw or settings.draw)
    settings = with_cameras(settings, sources)
    if not settings.cameras and not added_cameras(settings) and settings.http == "off":
        raise ConfigError("there is no camera: name an RTSP URL, a webcam or a file, or list cameras in --config")
    _prepare_drawing(settings)
    stopping = threading.Event()
    stop_on_signals(stopping)
    run_pipeline(settings, as_json, stopping)


def with_cameras(settings: Settings, sources: tuple[str, ...]) -> Settings:
    """Sources on the command line replace the config file's cameras. A bare NAME picks one of those."""
    cameras: dict[str, Camera] = {}
    for number, text in enumerate(sources, 1):
        name, url = f"cam{number}", text
        if text in settings.cameras:
            name, url = text, settings.cameras[text].url
        elif (named := re.fullmatch(r"([^=/:@]*)=(.*)", text, re.DOTALL)) and not Path(text).exists():
            name, url = named.groups()
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) or not url:
                raise ConfigError(f"source {number}: write NAME=SOURCE, with only letters, digits, _ and - in the name")
        if name in cameras:
            raise ConfigError(f"two cameras are called {name}: give each its own name")
        cameras[name] = settings.cameras[text] if text in settings.cameras else Camera(url)
    cameras = cameras or settings.cameras
    for name, camera in cameras.items():
        try:
            source(camera)
            if camera.substream:
                source(camera, substream=True)
        except ConfigError as error:
            raise ConfigError(f"camera {name}: {error}") from None
    return replace(settings, cameras=cameras)


def _prepare_drawing(settings: Settings) -> None:
    if settings.draw is None:
        return
    target = Path(settings.draw)
    one_file = target.suffix.lower() == ".mp4"
    if one_file and len(settings.cameras) > 1:
        raise ConfigError("--draw names one file, but there are several cameras: name a folder")
    try:
        (target.parent if one_file else target).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"--draw: cannot write to {target}: {error.strerror}") from None
