"""The whole pipeline under one supervisor: what `facecase run` and `facecase demo` do."""

import logging
import math
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from facecase.errors import ConfigError
from facecase.host.parallel import cores
from facecase.pipeline.sockets import events_url
from facecase.settings import Settings
from facecase.settings.added import added_cameras
from facecase.settings.links import PROCESSES, WORKER_STAGES, process_name
from facecase.settings.sources import is_file
from facecase_services.child import Orders
from facecase_services.supervisor import Supervisor
from facecase_services.supervisor.child import Child
from facecase_services.web import address

log = logging.getLogger(__name__)


def _services(settings: Settings) -> list[str]:
    # A run of recordings has no news, and must not take the broker's connection from a live run beside it.
    live = settings.realtime or not settings.cameras or not all(map(is_file, settings.cameras.values()))
    needed = {"notify": live and bool(settings.mqtt or settings.webhooks), "web": settings.http != "off"}
    return [name for name in PROCESSES if needed.get(name, name not in settings.links.elsewhere)]


def count_workers(settings: Settings, cores: int) -> int:
    """A worker can keep two cores busy, and costs memory. By default there is one to two cores and two cameras."""
    links = settings.links
    if links.detect or links.extract or set(links.elsewhere) & {"capture", *WORKER_STAGES}:
        if (settings.workers or 1) > 1:
            raise ConfigError("workers above 1 do not go with [links] for capture, detect or extract")
        return 1
    cameras = set(settings.cameras)
    with suppress(ConfigError):  # capture reports a damaged file
        cameras.update(added_cameras(settings))
    return settings.workers or max(1, min(cores // 2, math.ceil(len(cameras) / 2)))


def run_pipeline(
    settings: Settings,
    as_json: bool,
    stopping: threading.Event,
    page_line: Callable[[Settings], str] = address.announce,
) -> None:
    """Runs until `stopping` is set or all files have ended. `page_line` tells the user where the page is."""
    workers = count_workers(settings, cores())
    names = [
        process_name(service, number)
        for service in _services(settings)
        for number in range(1, (workers if service in WORKER_STAGES else 1) + 1)
    ]
    supervisor = Supervisor([Child(name) for name in names], stopping)  # they import while Redis starts

    from facecase.store.connection import connect

    def when_ready() -> None:
        log.info("ready: events on %s", events_url(settings))
        if "web" in names:
            log.info("%s", page_line(settings))

    with ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="facecase-"))
            if {"match", "web", "notify"} & set(names):
                stack.enter_context(connect(settings))  # keeps the embedded server up while a child restarts
            supervisor.run(Orders(settings, folder, as_json, workers), when_ready)
        finally:
            trouble = supervisor.stop()
    if trouble:
        raise trouble
