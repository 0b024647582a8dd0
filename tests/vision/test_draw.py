import numpy as np
import pytest

from facecase.events import Decision, Occlusion
from facecase.vision.draw import annotate
from facecase.vision.face import TEMPLATE
from facecase.vision.lettering import lettering


def decision(name):
    return Decision(status="known", person=name, method="cells", occlusion=Occlusion([[1, 1], [0, 1]], 0.75, []))


def test_only_the_hidden_unit_is_shaded():
    image = np.zeros((400, 400, 3), np.uint8)
    annotate(image, (100, 100, 224, 224), TEMPLATE * 2 + 100, decision("Ada"), (0, 0, 112, 112))
    assert [[bool(image[y, x].any()) for x in (156, 268)] for y in (156, 268)] == [[False, False], [True, False]]
    assert (image[:98] > 240).all(axis=2).any()


@pytest.mark.parametrize("corner", [-500, -50, 30, 500])
def test_the_name_stays_in_the_picture_wherever_the_face_is(corner):
    image = np.zeros((40, 40, 3), np.uint8)
    annotate(image, (corner, corner, 112, 112), TEMPLATE + corner, decision("W" * 200), (0, 0, 112, 112))
    assert (image > 200).all(axis=2).any()


@pytest.mark.parametrize("names", [("Zoë", "Zoé"), ("김민준", "이서연"), ("王明", "李华"), ("محمد", "احمد")])
def test_names_in_any_script_are_not_drawn_as_the_same_boxes(names):
    assert not np.array_equal(*(lettering(name, 20) for name in names))
