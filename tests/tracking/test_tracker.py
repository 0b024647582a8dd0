import numpy as np

from facecase.tracking.tracker import TrackedDetection, Tracker
from facecase.vision.face import TEMPLATE, Detection

ADA, BOB, WALL = np.eye(3)


def detected(x, patch=ADA):
    return TrackedDetection(Detection((x, 100, 100, 120), TEMPLATE, 0.9), patch)


def looked(_):
    return WALL


def test_two_people_who_pass_each_other_keep_their_tracks():
    tracker = Tracker()
    steps = [tracker.update(n / 6, [detected(90 * n), detected(850 - 90 * n, BOB)], looked) for n in range(10)]
    assert all(step == steps[0] for step in steps) and len(tracker.tracks) == 2


def test_a_track_lasts_while_its_place_is_not_looked_at_and_ends_when_it_is_empty():
    tracker = Tracker()
    first = tracker.update(0, [detected(0)], looked)
    tracker.update(3600, [], lambda _: None)
    assert tracker.tracks == first
    tracker.update(3601, [], looked)
    tracker.update(3602.1, [], lambda _: None)
    assert tracker.tracks == []


def test_a_neighbour_cannot_take_the_track_of_someone_who_stands_still():
    tracker = Tracker()
    first = tracker.update(0, [detected(0)], looked)
    assert tracker.update(1, [detected(150, BOB)], lambda _: None) != first


def test_a_poster_is_one_track_for_days_though_the_detector_wavers_and_people_block_it():
    tracker, chance = Tracker(), np.random.default_rng(0)
    tracker.update(0, [detected(0)], looked)
    poster = tracker.update(0.1, [detected(0)], looked)
    for time in range(10, 3 * 86_400, 10):
        if time % 3600 in (1800, 1810, 1820):
            tracker.update(time, [], looked)
        else:
            tracker.update(time, [detected(0)] * (chance.random() < 0.5), lambda _: ADA)
        assert tracker.tracks == poster


def test_a_poster_in_a_busy_corridor_is_one_track():
    tracker, tracks = Tracker(), set()
    for step in range(18_000):  # blocked for 1.6 s of every 30
        tracks.update(tracker.update(step / 5, [detected(0)] * (step % 150 < 142), looked))
    assert len(tracks) == 1


def test_someone_else_in_the_place_of_a_long_stay_is_a_new_track():
    tracker = Tracker()
    first = tracker.update(0, [detected(0)], looked)
    tracker.update(600, [detected(0)], looked)
    tracker.update(601, [], looked)
    assert tracker.update(610, [detected(0, BOB)], looked) != first


def test_visits_to_one_spot_never_grow_together():
    tracker, tracks = Tracker(), set()
    for step in range(600):  # in view for 2 s of every 4, and at first hardly away
        present = step % 20 < (17 if step < 200 else 10)
        tracks.update(tracker.update(step / 5, [detected(0)] * present, looked))
    assert len(tracks) == 20
