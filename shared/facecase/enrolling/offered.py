"""From a photo or a short video of someone to the faces that could be kept of them."""

import os
from dataclasses import dataclass

from facecase.cases.crops import fingerprint
from facecase.methods import Description
from facecase.methods.examiner import Examiner
from facecase.vision.face import Face
from facecase.vision.finding import Choice, choose
from facecase.vision.photos import Photo, PhotoSource


@dataclass(frozen=True)
class OfferedFace:
    """A face that is not stored yet. `poor` says why it is too poor to be named."""

    face: Face
    description: Description
    fingerprint: str
    poor: str | None


def offered_face(examiner: Examiner, photo: Photo, choice: Choice | None = None, strip: bool = False) -> OfferedFace:
    """The face that a photo is of. Raises `Refused` where it has none, and `Ambiguous` where it has several."""
    pixels = fingerprint(photo.at_least(0)[0].tobytes())
    faces = examiner.faces(photo, strip)
    chosen = choose(faces, photo, choice)
    probe = examiner.describe(chosen.face)
    # Unlike the crop's pixels, this stays the same under another detector.
    which = f"{pixels} {[each is chosen for each in faces].index(True)}" + (" turned" if chosen.turned else "")
    return OfferedFace(chosen.face, probe.description, fingerprint(which.encode()), probe.reason)


def origin_of(source: PhotoSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "a photo"
