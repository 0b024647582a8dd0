"""Writes visits' scenes and clips to the disk, without ever making `match` wait."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable

from facecase.errors import Unavailable
from facecase.pipeline.match.scenes import SceneSorter
from facecase.pipeline.match.visits import Announcement
from facecase.pipeline.views import TrackView
from facecase.pipeline.wire import TrackedFrame
from facecase.settings import Settings
from facecase.visits.scenes import Filing, SceneFolder
from facecase_services.match.delivery import DeliveryQueue

log = logging.getLogger(__name__)

_MOST_WAITING = 100
_MOMENT = 0.25
_DRAIN_TIMEOUT = 3.0


class SceneWriter:
    """A disk that is full or slow costs scenes, and nothing else."""

    def __init__(self, settings: Settings) -> None:
        self._folder = SceneFolder(settings)
        self._sorters: dict[str, SceneSorter] = defaultdict(SceneSorter)
        self._queue = DeliveryQueue("the scenes folder", self._write)
        self._failing = False

    def update(self, tracked: TrackedFrame, in_view: list[TrackView], news: list[Announcement]) -> None:
        for filing in self._sorters[tracked.stamp.camera].update(tracked, in_view, news):
            if filing.data is None or self._queue.backlog < _MOST_WAITING:  # a caption must never be out of date
                self._queue.put(filing)

    def wait(self) -> None:
        """Gives the scenes that are on their way a moment to reach the disk."""
        deadline = time.monotonic() + _MOMENT
        while self._queue.backlog and time.monotonic() < deadline:
            time.sleep(0.002)

    def close(self, meanwhile: Callable[[], None]) -> None:
        try:
            self._queue.drain(_DRAIN_TIMEOUT, meanwhile)
        except Unavailable:
            log.warning("the disk is too slow, so the last scenes are lost")

    def _write(self, filing: Filing) -> None:
        try:
            self._folder.file(filing)
            self._failing = False
        except Unavailable as error:
            if not self._failing:
                log.error("%s. Recognition goes on without scenes and clips", error)
            self._failing = True
