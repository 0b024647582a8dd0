"""The reasons that `identify` gives, with real faces."""

import numpy as np
import pytest

from facecase.cases.decision import OUTRANKED, RULED_OUT
from facecase.cases.identification import identify
from facecase.vision.photos import read_photo
from tests.support.site import EILEEN, GRACE


def said(site, image):
    site.recogniser.refresh()
    faces = identify(site.recogniser, site.looks.examiner, read_photo(image))
    return [(face.status, face.person, face.reason) for face in sorted(faces, key=lambda face: face.box[0])]


def test_the_weaker_of_two_faces_of_one_person_is_unclear(site):
    site.enrol(GRACE)
    pair = np.hstack([site.looks.picture(GRACE, "masked"), site.looks.picture(GRACE)])
    assert said(site, pair) == [("unclear", None, OUTRANKED), ("known", GRACE, None)]


@pytest.mark.parametrize("verdict", ["not", "stranger"])
def test_a_face_that_a_review_ruled_out_says_so_and_another_stranger_does_not(site, verdict):
    site.enrol(GRACE, "masked", name="Ada")
    assert site.review(verdict=verdict, event=site.visit(GRACE).id, force=True).status == "applied"
    assert said(site, site.looks.picture(GRACE)) == [("unknown", None, RULED_OUT)]
    assert said(site, site.looks.picture(EILEEN)) == [("unknown", None, None)]
