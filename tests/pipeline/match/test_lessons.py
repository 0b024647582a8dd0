"""Learning the site: what teaches, what a lesson can and cannot do, and what takes it back."""

import time

import pytest
from msgspec.structs import replace

from facecase.cases.decision import NEAR_MISS
from facecase.methods import Hit
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import MOST_LESSONS, Lessons
from facecase.pipeline.match.recall import Recall
from facecase.privacy.forgetting import forget
from facecase.store import keys
from tests.support.scripted import ADA, OTHER, Scene, described
from tests.support.site import EILEEN, GRACE

FAINT = {"ada": 4.2}


def last_words(scene, *looks):
    left = scene.walk(*looks).events("left")[-1]
    return left.person or left.reason, left.learned


@pytest.mark.parametrize("averages", [True, False])
def test_a_plain_visit_lets_a_faint_one_be_named_and_the_event_says_so(averages):
    scene = Scene(averages)
    assert last_words(scene, *[FAINT] * 3) == (NEAR_MISS, False)
    assert last_words(scene, *[ADA] * 3) == ("Ada", False)
    assert last_words(scene, *[FAINT] * 3) == ("Ada", True)
    assert last_words(scene, *[FAINT] * 3, *[ADA] * 4) == ("Ada", False)


def test_a_lesson_names_neither_another_face_nor_one_that_is_nothing_like_the_cases():
    scene = Scene().walk(*[ADA] * 3)
    assert last_words(scene, *[FAINT | OTHER] * 3) == (NEAR_MISS, False)
    assert last_words(scene, *[{"ada": 2.5}] * 3) == (None, False)


def test_a_lesson_counts_for_less_among_look_alikes():
    scene, face = Scene().walk(*[ADA] * 3), described(FAINT)
    crowded = replace(scene.judge.search(face), hits=[Hit("ada", "case", 4.2, crowding=4)])
    assert scene.lessons.support(face, crowded).hits[0].strength == pytest.approx(4.2 + (9 - 4 - 0.5 - 4.2) * 2 / 3)


@pytest.mark.parametrize(
    ("looks", "crop_hours"),
    [([{"ada": 5.8}] * 3, 72), ([ADA | {"live": False}] * 3, 72), ([ADA | {"bob": 9}] * 3, 72), ([ADA] * 3, 0)],
)
def test_what_teaches_nothing(looks, crop_hours):
    assert Scene(crop_hours=crop_hours).walk(*looks).lessons.tracks() == set()


def test_nothing_drifts_since_a_name_that_rests_on_a_lesson_teaches_nothing():
    scene = Scene().walk(*[ADA] * 3)
    taught = scene.lessons.tracks()
    for _ in range(3):
        assert last_words(scene, *[{"ada": 4.9}] * 3) == ("Ada", True)
    assert scene.lessons.tracks() == taught


def test_only_the_latest_lessons_are_held_and_none_outlives_its_crop(monkeypatch):
    scene = Scene()
    for _ in range(MOST_LESSONS + 2):
        scene.walk(ADA, ADA)
    assert scene.lessons.tracks() == {each.track for each in scene.events("left")[2:]}
    later = time.time() + 72 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert last_words(scene, *[FAINT] * 3) == (NEAR_MISS, False)
    scene.lessons.drop(())
    assert scene.lessons.tracks() == set()


def started(site):
    """The lessons of a `match` that starts now."""
    site.recogniser.refresh()
    lessons = Lessons(CaseJudge(site.recogniser), site.settings.retention.crop_hours)
    recall = Recall(site.base, site.recogniser, lessons)

    def tracks():
        site.recogniser.refresh()
        while recall.work():
            pass
        return lessons.tracks()

    return tracks


@pytest.fixture
def taught(site):
    site.enrol(GRACE)
    site.enrol(EILEEN)
    return [site.visit(who, "mirrored", left=True) for who in (GRACE, EILEEN)]


def test_lessons_come_back_after_a_restart_and_from_other_hosts_and_store_nothing(site, taught):
    stored = set(site.base.client.keys())
    tracks = started(site)
    assert tracks() == {each.track for each in taught}
    assert set(site.base.client.keys()) == stored
    elsewhere = site.visit(GRACE, "mirrored", left=True, file="monday.mp4")
    site.visit(GRACE, "mirrored", left=True, live=False)
    site.visit(GRACE, "mirrored", left=True, learned=True)
    assert tracks() == {each.track for each in (*taught, elsewhere)}


@pytest.mark.parametrize("how", ["not", "stranger", "discard", "forget", "crop"])
def test_a_review_forgetting_or_the_end_of_its_crop_takes_a_lesson_back(site, taught, how, monkeypatch):
    (grace, eileen), tracks = taught, started(site)
    assert grace.track in tracks()
    if how == "forget":
        forget(site.base, site.settings, grace.person_id)
    elif how == "crop":
        site.base.client.delete(keys.kept_look(grace.track))
        monkeypatch.setattr("facecase.pipeline.match.recall._CHECK_EVERY", 1e-6)
    else:
        assert site.review(verdict=how, event=grace.id, force=True).status == "applied"
    assert tracks() == started(site)() == {eileen.track}
