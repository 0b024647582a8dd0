"""The extract stage, without sockets: describes the faces that `detect` picked."""

import time

import numpy as np

from facecase import methods
from facecase.pipeline.wire import TrackedFrame
from facecase.settings import Settings
from facecase.vision.face import TEMPLATE, Face


class ExtractStage:
    def __init__(self, settings: Settings) -> None:
        self._describer = methods.load(settings).describer()
        blank = Face(np.zeros((112, 112, 3), np.uint8), TEMPLATE, 112, 1)
        self._describer.describe(blank)  # compiles kernels now, not while the first visitor waits

    def update(self, tracked: TrackedFrame) -> TrackedFrame:
        """Adds a description to each look, in place."""
        began = time.perf_counter()
        for track in tracked.tracks:
            if track.look:
                track.look.description = self._describer.describe(track.look.face)
                tracked.stamp.stages["extract"] = time.perf_counter() - began
        return tracked
