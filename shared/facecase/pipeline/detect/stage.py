"""The detect stage for any number of cameras, without sockets: regions in, tracks and their best faces out."""

import time

from facecase import methods
from facecase.pipeline.detect.search import FaceSearch
from facecase.pipeline.wire import Feedback, Frame, TrackedFrame
from facecase.settings import Settings
from facecase.vision.detector import load_detector


class DetectStage:
    def __init__(self, settings: Settings) -> None:
        self._detector, self._least_width = load_detector(settings), methods.load(settings).least_width
        self._searches: dict[str, tuple[object, FaceSearch]] = {}

    def update(self, frame: Frame, curious: list[str]) -> tuple[TrackedFrame | None, Feedback]:
        """As `FaceSearch.update`. A camera's tracks end when it goes down, reconnects or changes its size."""
        stamp, began = frame.stamp, time.perf_counter()
        if not stamp.up:
            self._searches.pop(stamp.camera, None)
            return TrackedFrame(stamp, []), Feedback()
        scene = stamp.connection, stamp.scope.size
        if stamp.camera not in self._searches or self._searches[stamp.camera][0] != scene:
            self._searches[stamp.camera] = scene, FaceSearch(self._detector, self._least_width)
        answer = self._searches[stamp.camera][1].update(frame, curious)
        if frame.regions:
            stamp.stages["detect"] = time.perf_counter() - began
        return answer
