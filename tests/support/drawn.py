"""Faces of nobody, drawn from a seed."""

import cv2
import numpy as np

from facecase.cases.base import NewCase
from facecase.vision.face import TEMPLATE, Face


def drawn_face(seed):
    rng = np.random.default_rng(seed)
    skin = cv2.resize(rng.uniform(90, 220, (14, 14)), (112, 112), interpolation=cv2.INTER_CUBIC)
    image = cv2.cvtColor(skin.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    left_eye, right_eye, nose, left_lip, right_lip = TEMPLATE.round().astype(int).tolist()
    for eye in (left_eye, right_eye):
        cv2.ellipse(image, eye, (8, 4), 0, 0, 360, (240, 240, 240), -1)
        cv2.circle(image, eye, 3, (30, 30, 30), -1)
    cv2.line(image, (56, 56), nose, (70, 70, 90), 2)
    cv2.line(image, left_lip, right_lip, (60, 60, 140), 3)
    return Face(image, TEMPLATE, 80.0, 1.0)


def drawn_case(name, seed):
    return NewCase(name, drawn_face(seed), origin=f"drawing {seed}")
