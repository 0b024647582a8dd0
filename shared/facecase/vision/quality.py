"""How fit a face is to be recognised, judged before it is described."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np

from facecase.vision.face import TEMPLATE, Face, aligned, similarity

BARELY_A_FACE = "barely a face"

_BLURRED, _SHARP = 0.445, 0.7
_MOST_TURN = 0.55
_PROFILE_TURN, _PROFILE_EYES = 0.32, 0.62
_GOOD = 0.17
_SMALL = 36
_SURE, _SURE_BEHIND_A_MASK = 0.8, 0.6


@dataclass(frozen=True, slots=True)
class Quality:
    """`value`, from 0 to 1, ranks the faces of one track. `reason` is set where a face is too poor to be named."""

    value: float
    reason: str | None = None


def assess(face: Face, least_width: float) -> Quality:
    """Judges size, sharpness and pose. What is hidden is the method's to judge."""
    sharp, turned = sharpness(aligned(face)[24:80, 24:88]), turn(face)
    value = min(1.0, face.width / 80) * max(0.05, sharp) ** 0.5 * max(0.1, 1 - (turned / 0.7) ** 2) * face.confidence
    if face.width < least_width:
        return Quality(value, f"too small: {face.width:.0f} px wide, and {least_width:.0f} are needed")
    if not sharp:
        return Quality(value, "too blurred")
    if turned > _MOST_TURN:
        return Quality(value, "turned away")
    return Quality(value)


def doubt(face: Face, quality: float) -> str | None:
    """Why a face that matches nobody may still be an enrolled person's. Such a face can be named, but is no stranger.

    `quality` is its `Quality.value`.
    """
    if face.strip:
        return None
    if is_profile(face):
        return "seen in profile"
    return "too small to rule out the enrolled people" if quality < _GOOD and face.width < _SMALL else None


def is_surely_a_face(face: Face, hidden: Collection[str]) -> bool:
    """Detectors are less sure of reflections and chance patterns, but also of a real face behind a mask."""
    return face.confidence >= (_SURE_BEHIND_A_MASK if "mouth" in hidden else _SURE)


def is_profile(face: Face) -> bool:
    """Whether the nose lies far to one side, or the eyes are close together for their distance from the mouth."""
    left_eye, right_eye, _, left_lip, right_lip = face.landmarks
    eyes, down = math.dist(left_eye, right_eye), math.dist(left_eye + right_eye, left_lip + right_lip) / 2
    return turn(face) > _PROFILE_TURN or eyes < _PROFILE_EYES * down


def sharpness(picture: np.ndarray, where: np.ndarray | None = None) -> float:
    """Of part of an aligned face, or of its pixels that `where` marks: 0 if too blurred to name, and about 1 if sharp.

    It weighs middling detail against coarse detail. The finest is left out, since there noise passes for sharpness.
    """
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, middling, coarse = (cv2.GaussianBlur(grey, (6 * sigma + 1,) * 2, sigma) for sigma in (1, 2, 4))
    ratio = cv2.norm(fine, middling, cv2.NORM_L2, where) / (cv2.norm(middling, coarse, cv2.NORM_L2, where) + 1)
    return min(1.0, max(0.0, (ratio - _BLURRED) / (_SHARP - _BLURRED)))


def turn(face: Face) -> float:
    """How far the nose lies to the side of the eyes and mouth: 0 from the front, about 0.4 in profile."""
    matrix = similarity(face.landmarks, TEMPLATE)
    across = face.landmarks @ matrix[0, :2]
    return float(abs(across[2] - np.mean(across[[0, 1, 3, 4]])) / (TEMPLATE[1, 0] - TEMPLATE[0, 0]))
