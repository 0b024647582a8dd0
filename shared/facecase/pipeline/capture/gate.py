"""Capture's logic: when to sample a camera, and which parts of the frame to pass on."""

import math

import cv2

from facecase.pipeline.wire import Feedback
from facecase.settings.pipeline import Camera
from facecase.tracking.motion import Motion
from facecase.tracking.scope import Scope
from facecase.vision.boxes import common, merged
from facecase.vision.picture import Picture

INTERVAL = 0.16
"""Seconds between samples: a face in view for half a second is in three of them."""

_PREVIEW_SIDE = 1280
_EARLY = 0.015
_LEAST_SPACING = 0.9


class Gate:
    def __init__(self, camera: Camera) -> None:
        self.scope = Scope((0, 0), camera.zones, camera.min_face)
        self.moved = -math.inf
        """When something last moved."""
        self._motion: Motion | None = None
        self._searched = self._sampled = self._key_frame = -math.inf
        self._early = _EARLY

    def key_frame(self, time: float, step: float) -> None:
        """Times the searches so that one falls on the next key frame, which spares decoding the frames just before it.

        `step` is the seconds between frames. Searches only come sooner for this, never later.
        """
        spacing, self._key_frame = time - self._key_frame, time
        if _LEAST_SPACING < spacing < math.inf and self._searched > -math.inf:
            self._early = min(step, INTERVAL) * 0.49
            self._searched -= (self._searched - time - spacing + 1e-3) % INTERVAL - 1e-3

    def is_due(self, time: float, feedback: Feedback) -> bool:
        """Boxes that `detect` wants are sampled twice as often, so that a new face is decided quickly."""
        return self._search_is_due(time) or (bool(feedback.wanted) and self.may_be_due(time))

    def may_be_due(self, time: float) -> bool:
        """Whether any wish could make a sample due."""
        return self._search_is_due(time) or time - self._sampled >= INTERVAL / 2 - _EARLY

    def regions(self, picture: Picture, time: float, feedback: Feedback, unchanged: bool = False) -> list[Picture]:
        """The parts of a frame worth a look. `unchanged` says that it is the same frame as last time."""
        if self._motion is None or picture.box[2:] != self.scope.size:
            self.scope = Scope(picture.box[2:], self.scope.zones, self.scope.min_face)
            self._motion = Motion(self.scope)
        self._sampled = time
        changes = []
        if self._search_is_due(time):
            self._searched = max(self._searched + INTERVAL, time - INTERVAL)
            changes = [] if unchanged else self._motion.changes(picture.y)
        if changes:
            self.moved = time
        touched = [box for box in feedback.followed if any(common(box, change) for change in changes)]
        return [picture.part(box) for box in merged([*changes, *touched, *feedback.wanted]) if common(box, picture.box)]

    def _search_is_due(self, time: float) -> bool:
        return time - self._searched >= INTERVAL - self._early


def preview(picture: Picture) -> bytes:
    """The whole frame as a JPEG of moderate size."""
    image = picture.bgr(min(1.0, _PREVIEW_SIDE / max(picture.box[2:])))
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
