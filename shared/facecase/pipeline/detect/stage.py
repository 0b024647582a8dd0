"""The detect stage for any number of cameras, without sockets: regions in, tracks and their best faces out."""

import time
from collections.abc import Collection

from msgspec.structs import replace

from facecase import methods
from facecase.networks import models
from facecase.pipeline.detect.bodies import BodySearch
from facecase.pipeline.detect.scenes import SceneChoice
from facecase.pipeline.detect.search import FaceSearch
from facecase.pipeline.detect.upright import OrientationCheck
from facecase.pipeline.wire import Feedback, Frame, TrackedFrame
from facecase.settings import Settings
from facecase.tracking.scope import Scope
from facecase.vision.bodies import BodyDetector
from facecase.vision.detector import load_detector
from facecase.vision.liveness import load_photo_check


class DetectStage:
    def __init__(self, settings: Settings) -> None:
        self._detector, self._least_width = load_detector(settings), methods.load(settings).least_width
        path = models.at_hand(models.FASTEST_DET, settings)
        self._body_detector = BodyDetector(path, settings.providers) if path else None
        self._photo_check = load_photo_check(settings)
        self._searches: dict[str, tuple[object, FaceSearch, OrientationCheck]] = {}
        self._scenes: dict[str, SceneChoice] | None = {} if settings.retention.keeps_scenes else None

    def update(
        self, frame: Frame, curious: list[str], settled: Collection[str] = ()
    ) -> tuple[TrackedFrame | None, Feedback]:
        """As `FaceSearch.update`. A camera's tracks end when it goes down, reconnects or changes its shape."""
        stamp, began = frame.stamp, time.perf_counter()
        if not stamp.up:
            self._searches.pop(stamp.camera, None)
            return TrackedFrame(stamp, []), Feedback()
        scene = stamp.connection, stamp.scope.size, stamp.scope.orientation
        if stamp.camera not in self._searches or self._searches[stamp.camera][0] != scene:
            self._searches[stamp.camera] = scene, self._new_search(stamp.scope), OrientationCheck(self._detector)
        _, search, check = self._searches[stamp.camera]
        check.update(frame.searched_regions(), stamp.scope, stamp.media_time)
        tracked, feedback = search.update(
            Frame(stamp, []) if check.doubts(stamp.media_time) else frame, curious, settled
        )
        if frame.regions:
            stamp.stages["detect"] = time.perf_counter() - began
        return tracked, replace(feedback, orientation=check.wanted, scene=self._wants_scene(tracked))

    def _wants_scene(self, tracked: TrackedFrame | None) -> bool:
        if tracked is None or self._scenes is None:
            return False
        return self._scenes.setdefault(tracked.stamp.camera, SceneChoice()).wants(tracked)

    def _new_search(self, scope: Scope) -> FaceSearch:
        bodies = BodySearch(self._body_detector, scope) if self._body_detector and scope.bodies else None
        return FaceSearch(self._detector, self._least_width, bodies, self._photo_check if scope.photo_check else None)
