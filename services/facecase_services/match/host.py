"""Tells the other hosts, through Redis, how this one and its cameras are."""

import contextlib
import math
import threading
import time

from facecase.errors import Unavailable
from facecase.pipeline import hosts
from facecase.pipeline.hosts import REPORT_EVERY, CameraHealth
from facecase.pipeline.views import View
from facecase.store.store import Store
from facecase_services.context import Context

_SILENCE = 20.0


class HostReporter:
    """`views` holds each camera's latest, and is filled by another thread."""

    def __init__(self, context: Context, store: Store, views: dict[str, View]) -> None:
        self._context, self._store, self._views = context, store, views
        self._told: object = None
        self._told_at = -math.inf
        self._writing = threading.Lock()

    def report(self) -> None:
        """Waits a second, and then reports if there is news or a report is due."""
        self._context.stopping.wait(1)
        problems = [f"the {each.name} process is not running" for each in self._context.processes() if not each.ready]
        views = self._views.copy().values()
        cameras = [_health(view) for view in views if view.reason not in ("stopped", "end of file")]
        with self._writing:
            due = (problems, cameras) != self._told or time.monotonic() - self._told_at >= REPORT_EVERY
            if due and not self._context.stopping.is_set():
                hosts.report(self._store, self._context.settings, problems, cameras)
                self._told, self._told_at = (problems, cameras), time.monotonic()

    def sign_off(self) -> None:
        with self._writing, contextlib.suppress(Unavailable):
            if self._told:
                hosts.withdraw(self._store, hosts.host_id(self._context.settings))


def _health(view: View) -> CameraHealth:
    if time.time() - view.time > _SILENCE:
        return CameraHealth(view.camera, False, "no word from its capture")
    return CameraHealth(view.camera, view.up, view.reason)
