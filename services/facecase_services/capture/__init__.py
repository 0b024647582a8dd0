"""The capture process: a thread for each camera, so that a bad one delays no other."""

import logging
import time

from facecase.errors import ConfigError, Refused
from facecase.settings import sources
from facecase.settings.added import added_cameras
from facecase.settings.pipeline import Camera
from facecase_services.capture.watcher import Watcher
from facecase_services.context import Context

log = logging.getLogger(__name__)

_HANG = 10.0


def serve(context: Context) -> None:
    """Returns when all cameras are files, and they have ended."""
    settings = context.settings
    watchers: dict[str, Watcher] = {}
    _start(context, watchers, settings.cameras)
    only_files = bool(watchers) and all(watcher.origin.kind == "file" for watcher in watchers.values())
    added: dict[str, Camera] = {}
    complaint = None
    while not context.stopping.is_set():
        live = [watcher for watcher in watchers.values() if watcher.is_alive() or watcher.origin.kind != "file"]
        if only_files and not live:
            break
        if all(time.monotonic() - watcher.turned < _HANG for watcher in live):
            context.beat()
        if only_files:
            live[0].join(0.25)
        else:
            try:
                added, complaint = _follow_added(context, watchers, added), None
            except ConfigError as error:
                if complaint != (complaint := str(error)):
                    log.error("%s", error)
            context.stopping.wait(1)

    for watcher in watchers.values():
        watcher.stopping.set()
    for watcher in watchers.values():
        watcher.join(3)
    if only_files and (failed := [name for name, watcher in watchers.items() if watcher.failed]):
        raise Refused(f"{len(failed)} of {len(watchers)} files could not be read")


def _follow_added(context: Context, watchers: dict[str, Watcher], before: dict[str, Camera]) -> dict[str, Camera]:
    """Starts and stops the cameras that the page has added or removed. One of the settings' own keeps its name."""
    now = {name: each for name, each in added_cameras(context.settings).items() if name not in context.settings.cameras}
    for name in before:
        if before[name] != now.get(name) and (watcher := watchers.pop(name, None)):
            watcher.stopping.set()
            watcher.join(2)
    _start(context, watchers, {name: camera for name, camera in now.items() if before.get(name) != camera})
    return now


def _start(context: Context, watchers: dict[str, Watcher], cameras: dict[str, Camera]) -> None:
    for name, camera in cameras.items():
        try:
            sources.source(camera)
        except ConfigError as error:
            log.error("camera %s: %s", name, error)
        else:
            watchers[name] = Watcher(context, name, camera)
            watchers[name].start()
