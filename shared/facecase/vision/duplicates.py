"""Tells a copy of a photo from another photo of the same face, whatever the method."""

import cv2
import numpy as np

from facecase.vision.face import Face, aligned

_LEAST_CORRELATION = 0.98
"""Among 80 training people, recompressed copies gave 0.99 or more, and 98% of other photos less than 0.95."""

_ALIGNMENT_ENDS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-4


def near_duplicates(one: Face, other: Face) -> bool:
    """Compares grey pixels after a fine alignment: landmarks alone move too much between copies of one photo."""
    first, second = (cv2.pyrDown(cv2.cvtColor(aligned(face), cv2.COLOR_BGR2GRAY)) for face in (one, other))
    start = np.array([[1, 0, 8], [0, 1, 12]], np.float32)
    try:
        correlation, _ = cv2.findTransformECC(first[12:52, 8:48], second, start, cv2.MOTION_AFFINE, _ALIGNMENT_ENDS)
    except cv2.error:  # they are too unlike to align
        return False
    return correlation >= _LEAST_CORRELATION
