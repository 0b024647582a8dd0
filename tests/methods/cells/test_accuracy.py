"""Accuracy on real photos may not fall below these floors, which lie a little under docs/model-card.md's figures."""

import numpy as np
import pytest

from benchmarks.cells_accuracy import PROBES, RATE, Site
from benchmarks.cells_groups import REPEATS, group, studio, without_repeats
from benchmarks.cells_strangers import among_themselves, named, without_doubles
from facecase.evaluation.metrics import named_at, right_scores


@pytest.fixture(scope="module")
def site():
    return Site()


@pytest.fixture(scope="module")
def shots(site, shared_data):
    folders = ["gallery", "strangers/bare", "strangers/mask", *(f"probes/{kind}" for kind in PROBES)]
    return {folder.removeprefix("probes/"): site.shots(shared_data / "faces" / folder) for folder in folders}


@pytest.fixture(scope="module")
def trials(site, shots):
    return dict(zip(shots, site.trials(shots["gallery"], *shots.values()), strict=True))


@pytest.mark.parametrize(
    ("kinds", "least"),
    [(["bare"], 0.975), (["mask", "sunglasses"], 0.89), (["drawn-sunglasses", "drawn-object"], 0.83)],
)
def test_people_named_when_one_stranger_in_a_hundred_is(trials, kinds, least):
    strangers = np.array([each.score for each in trials["strangers/bare"] + trials["strangers/mask"]])
    assert named_at(right_scores([each for kind in kinds for each in trials[kind]]), strangers, RATE) >= least


def test_the_default_threshold(trials):
    assert named(trials["bare"]) >= 95
    assert named(trials["mask"] + trials["sunglasses"]) >= 79
    assert named(trials["drawn-sunglasses"] + trials["drawn-object"]) >= 74
    assert not [each for kind in PROBES for each in trials[kind] if each.named and each.rank != 1]


@pytest.mark.parametrize("people", [1, 50, 500])
def test_strangers_stay_unknown(site, shots, people):
    for answers in site.trials(shots["gallery"][:people], shots["strangers/bare"], shots["strangers/mask"]):
        assert named(answers) <= 0.5


@pytest.mark.parametrize(("people", "others"), [(20, 0), (120, 0), (20, 480), (120, 380)])
def test_strangers_stay_unknown_where_they_and_some_cases_are_masked_and_of_one_population(site, shots, people, others):
    assert among_themselves(site, without_doubles(shots["strangers/mask"]), people, shots["gallery"][:others]) <= 0.5


@pytest.fixture(scope="module")
def orl(site, shared_data):
    return site.shots(shared_data / "orl")


@pytest.mark.parametrize(("people", "others"), [(5, 0), (20, 0), (20, 480)])
def test_strangers_stay_unknown_where_they_and_some_cases_are_from_one_studio(site, shots, orl, people, others):
    assert among_themselves(site, orl, people, shots["gallery"][:others]) <= 0.5


def test_many_photos_of_each_person_let_no_more_strangers_in(site, orl):
    assert among_themselves(site, orl, 20, draws=30, every_photo=True) <= 0.5


@pytest.mark.parametrize(("cover", "least"), [(None, 97.5), ("mask", 91), ("sunglasses", 86)])
def test_people_from_one_studio_are_named(site, orl, cover, least):
    assert studio(site, orl, cover) >= least


@pytest.mark.parametrize("name", REPEATS)
def test_strangers_stay_unknown_among_their_own_group(site, shared_data, name):
    people = without_repeats(group(site, shared_data, name), name)
    for enrolled in (5, 20, len(people) // 2):
        assert among_themselves(site, people, enrolled, draws=30) <= 0.5


def test_what_is_hidden_is_reported(site, shots):
    index = site.examiner.method.index()

    def share(kind, *parts):
        hidden = [index.search(shot.probe.description).occlusion.hidden for shot in shots[kind]]
        return np.mean([any(part in each for part in parts) for each in hidden])

    assert share("mask", "mouth") >= 0.97
    assert share("sunglasses", "eyes") >= 0.9
    assert max(share(kind, "eyes", "mouth") for kind in ("bare", "gallery", "strangers/bare")) <= 0.02
