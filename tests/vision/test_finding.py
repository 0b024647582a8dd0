from dataclasses import replace

import cv2
import numpy as np
import pytest

from facecase.errors import Refused
from facecase.settings import Settings
from facecase.synthetic.portraits import portrait
from facecase.vision.detector import load_detector
from facecase.vision.finding import Ambiguous, Found, choose, find_faces
from facecase.vision.photos import Photo
from tests.support.photos import scene

GRACE = portrait("Grace Hopper")


@pytest.fixture(scope="module", params=["yunet", "dlib"])
def detector(request, models):
    return load_detector(Settings(models=str(models), detector=request.param))


@pytest.fixture(scope="module")
def plain(detector):
    (found,) = find_faces(Photo(GRACE), detector)
    return found


def jpeg(image):
    return Photo(cv2.imencode(".jpg", image)[1].tobytes())


@pytest.mark.parametrize(("margin", "side"), [(0, 100), (0, 50), (0, 330), (15, 6900)])
def test_tight_crops_and_selfies_give_the_same_landmarks(detector, plain, margin, side):
    x, y, width, height = plain.detection.pixel_box
    crop = GRACE[y - margin : y + height + margin, x - margin : x + width + margin]
    scale = side / crop.shape[1]
    (found,) = find_faces(jpeg(cv2.resize(crop, None, fx=scale, fy=scale)), detector)
    error = found.detection.landmarks / scale + (x - margin, y - margin) - plain.detection.landmarks
    assert np.linalg.norm(error, axis=1).mean() < 0.05 * width
    assert found.face.width == pytest.approx(width * scale, rel=0.2)


def test_a_group_photo_gives_each_face_once_at_full_detail(detector, plain):
    places = [(2.5, 100, 100), (1.2, 1900, 850), (0.8, 900, 1940)]
    faces = find_faces(jpeg(scene((3000, 2300), [("Grace Hopper", *place) for place in places])), detector)
    assert len(faces) == 3
    for found, (scale, *corner) in zip(faces, places, strict=True):
        assert np.abs((found.detection.landmarks - corner) / scale - plain.detection.landmarks).mean() < 4
        assert found.face.image.shape[1] > 130


def test_a_lone_small_face_in_a_large_photo_is_found(detector):
    (found,) = find_faces(jpeg(scene((2600, 1200), [("Grace Hopper", 0.4, 970, 970)])), detector)
    assert found.detection.centre == pytest.approx((1024, 1030), abs=15)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (3000, 2), (300, 400)])
def test_an_empty_picture_of_any_shape_has_no_face(detector, shape):
    assert find_faces(Photo(np.zeros((*shape, 3), np.uint8)), detector) == []


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_photo_gives_an_upright_face_and_its_place_in_the_photo_as_given(detector, plain, quarters):
    marked = np.zeros(GRACE.shape[:2], bool)
    marked[tuple(plain.detection.landmarks[0, ::-1].astype(int))] = True
    (found,) = find_faces(Photo(np.rot90(GRACE, quarters).copy()), detector)
    assert found.turned == 90 * quarters and np.array_equal(found.face.image, plain.face.image)
    assert found.detection.landmarks[0, ::-1] == pytest.approx(np.argwhere(np.rot90(marked, quarters))[0], abs=1.5)


def test_between_similar_faces_the_user_chooses(detector):
    photo = Photo(
        scene((1000, 400), [("Grace Hopper", 0.9, 0, 0), ("Grace Hopper", 0.9, 380, 0), ("Grace Hopper", 1.1, 700, 0)])
    )
    faces = find_faces(photo, detector)
    with pytest.raises(Refused, match=r"3 faces.*--face"):
        choose(faces, photo)
    thirds = [choose(faces, photo, choice).detection.centre[0] // 333 for choice in ("largest", "central", 1, 2, 3)]
    assert thirds == [2, 1, 0, 1, 2]
    with pytest.raises(Refused, match="no face 4"):
        choose(faces, photo, 4)


def test_a_face_in_the_background_needs_no_choice(detector):
    photo = Photo(scene((900, 600), [("Grace Hopper", 0.8, 0, 0), ("Grace Hopper", 2, 370, 0)]))
    faces = find_faces(photo, detector)
    assert len(faces) == 2 and choose(faces, photo) is faces[0]


@pytest.mark.parametrize(
    ("places", "subject"),
    [
        ([(150, 100), (-20, 110)], None),  # a portrait, and a clear face at the edge
        ([(150, 100), (290, 140)], None),
        ([(150, 100), (-40, 95)], 0),  # the other is cut off
        ([(150, 100), (20, 62)], None),
        ([(150, 100), (20, 40)], 0),
        ([(180, 40), (10, 130)], None),  # a passer-by, close to the camera
        ([(150, 100), (30, 100)], None),  # two whole faces, of which one happens to be central
        ([(150, 100), (30, 100), (270, 100)], None),
        ([(150, 100), (-70, 210)], None),  # a portrait, behind a much larger face
        ([(220, 80), (-10, 130)], None),  # the largest face is a bystander's
        ([(220, 80), (40, 130)], None),
        ([(200, 30), (0, 150)], 1),  # a selfie
    ],
)
def test_only_an_evident_subject_is_taken_unasked(plain, places, subject):
    photo = Photo(np.zeros((400, 400, 3), np.uint8))
    boxes = [(left, 200 - width / 2, width, width) for left, width in places]
    faces = [Found(replace(plain.detection, box=box), replace(plain.face, width=box[2])) for box in boxes]
    if subject is None:
        with pytest.raises(Ambiguous, match="--face"):
            choose(faces, photo)
    else:
        assert choose(faces, photo) is faces[subject]
