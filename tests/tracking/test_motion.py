import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facecase.tracking.motion import Motion
from facecase.tracking.scope import Scope
from facecase.vision.boxes import common, holds, merged

WALL = np.random.default_rng(0).integers(60, 180, (27, 48), np.uint8).repeat(40, 0).repeat(40, 1)
boxes = st.tuples(st.integers(-50, 200), st.integers(-50, 200), st.integers(1, 80), st.integers(1, 80))


def settled(**scope):
    motion = Motion(Scope((1920, 1080), **scope))
    assert motion.changes(WALL) == [(0, 0, 1920, 1080)]
    return motion


def with_square(x, y, change=40):
    frame = WALL.copy()
    frame[y : y + 48, x : x + 48] += change
    return frame


@given(st.integers(0, 1872), st.integers(0, 1032))
def test_the_smallest_face_is_noticed_anywhere_and_once(x, y):
    motion = settled()
    (box,) = motion.changes(with_square(x, y))
    assert holds(box, (x, y, 48, 48)) and box[2] < 150
    assert motion.changes(with_square(x, y)) == []


def test_noise_and_flicker_are_no_motion():
    motion, chance = settled(), np.random.default_rng(1)
    for gain in (1, 1.08, 0.92, 1.05):
        assert motion.changes((WALL * gain + chance.normal(0, 6, WALL.shape)).astype(np.uint8)) == []


def test_a_slow_change_adds_up():
    motion = settled()
    assert any(motion.changes(with_square(500, 500, change)) for change in range(20))


def test_motion_outside_the_zones_is_ignored():
    motion = settled(zones=[[(0, 0), (0.5, 0), (0.5, 1), (0, 1)]])
    assert motion.changes(with_square(1500, 500)) == []
    assert motion.changes(with_square(500, 500))


def test_the_least_face_follows_the_frame():
    assert [Scope(size).least_face for size in ((1920, 1080), (960, 540), (1080, 1920))] == [48, 24, 48]


@given(st.lists(boxes, max_size=12))
def test_merged_boxes_cover_all_and_never_overlap(given_boxes):
    result = merged(given_boxes)
    assert all(any(holds(outer, box) for outer in result) for box in given_boxes)
    assert not any(common(a, b) for at, a in enumerate(result) for b in result[:at])
