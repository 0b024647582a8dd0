"""Scans one file at a time: capture's own loop, with the other stages in the same thread."""

import functools
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from msgspec.structs import replace

from facecase.client import Client
from facecase.errors import FacecaseError, Refused
from facecase.events import LeftEvent, TrackEvent
from facecase.names import printable
from facecase.pipeline.detect.stage import DetectStage
from facecase.pipeline.extract import ExtractStage
from facecase.pipeline.inline import InlineStages
from facecase.pipeline.match.keeping import to_keep
from facecase.pipeline.match.scenes import SceneSorter
from facecase.pipeline.match.visits import Announcement
from facecase.pipeline.wire import Feedback, Frame
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase.vision.photos import read_photo
from facecase.vision.sheet import thumbnail
from facecase.visits.journal import Journal
from facecase.visits.recordings import RecordedVisit, recorded_visit
from facecase.visits.scenes import SceneFolder
from facecase_services.capture.camera import CameraThread
from facecase_services.capture.failures import CameraDown
from facecase_services.capture.source import opened
from facecase_services.scan.job import ScanJob, Scanned

_CLOCKS_SET_FROM = 2001
"""A recorder whose clock was never set writes 1904, 1970 or 2000."""


class Scanner:
    """`progress` is given each further number of bytes read."""

    def __init__(self, settings: Settings, job: ScanJob, progress: Callable[[int], None]) -> None:
        retention = settings.retention if job.store else replace(settings.retention, scene_mb=0)
        self._settings = replace(settings, realtime=False, draw=None, retention=retention)
        self._job, self._progress = job, progress

    def scan(self, file: Path) -> Scanned:
        """Raises `Refused` where nothing of the file can be read."""
        job = self._job
        camera = replace(self._settings.cameras.get(job.camera, Camera("-")), url=str(file.absolute()), substream=None)
        try:
            with opened(source(camera)) as (container, _):
                began = job.began or _recording_time(container)
        except CameraDown as error:
            raise Refused(str(error)) from None
        if job.store and began is None:
            raise Refused("it does not say when it was recorded: scan it alone, with --began")
        stages = InlineStages(*self._stages, self._client.camera_visits(job.camera))
        return _Scan(self._client, job, stages, file, began).run(camera, self._progress)

    @functools.cached_property
    def _client(self) -> Client:
        return Client.of(self._settings)

    @functools.cached_property
    def _stages(self) -> tuple[DetectStage, ExtractStage]:
        return DetectStage(self._settings), ExtractStage(self._settings)


class _Scan:
    """One file's. It stands where capture's link to `detect` would, and answers each frame at once."""

    def __init__(self, client: Client, job: ScanJob, stages: InlineStages, file: Path, began: float | None) -> None:
        self.feedback = Feedback()
        self._client, self._job, self._stages, self._began = client, job, stages, began
        self._file = printable(str(file), 5000)
        self._journal, self._sorter = Journal(client.base, client.settings), SceneSorter()
        self._thumbnails: dict[str, np.ndarray] = {}
        self._found: list[tuple[RecordedVisit, np.ndarray | None]] = []
        self._failure: FacecaseError | None = None
        self._reported = 0

    def run(self, camera: Camera, progress: Callable[[int], None]) -> Scanned:
        self._thread, self._progress = CameraThread(self._client.settings, self, self._job.camera, camera), progress
        self._thread.run()
        if self._failure:
            raise self._failure
        return Scanned(sorted(self._found, key=lambda each: each[0].start), self._thread.failure)

    def send(self, frame: Frame) -> None:
        self._progress(self._thread.bytes_read - self._reported)
        self._reported, frame.stamp.file = self._thread.bytes_read, self._file
        if self._began is not None:
            frame.stamp.time = self._began + frame.stamp.media_time
        news, self.feedback = self._stages.send(frame), self._stages.feedback
        for each in news:
            self._note(each)
        try:
            if self._job.store and not self._failure:
                self._store(news)
        except FacecaseError as error:  # capture would take it for the file's fault
            self._failure = error
            self._thread.stopping.set()

    def free(self, seconds: float = 0.0) -> bool:
        return True

    def wait(self, meanwhile: Callable[[], None]) -> None:
        """Nothing is ever under way."""

    def close(self) -> None:
        """There is no socket."""

    def _note(self, news: Announcement) -> None:
        if not isinstance(event := news.event, TrackEvent):
            return
        if self._job.thumbnails and (news.look or news.picture):
            image = news.look.face.image if news.look else read_photo(news.picture or b"").pixels()
            self._thumbnails[event.track] = thumbnail(image)
        if isinstance(event, LeftEvent):
            visit = recorded_visit(event, self._began, self._job.store)
            self._found.append((visit, self._thumbnails.pop(event.track, None)))

    def _store(self, news: list[Announcement]) -> None:
        """A recording's `camera` events are left out, since they would say that the real camera went down."""
        if tracked := self._stages.tracked:
            for filing in self._sorter.update(tracked, self._stages.visits.in_view(), news):
                SceneFolder(self._client.settings).file(filing)
        for each in news:
            if isinstance(each.event, TrackEvent):
                self._journal.append(each.event, to_keep(each, self._client.recogniser))


def _recording_time(container: InputContainer) -> float | None:
    """When a recording began, as Unix time. Dahua stamps each frame with the recorder's local time."""
    try:
        if container.format.name == "dhav" and container.start_time:
            moment = datetime.fromtimestamp(container.start_time / av.time_base, UTC).replace(tzinfo=None)
        else:
            moment = datetime.fromisoformat(container.metadata["creation_time"])
    except (KeyError, ValueError):
        return None
    return moment.timestamp() if moment.year >= _CLOCKS_SET_FROM else None
