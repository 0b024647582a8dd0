"""Every camera's visits, with the clock and the outputs that `Visits` knows nothing of."""

import time

from facecase.cases.base import CaseBase
from facecase.cases.recogniser import Recogniser
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.visits import Announcement, Visits
from facecase.pipeline.wire import Feedback, TrackedFrame
from facecase_services.match.publisher import EventPublisher
from facecase_services.match.views import ViewPublisher

RECONSIDER_EVERY = 0.2


class Cameras:
    def __init__(
        self, recogniser: Recogniser, lessons: Lessons, publisher: EventPublisher, views: ViewPublisher, base: CaseBase
    ) -> None:
        self._recogniser, self._publisher, self._views, self._base = recogniser, publisher, views, base
        self._judge, self._lessons = CaseJudge(recogniser), lessons
        self._visits: dict[str, Visits] = {}
        self._curious: dict[str, list[str]] = {}
        self._settled: dict[str, list[str]] = {}
        self._heard: dict[str, float] = {}
        self._version, self._reconsidered = recogniser.version, 0.0

    def stage(self, tracked: TrackedFrame) -> Feedback:
        """The feedback covers all cameras, since each stage upstream keeps only the latest answer."""
        stamp, began = tracked.stamp, time.perf_counter()
        if stamp.camera not in self._visits:
            self._visits[stamp.camera] = Visits(stamp.camera, self._judge, self._lessons)
        visits, self._heard[stamp.camera] = self._visits[stamp.camera], time.monotonic()
        news = visits.update(tracked)
        self._publisher.scenes.update(tracked, visits.in_view(), news)
        self._announce(stamp.camera, news)
        if "extract" in stamp.stages:
            stamp.stages["match"] = time.perf_counter() - began
        stamp.bad_messages["redis"] = self._base.skipped.total()
        self._views.show(stamp, visits.in_view())
        return Feedback(
            watched=[camera for camera in self._visits if self._views.is_watched(camera)],
            curious=[track for tracks in self._curious.values() for track in tracks],
            settled=[track for tracks in self._settled.values() for track in tracks],
        )

    def see_faces(self) -> bool:
        return any(visits.in_view() for visits in self._visits.values())

    def reconsider(self) -> None:
        if self._version != self._recogniser.version and time.monotonic() - self._reconsidered > RECONSIDER_EVERY:
            self._version = self._recogniser.version
            for camera, visits in self._visits.items():
                self._announce(camera, visits.reconsider())
            self._reconsidered = time.monotonic()

    def close_silent(self, seconds: float, reason: str) -> None:
        for camera, heard in list(self._heard.items()):
            if time.monotonic() - heard >= seconds:
                del self._heard[camera]
                self._announce(camera, self._visits[camera].close(reason, time.time()))

    def _announce(self, camera: str, news: list[Announcement]) -> None:
        """Follows every change to a camera's visits."""
        self._publisher.announce(news)
        self._curious[camera] = self._visits[camera].curious()
        self._settled[camera] = self._visits[camera].settled()
