"""`facecase run`."""

import threading

import click
from msgspec.structs import replace

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase.settings.added import added_cameras
from facecase_services.cli.cameras import prepare_drawing, sources_argument, with_cameras
from facecase_services.cli.options import events_option, http_option, json_option, method_option, with_settings
from facecase_services.process import stop_on_signals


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

    A password typed here is taken out of the process list as facecase starts, but stays in your shell's history.
    """
    from facecase_services.supervisor.pipeline import run_pipeline

    settings = replace(settings, realtime=realtime or settings.realtime, draw=draw or settings.draw)
    settings = with_cameras(settings, sources)
    if not settings.cameras and not added_cameras(settings) and settings.http == "off":
        raise ConfigError("there is no camera: name an RTSP URL, a webcam or a file, or list cameras in --config")
    prepare_drawing(settings)
    stopping = threading.Event()
    stop_on_signals(stopping)
    run_pipeline(settings, as_json, stopping)
