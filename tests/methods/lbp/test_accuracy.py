"""What the method promises on real faces, with either detector."""

import itertools

import av
import numpy as np
import pytest

from benchmarks.lbp_accuracy import ask, ask_plainly, orl_faces
from benchmarks.orl import EVERYONE, HALVES, few, galleries
from facecase import methods
from facecase.methods import scores
from facecase.settings import Settings
from facecase.settings.lbp import Lbp
from facecase.vision.detector import load_detector
from facecase.vision.finding import choose, find_faces
from facecase.vision.photos import Photo, photo_files, read_photo

SETTINGS = Settings(method="lbp")
METHOD = methods.load(SETTINGS)
KINDS = ("bare", "mask", "sunglasses")


@pytest.fixture(scope="module", params=["dlib", "yunet"])
def detector(request, models):
    return load_detector(Settings(detector=request.param, models=str(models)))


@pytest.fixture(scope="module")
def orl(shared_data, detector):
    return orl_faces(shared_data, detector, KINDS)


def described(photos, detector):
    describer, found = METHOD.describer(), ((photo, find_faces(photo, detector)) for photo in photos)
    return [describer.describe(choose(faces, photo, "central").face) for photo, faces in found if faces]


def share_named(cases, probes):
    index, needed = METHOD.index(), scores.needed_strength(SETTINGS, METHOD, len(cases))
    for number, case in enumerate(cases):
        index.add(str(number), str(number), case)
    return np.mean([index.search(probe, 1).hits[0].strength >= needed for probe in probes])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("groups", "photos", "least_bare", "least_covered"),
    [(few(1), 1, 60, 35), (few(2), 1, 60, 35), (HALVES, 1, 60, 35), (HALVES, 5, 90, 60)],
    ids=["one person", "two people", "one photo", "five photos"],
)
def test_orl_people_are_named_and_strangers_are_not(orl, kind, groups, photos, least_bare, least_covered):
    answers = ask(Lbp(), orl, kind, galleries(groups, photos))
    assert answers.strangers_named <= 0.25
    assert answers.named_right >= (least_bare if kind == "bare" else least_covered)


def test_inhibition_doubles_the_masked_people_named(orl):
    plain, inhibited, default = (
        asker(options, orl, "mask", galleries(HALVES, 1)).named_at_1_percent
        for asker, options in ((ask_plainly, Lbp("multi", "none")), (ask_plainly, Lbp("multi")), (ask, Lbp()))
    )
    assert default > inhibited >= 2 * plain > 0


def test_sunglasses_cost_the_alignment_under_three_points(orl):
    everyone = galleries(EVERYONE, 1)
    placed, detected = (ask(Lbp(), orl, kind, everyone).rank1 for kind in ("sunglasses, placed", "sunglasses"))
    assert detected > max(placed - 3, 78)


def test_one_camera_and_one_light_do_not_make_strangers_known(shared_data, detector, orl):
    people = []
    for folder in sorted((shared_data / "video" / "signers").iterdir()):
        frames = []
        for clip in sorted(folder.iterdir()):
            with av.open(clip) as video:
                frames += [
                    each.to_ndarray(format="bgr24") for each in itertools.islice(video.decode(video=0), 0, None, 25)
                ]
        people.append(described((Photo(frame[:300, 150:490]) for frame in frames), detector))
    from_elsewhere = [METHOD.describer().describe(orl["bare"][person, 1]) for person in range(1, 20)]
    for others in ([], from_elsewhere):
        strangers = [share_named([own[0], *others], theirs) for own, theirs in itertools.permutations(people, 2)]
        assert max(strangers) == 0
        assert np.mean([share_named([own[0], *others], own[1:]) for own in people]) > 0.6


@pytest.mark.parametrize("detector", ["yunet"], indirect=True)
def test_strangers_from_the_news_are_not_named(shared_data, detector):
    gallery, *strangers = (
        described(map(read_photo, photo_files(shared_data / "faces" / folder)), detector)
        for folder in ("gallery", "strangers/bare", "strangers/mask")
    )
    for probes, cases in itertools.product(strangers, (gallery, gallery[:1])):
        assert share_named(cases, probes) <= SETTINGS.stranger_rate
