from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from facecase.vision.detector import load_detector
from facecase.vision.hog import Hog


@pytest.mark.parametrize("landmarks", [5, 68])
def test_faces_lie_where_yunet_puts_them(landmarks, sitters, settings):
    hog, yunet = Hog(landmarks), load_detector(settings)
    for picture, _ in sitters:
        (ours,), (theirs,) = hog.detect(picture), yunet.detect(picture)
        assert np.linalg.norm(ours.landmarks - theirs.landmarks, axis=1).mean() < 0.06 * theirs.box[2]
        assert np.allclose([*ours.centre, ours.box[2]], [*theirs.centre, theirs.box[2]], atol=0.15 * theirs.box[2])
        assert 0.8 < ours.confidence < 1


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 900, 3), (300, 300, 3)])
def test_noise_holds_no_face(hog, shape):
    assert hog.detect(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


def test_threads_get_their_own_faces(hog, sitters):
    pictures = [picture[:, ::way] for picture, _ in sitters for way in (1, -1)] * 5
    with ThreadPoolExecutor(4) as pool:
        assert [face.box for (face,) in pool.map(hog.detect, pictures)] == [hog.detect(p)[0].box for p in pictures]
