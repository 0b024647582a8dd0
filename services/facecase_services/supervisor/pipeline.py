"""The whole pipeline under one supervisor: what `facecase run` and `facecase demo` do."""

import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack

from facecase.settings import Settings
from facecase_services.child import Orders
from facecase_services.supervisor import Supervisor
from facecase_services.supervisor.worker import Worker


def services(settings: Settings) -> list[str]:
    names = [name for name in ("capture", "detect", "extract", "match") if name not in settings.links.elsewhere]
    if settings.mqtt or settings.webhooks:
        names.append("notify")
    if settings.http != "off":
        names.append("web")
    return names


def stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup means it
            signal.signal(number, lambda *_: stopping.set())
    return stopping


def run_pipeline(settings: Settings, output: str, stopping: threading.Event, when_ready: Callable[[], None]) -> None:
    """Runs until `stopping` is set or all files have ended. `output` is "json" or "text"."""
    supervisor = Supervisor([Worker(name) for name in services(settings)], stopping)  # they import while Redis starts

    from facecase.base.connection import connect

    with ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="facecase-"))
            if {"match", "web", "notify"} & set(services(settings)):
                stack.enter_context(connect(settings))  # keeps the embedded server up while a child restarts
            supervisor.run(Orders(settings, folder, output), when_ready)
        finally:
            trouble = supervisor.stop()
    if trouble:
        raise trouble
