"""Drawn covers, camera faults, and the judgement of quality."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase.synthetic import covers, degrade
from facecase.vision.quality import assess


@given(st.sampled_from(covers.KINDS), st.integers(0, 2**32))
def test_a_cover_changes_only_what_it_hides(faces, kind, seed):
    face, before = faces[0], faces[0].image.copy()
    image, alpha = covers.cover(face.image, face.landmarks, kind, np.random.default_rng(seed))
    assert (face.image == before).all()
    assert (image[alpha == 0] == before[alpha == 0]).all() and (image != before).any()
    assert alpha.min() == 0 and 0.9 < alpha.max() <= 1
    eyes, mouth = (alpha[tuple(points.T[::-1].astype(int))] for points in (face.landmarks[:2], face.landmarks[3:]))
    if kind == "mask":
        assert eyes.max() < 0.5 < mouth.min()
    if kind == "sunglasses":
        assert mouth.max() < 0.5 < eyes.min()


@pytest.mark.parametrize("kind", degrade.KINDS)
def test_a_fault_keeps_the_size(faces, kind):
    image = degrade.degrade(faces[0].image, faces[0].width, kind, np.random.default_rng(0))
    assert (image.shape, image.dtype) == (faces[0].image.shape, np.uint8)
    assert (image != faces[0].image).any()


def blurred(face, share):
    """With a camera's noise and compression on top, which must not pass for detail."""
    noisy = cv2.GaussianBlur(face.image, (0, 0), share * face.width) + np.random.default_rng(0).normal(
        0, 2, face.image.shape
    )
    jpeg = cv2.imencode(".jpg", cv2.convertScaleAbs(noisy), [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
    return replace(face, image=cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def test_quality_falls_with_blur_until_the_face_is_unclear(faces):
    for face in faces:
        judged = [assess(blurred(face, share), 24) for share in (0.001, 0.018, 0.05, 0.08)]
        assert [each.reason for each in judged] == [None, None, "too blurred", "too blurred"]
        assert judged[0].value > judged[1].value > judged[2].value


def test_small_and_turned_faces_are_unclear(faces):
    assert assess(replace(faces[0], width=20), 24).reason.startswith("too small")
    profile = np.array([[60, 50], [72, 50], [90, 72], [62, 92], [72, 92]], np.float32)
    assert assess(replace(faces[0], landmarks=profile), 24).reason == "turned away"
