"""Bodies and faces as boxes, five samples a second."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase.tracking.bodies import BodyTracker, TrackedBody
from facecase.tracking.people import PersonTracker
from facecase.tracking.tracker import TrackedDetection, Tracker
from facecase.vision.face import TEMPLATE, Detection

RED, BLUE, WALL, FACE = np.eye(4)


def body(x, clothes=RED):
    return TrackedBody((x, 100, 100, 300), 0.9, clothes, clothes, clothes)


def face(x, top=110, confidence=0.9):
    """On the shoulders of `body(x)`."""
    return TrackedDetection(Detection((x + 32, top, 36, 45), TEMPLATE, confidence), FACE)


class Scene:
    def __init__(self):
        self.time, self.faces, self.bodies, self.tracker = 0.0, Tracker(), BodyTracker(), PersonTracker()

    def show(self, bodies, faces=(), samples=1, place=WALL):
        """`place` is how any box looks afterwards."""
        for _ in range(samples):
            self.time += 0.2
            self.faces.update(self.time, list(faces), lambda _: WALL)
            self.bodies.expire(self.time)
            self.bodies.update(self.time, list(bodies), lambda _: body(0, place))
            self.tracker.update(self.time, self.faces.tracks, self.bodies.tracks, searched=True)
        return self.tracker.people


def test_a_person_lasts_while_turned_away_and_ends_on_leaving():
    scene = Scene()
    (person,) = scene.show([body(0)], [face(0)], 3)
    for x in range(0, 600, 10):
        assert scene.show([body(x)]) == [person] and person.is_turned_away
    assert scene.show([body(600)], [face(600)]) == [person] and person.shows_face and person.doubted is None
    assert scene.show([], samples=8) == []


@pytest.mark.parametrize(("clothes", "is_sure"), [(BLUE, True), (RED, False)])
def test_after_a_crossing_only_unlike_clothes_say_who_is_who(clothes, is_sure):
    scene = Scene()
    left, right = scene.show([body(0), body(600, clothes)], [face(0), face(600)], 3)
    for x in range(0, 601, 25):
        scene.show([body(x)] if abs(x - 300) < 30 else [body(x), body(600 - x, clothes)])
    assert set(scene.show([body(600), body(0, clothes)], samples=10)) == {left, right}
    assert (left.doubted is None, right.doubted is None) == (is_sure, is_sure)
    assert not is_sure or (left.body.body.box[0], right.body.body.box[0]) == (600, 0)


def test_someone_who_leaves_through_a_crowd_is_not_doubted_nor_followed_on_another_body():
    scene = Scene()
    leaving, staying = scene.show([body(0), body(200)], [face(0), face(200)], 3)
    for x in (50, 100, 150):
        scene.show([body(x), body(200)], [face(200)])
    assert not leaving.is_turned_away
    assert scene.show([body(200)], [face(200)], 20) == [staying] and leaving.doubted is None


@pytest.mark.parametrize(("absence", "clothes"), [(0, BLUE), (4, RED)])
def test_someone_who_takes_the_place_of_a_person_is_not_taken_for_them(absence, clothes):
    scene = Scene()
    (person,) = scene.show([body(0)], [face(0)], 3)
    scene.show([body(0)], samples=10)
    scene.show([], samples=absence)
    for _ in range(15):
        scene.show([body(10, clothes)])
        assert person not in scene.tracker.people or not person.is_turned_away or person.doubted


def test_a_face_held_before_the_chest_is_not_the_holders():
    scene = Scene()
    (holder,) = scene.show([body(0)], [face(0)], 3)
    _, photo = scene.show([body(0)], [face(0), face(0, top=230)], 3)
    assert holder.body and photo.body is None


def test_a_doubtful_face_takes_no_body_from_someone_who_shows_theirs():
    scene = Scene()
    (person,) = scene.show([body(0)], [face(-25)], 3)
    scene.show([body(0)], [face(-25), face(0, confidence=0.65)], 3)
    assert person.body


def test_a_coat_is_nobody_however_often_people_pass_it():
    scene = Scene()
    (coat,) = scene.show([body(300, BLUE)], samples=50, place=BLUE)
    for _ in range(5):
        for x in range(0, 601, 50):
            scene.show([body(x), body(300, BLUE)], place=WALL if abs(x - 300) < 80 else BLUE)
            assert not coat.faceless_for
        assert scene.show([body(300, BLUE)], samples=20, place=BLUE) == [coat]


def test_a_coat_that_once_swayed_stays_one_track_while_people_hide_it():
    scene = Scene()
    (coat,) = scene.show([body(300)], samples=1000, place=RED)
    for _ in range(5):
        scene.show([], samples=50)
        assert scene.show([body(300)], samples=50, place=RED) == [coat]


places = st.lists(st.integers(0, 400), max_size=4)


@given(st.lists(st.tuples(places, places), max_size=30))
def test_no_face_or_body_has_two_people_and_all_end(samples):
    scene = Scene()
    for bodies, faces in samples:
        people = scene.show(map(body, bodies), map(face, faces))
        parts = [part for person in people for part in (person.face, person.body) if part]
        assert len(parts) == len(set(parts)) and all(person.face or person.body for person in people)
    assert scene.show([], samples=20) == []
