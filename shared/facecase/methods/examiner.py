"""From a photo to described faces: the steps that enrolling, identifying and evaluating share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from facecase import methods
from facecase.errors import ConfigError
from facecase.methods import Description, Retrieval
from facecase.settings import Settings
from facecase.vision.detector import load_detector
from facecase.vision.face import Detection, Face
from facecase.vision.finding import Found, find_faces
from facecase.vision.liveness import PhotoCheck, load_photo_check
from facecase.vision.photos import Photo
from facecase.vision.quality import assess


@dataclass(frozen=True, slots=True)
class Probe:
    """A described face. `reason` is set where it is too poor to be named."""

    description: Description
    reason: str | None

    def retrieve(self, search: Callable[[Description], Retrieval]) -> Retrieval:
        retrieval = search(self.description)
        return msgspec.structs.replace(retrieval, reason=self.reason or retrieval.reason)


class Examiner:
    """Loads the detector and the describer that the settings name. Several threads may use it at once."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.method = methods.load(settings)
        self._detector = load_detector(settings)
        self._describer = self.method.describer()

    def faces(self, photo: Photo, strip: bool = False) -> list[Found]:
        """The faces, largest first. `strip` says that the photo is a ready-cut eye strip.

        Under `eyestrip`, so is a small, wide picture that shows no whole face.
        """
        reads_strips = self.method.name == "eyestrip"
        if strip and not reads_strips:
            raise ConfigError("only --method eyestrip reads ready-cut eye strips")
        faces = [] if strip else find_faces(photo, self._detector)
        like_strip = photo.height <= 300 and 1.9 <= photo.width / photo.height <= 6
        if strip or (reads_strips and like_strip and all(each.width > photo.width / 2 for each in faces)):
            from facecase.methods.eyestrip.strip import strip_face

            face = strip_face(photo.pixels())
            landmarks = face.landmarks * (photo.width / face.image.shape[1])
            return [Found(Detection((0, 0, photo.width, photo.height), landmarks, face.confidence), face)]
        return faces

    def is_live(self, photo: Photo, found: Found) -> bool | None:
        """What the photo check says of a face. None where it cannot judge, or its model files are not at hand."""
        return self._photo_check.is_live(photo, found.detection) if self._photo_check else None

    @functools.cached_property
    def _photo_check(self) -> PhotoCheck | None:
        return load_photo_check(self.settings)

    def describe(self, face: Face) -> Probe:
        return Probe(self._describer.describe(face), assess(face, self.method.least_width).reason)
