"""The capture process: a thread for each camera, so that a bad one delays no other."""

import logging
import time

from facecase.errors import ConfigError, Refused
from facecase.settings import sources
from facecase.settings.added import added_cameras
from facecase.settings.pipeline import Camera
from facecase_services.capture.camera import CameraThread
from facecase_services.context import Context
from facecase_services.link import LinkSender

log = logging.getLogger(__name__)

_HANG = 10.0


def serve(context: Context) -> None:
    """Returns when all cameras are files, and they have ended."""
    settings = context.settings
    threads: dict[str, CameraThread] = {}
    _start(context, threads, settings.cameras)
    only_files = bool(threads) and all(thread.origin.kind == "file" for thread in threads.values())
    added: dict[str, Camera] = {}
    complaint = None
    while not context.stopping.is_set():
        live = [thread for thread in threads.values() if thread.is_alive() or thread.origin.kind != "file"]
        if only_files and not live:
            break
        if all(time.monotonic() - thread.turned < _HANG for thread in live):
            context.beat()
        if only_files:
            live[0].join(0.25)
        else:
            try:
                added, complaint = _follow_added(context, threads, added), None
            except ConfigError as error:
                if complaint != (complaint := str(error)):
                    log.error("%s", error)
            context.stopping.wait(1)

    for thread in threads.values():
        thread.stopping.set()
    for thread in threads.values():
        thread.join(3)
    failures = {name: thread.failure for name, thread in threads.items() if thread.failure}
    if only_files and failures:
        raise Refused(f"{len(failures)} of {len(threads)} files could not be read")


def _follow_added(context: Context, threads: dict[str, CameraThread], before: dict[str, Camera]) -> dict[str, Camera]:
    """Starts and stops the cameras that the page has added or removed. One of the settings' own keeps its name."""
    now = {name: each for name, each in added_cameras(context.settings).items() if name not in context.settings.cameras}
    for name in before:
        if before[name] != now.get(name) and (thread := threads.pop(name, None)):
            thread.stopping.set()
            thread.join(2)
    _start(context, threads, {name: camera for name, camera in now.items() if before.get(name) != camera})
    return now


def _start(context: Context, threads: dict[str, CameraThread], cameras: dict[str, Camera]) -> None:
    for name, camera in cameras.items():
        try:
            sources.source(camera)
        except ConfigError as error:
            log.error("camera %s: %s", name, error)
        else:
            threads[name] = CameraThread(context.settings, LinkSender(context, "detect"), name, camera)
            threads[name].start()
