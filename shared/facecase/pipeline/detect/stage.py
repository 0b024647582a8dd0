"""The detect stage for any number of cameras, without sockets: regions in, tracks and their best faces out."""

import time

from msgspec.structs import replace

from facecase import methods
from facecase.pipeline.detect.scenes import SceneChoice
from facecase.pipeline.detect.search import FaceSearch
from facecase.pipeline.detect.upright import OrientationCheck
from facecase.pipeline.wire import Feedback, Frame, TrackedFrame
from facecase.settings import Settings
from facecase.vision.detector import load_detector


class DetectStage:
    def __init__(self, settings: Settings) -> None:
        self._detector, self._least_width = load_detector(settings), methods.load(settings).least_width
        self._searches: dict[str, tuple[object, FaceSearch, OrientationCheck]] = {}
        self._scenes: dict[str, SceneChoice] | None = {} if settings.retention.keeps_scenes else None

    def update(self, frame: Frame, curious: list[str]) -> tuple[TrackedFrame | None, Feedback]:
        """As `FaceSearch.update`. A camera's tracks end when it goes down, reconnects or changes its shape."""
        stamp, began = frame.stamp, time.perf_counter()
        if not stamp.up:
            self._searches.pop(stamp.camera, None)
            return TrackedFrame(stamp, []), Feedback()
        scene = stamp.connection, stamp.scope.size, stamp.scope.orientation
        if stamp.camera not in self._searches or self._searches[stamp.camera][0] != scene:
            search = FaceSearch(self._detector, self._least_width)
            self._searches[stamp.camera] = scene, search, OrientationCheck(self._detector)
        _, search, check = self._searches[stamp.camera]
        check.update(frame.regions, stamp.scope, stamp.media_time)
        tracked, feedback = search.update(Frame(stamp, []) if check.doubts(stamp.media_time) else frame, curious)
        if frame.regions:
            stamp.stages["detect"] = time.perf_counter() - began
        return tracked, replace(feedback, orientation=check.wanted, scene=self._wants_scene(tracked))

    def _wants_scene(self, tracked: TrackedFrame | None) -> bool:
        if tracked is None or self._scenes is None:
            return False
        return self._scenes.setdefault(tracked.stamp.camera, SceneChoice()).wants(tracked)
