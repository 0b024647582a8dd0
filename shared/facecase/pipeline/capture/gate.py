"""Capture's logic: when to sample a camera, and which parts of the frame to pass on."""

import math

import cv2
from msgspec.structs import replace

from facecase.pipeline.capture.orientations import orientations
from facecase.pipeline.wire import Feedback
from facecase.settings.pipeline import Camera
from facecase.tracking.motion import Motion
from facecase.tracking.scope import Scope
from facecase.vision.boxes import common, merged
from facecase.vision.orientation import Orientation
from facecase.vision.picture import Picture

INTERVAL = 1 / 6
"""Seconds between samples: a face in view for half a second is in three of them, and key frames, which
usually come every whole second or two, fall on one."""

_PREVIEW_SIDE = 1280
_EARLY = 0.015
_LEAST_SPACING = 0.9


class Gate:
    """For one connection. `noticed` is the orientation that the one before ended with."""

    picture: Picture
    """The latest sample's whole frame, upright."""

    def __init__(self, camera: Camera, noticed: Orientation | None = None) -> None:
        self.scope = Scope(
            (0, 0), camera.zones, camera.min_face, camera.bodies, camera.photo_check, noticed or Orientation()
        )
        self._camera = camera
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
        """Whether any feedback could make a sample due."""
        return self._search_is_due(time) or time - self._sampled >= INTERVAL / 2 - _EARLY

    def regions(self, picture: Picture, time: float, feedback: Feedback, unchanged: bool = False) -> list[Picture]:
        """The parts of a frame worth a look, upright. `unchanged` says that it is the same frame as last time."""
        possible = orientations(self._camera, *picture.box[2:])
        orientation = next(
            each for each in (feedback.orientation, self.scope.orientation, possible[0]) if each and each in possible
        )
        if self._motion is None or not unchanged or orientation != self.scope.orientation:
            self.picture = picture.oriented(orientation.rotate, orientation.stretch)
        picture = self.picture
        scope = replace(self.scope, size=picture.box[2:], orientation=orientation, orientations=possible)
        if self._motion is None or scope != self.scope:
            self.scope, self._motion, self._searched, unchanged = scope, Motion(scope), -math.inf, False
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


def preview(picture: Picture, side: int = _PREVIEW_SIDE) -> bytes:
    """The whole frame as a JPEG of at most `side` pixels a side."""
    image = picture.bgr(min(1.0, side / max(picture.box[2:])))
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
