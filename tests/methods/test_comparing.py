"""What every method promises about two descriptions, with nobody enrolled."""

from dataclasses import replace

import numpy as np
import pytest

from facecase import methods
from facecase.methods import Description
from facecase.methods.scores import needed_strength
from facecase.settings import Settings
from facecase.settings.lbp import Lbp
from facecase.synthetic.degrade import degrade
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.detector import load_detector
from facecase.vision.finding import find_faces
from facecase.vision.photos import Photo

VARIANTS = ["cells", "eyestrip", "lbp", "lbp single", "lbp multi", "lbp projected"]


@pytest.fixture(scope="module")
def faces(models):
    """A face, a compressed copy of it, and someone else."""
    detector = load_detector(Settings(models=str(models)))
    face, other = (find_faces(Photo(portrait(name)), detector)[0].face for name in NAMES)
    return face, replace(face, image=degrade(face.image, face.width, "compressed", np.random.default_rng(0))), other


@pytest.fixture(scope="module", params=VARIANTS)
def method(request, models):
    name, *descriptor = request.param.split()
    return methods.load(Settings(models=str(models), method=name, lbp=Lbp(*descriptor)))


@pytest.fixture(scope="module")
def described(method, faces):
    return list(map(method.describer().describe, faces))


def test_a_face_matches_itself_and_its_copy_but_not_another(method, described):
    face, copy, other = described
    compare, needed = method.comparer().compare, needed_strength(Settings(), method, 1)
    assert compare(face, face).strength > compare(face, copy).strength > needed
    assert compare(face, copy).strength == pytest.approx(compare(copy, face).strength, rel=1e-4)
    assert compare(face, other).resemblance < 2


@pytest.mark.parametrize("people", [1, 2])
def test_a_face_is_named_in_the_smallest_case_base(method, described, people):
    face, copy, other = described
    index = method.index()
    for name, case in [("Eileen", face), ("Grace", other)][:people]:
        index.add(name, name, case)
    assert [hit.owner for hit in index.search(copy).hits if hit.strength > needed_strength(Settings(), method, 1)] == [
        "Eileen"
    ]


def test_an_average_follows_its_weights(method, described):
    face, _, other = described
    comparer = method.comparer()
    mostly_face = comparer.average([face, other], [3, 1])
    if method.name != "cells":
        assert mostly_face is None
        return
    assert comparer.average([face, face], [1, 2]).data[28:] == face.data[28:]
    assert comparer.compare(mostly_face, face).strength > comparer.compare(mostly_face, other).strength + 5


def test_sketches_of_one_face_agree(method, described):
    if method.name != "cells":
        assert method.sketch is None
        return
    (_, copy, other), *_ = np.corrcoef([method.sketch(each) for each in described])
    assert copy > 0.7 > 0.3 > other


def test_other_bytes_are_refused(method, described):
    with pytest.raises(ValueError, match="description"):
        method.comparer().compare(described[0], Description(b"junk"))
