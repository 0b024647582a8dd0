"""How fit a face is to be recognised, judged before it is described."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecase.face import TEMPLATE, Face, aligned, similarity

_LEAST_SHARPNESS = 0.02
_MOST_TURN = 0.85


@dataclass(frozen=True, slots=True)
class Quality:
    """`value`, from 0 to 1, ranks the faces of one track. `reason` is set where a face is too poor to be named."""

    value: float
    reason: str | None = None


def assess(face: Face, least_width: float) -> Quality:
    """Judges size, sharpness and pose. What is hidden is the method's to judge."""
    sharp, turned = sharpness(face), turn(face)
    value = min(1.0, face.width / 80) * min(1.0, sharp / 0.3) * max(0.1, 1 - turned) * face.confidence
    if face.width < least_width:
        return Quality(value, f"too small: {face.width:.0f} px wide, and {least_width:.0f} are needed")
    if sharp < _LEAST_SHARPNESS:
        return Quality(value, "too blurred")
    if turned > _MOST_TURN:
        return Quality(value, "turned away")
    return Quality(value)


def sharpness(face: Face) -> float:
    """Fine detail in the upper face, relative to its contrast."""
    upper = cv2.cvtColor(aligned(face)[24:80, 24:88], cv2.COLOR_BGR2GRAY)
    detail = cv2.meanStdDev(cv2.Laplacian(upper, cv2.CV_16S))[1].item()
    return detail / (cv2.meanStdDev(upper)[1].item() + 1)


def turn(face: Face) -> float:
    """How far the nose lies to the side of the eyes and mouth: 0 from the front, about 1 in profile."""
    matrix = similarity(face.landmarks, TEMPLATE)
    across = face.landmarks @ matrix[0, :2]
    return float(abs(across[2] - np.mean(across[[0, 1, 3, 4]])) / (TEMPLATE[1, 0] - TEMPLATE[0, 0]))
