"""The method on the two portraits and on made-up descriptions: no test data is needed."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from facecase import methods
from facecase.methods import Description, Hit, scores
from facecase.methods.lbp.descriptors import posed
from facecase.methods.lbp.distances import least_threshold, local_distances
from facecase.methods.lbp.index import voted
from facecase.methods.lbp.layout import LAYOUTS
from facecase.methods.lbp.reference import reference
from facecase.settings import Settings
from facecase.settings.lbp import Lbp
from facecase.synthetic.covers import cover
from facecase.vision.face import Face, cut

OPTIONS = [Lbp(descriptor, inhibition) for descriptor in LAYOUTS for inhibition in ("fitted", "paper", "none")]
NEEDED = scores.needed_strength(Settings(), methods.load(Settings(method="lbp")), 1)


def lbp(**options):
    method = methods.load(Settings(method="lbp", lbp=Lbp(**options)))
    return method.describer().describe, method.index()


def covered(face, kind, seed):
    return replace(face, image=cover(face.image, face.landmarks, kind, np.random.default_rng(seed))[0])


def filmed(picture, hog):
    """The face that dlib finds once the picture is moved, shrunk and compressed."""
    moved = cv2.warpAffine(picture, np.array([[0.95, 0.03, 20.4], [-0.03, 0.95, 17.7]]), (300, 320))
    frame = cv2.imdecode(cv2.imencode(".jpg", moved, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_COLOR)
    return cut(frame, hog.detect(frame)[0])


def test_one_person_is_known_bare_and_masked_and_the_other_is_not(sitters, hog):
    (picture, found), (other, _) = sitters
    describe, index = lbp()
    index.add("case", "Eileen", describe(found.face))
    masked, _ = cover(picture, found.detection.landmarks, "mask", np.random.default_rng(49))
    bare, behind_mask, stranger = (index.search(describe(filmed(each, hog))) for each in (picture, masked, other))
    assert min(bare.hits[0].strength, behind_mask.hits[0].strength) > NEEDED + 1
    assert stranger.hits[0].strength < 1
    assert "mouth" not in bare.occlusion.hidden
    assert behind_mask.occlusion.hidden[-2:] == ["nose", "mouth"]


@pytest.mark.parametrize(("kind", "hidden", "shown"), [("scarf", "mouth", "eyes"), ("sunglasses", "eyes", "mouth")])
def test_an_empty_index_reports_the_cover(sitters, kind, hidden, shown):
    describe, index = lbp()
    found = index.search(describe(covered(sitters[0][1].face, kind, 1)))
    assert (found.hits, found.reason) == ([], None)
    assert {hidden, shown} & set(found.occlusion.hidden) == {hidden}


@pytest.mark.parametrize("seed", range(6))
def test_the_same_mask_does_not_make_two_people_alike(sitters, seed):
    describe, index = lbp()
    case, probe = (describe(covered(found.face, "mask", seed)) for _, found in sitters)
    index.add("case", "Eileen", case)
    assert index.search(probe).hits[0].strength < 2
    assert np.isnan(index.agreement(describe(sitters[0][1].face), "case")[5, 2:4]).all()


@pytest.mark.parametrize("kind", [None, "mask", "sunglasses"])
def test_refinement_undoes_most_of_a_misalignment(sitters, kind):
    face, (sight, _) = sitters[0][1].face, reference()
    shown, corners = covered(face, kind, 1) if kind else face, np.array([[20, 80, 50], [20, 20, 80], [1, 1, 1]])
    right = np.linalg.inv(sight.refined(*posed(face))) @ corners
    starts = [posed(replace(shown, landmarks=face.landmarks + np.array(off))) for off in ((4, 5), (-5, -4))]
    ends = [sight.refined(grey, pose) @ right for grey, pose in starts]
    for (_, start), end in zip(starts, ends, strict=True):
        assert np.abs(end - corners).mean() < np.abs(start @ right - corners).mean() / 2


def test_what_is_no_face_matches_nothing(sitters):
    face = sitters[0][1].face
    describe, index = lbp()
    for odd in (
        replace(face, image=np.zeros_like(face.image)),
        replace(face, landmarks=face.landmarks + 1000),
        replace(face, strip=True),
        Face(np.zeros((1, 1, 3), np.uint8), np.zeros((5, 2), np.float32), 1, 1),
    ):
        index.add("case", "nobody", describe(odd))
        found = index.search(describe(odd))
        assert found.reason == "too much of the face is hidden"
        assert found.hits[0].strength < NEEDED


@pytest.mark.parametrize("options", OPTIONS, ids=lambda each: f"{each.descriptor}-{each.inhibition}")
def test_every_option_keeps_the_index_contract(sitters, options):
    describe, index = lbp(descriptor=options.descriptor, inhibition=options.inhibition, neighbours=3)
    first, second = (describe(found.face) for _, found in sitters)
    assert index.search(first).hits == []
    index.add("2", "Grace", second)
    index.add("1", "Eileen", first)
    index.refit()
    found = index.search(first)
    assert [(hit.owner, hit.case) for hit in found.hits] == [("Eileen", "1"), ("Grace", "2")]
    agreement = index.agreement(first, "1")
    assert np.allclose(agreement, np.where(found.occlusion.visible, 1, np.nan), equal_nan=True)
    index.remove("1")
    assert [hit.owner for hit in index.search(first).hits] == ["Grace"]
    with pytest.raises(ValueError, match="bytes"):
        index.search(Description(first.data[1:]))


def test_the_key_changes_with_the_description_alone():
    def key(**options):
        return methods.load(Settings(method="lbp", lbp=Lbp(**options))).key

    assert len({key(), key(refine=False), key(descriptor="multi"), key(descriptor="projected")}) == 4
    assert key() == key(inhibition="paper", neighbours=5)


def made_up(first, second):
    """A description whose first two units start with these counts. All else is 0."""
    units = np.zeros((36, 295), np.uint8)
    units[:2, 0] = first, second
    return LAYOUTS["multi"].pack(units, np.ones(36, bool), np.zeros(8))


@pytest.mark.parametrize(("threshold", "visible", "nearest"), [(100, [1, 0], "a"), (101, [1, 1], "b")])
def test_the_papers_rule_hides_a_unit_that_no_case_comes_near(threshold, visible, nearest):
    _, index = lbp(descriptor="multi", inhibition="paper", unit_threshold=threshold)
    index.add("1", "a", made_up(5, 0))
    index.add("2", "b", made_up(8, 10))
    found = index.search(made_up(5, 20))
    assert (found.occlusion.visible[0][:2], found.hits[0].owner) == (visible, nearest)


def test_the_papers_threshold_is_the_least_that_hides_no_validation_unit():
    layout = LAYOUTS["multi"]
    cases, validation = (
        np.array([layout.row(made_up(*each)) for each in pair]) for pair in ([(0, 0), (9, 9)], [(2, 9), (8, 3)])
    )
    assert least_threshold(local_distances(cases, units) for units in layout.units(validation)) == 3**2 + 1


def test_without_a_threshold_the_cases_validate_each_other():
    _, index = lbp(descriptor="multi", inhibition="paper")
    for case, count in enumerate([0, 1, 5]):
        index.add(str(case), str(case), made_up(count, 0))
    index.refit()
    assert index.search(made_up(5 + 4, 5)).occlusion.visible[0][:2] == [1, 0]


@pytest.mark.parametrize(("neighbours", "expected"), [(2, [("a", 6), ("b", 5)]), (3, [("b", 5), ("a", 5)])])
def test_two_near_cases_outvote_the_nearest(neighbours, expected):
    hits = voted([Hit("a", "1", 6), Hit("b", "2", 5)], list("abbc"), -np.array([10.0, 11, 12, 30]), neighbours)
    assert [(hit.owner, hit.strength) for hit in hits] == expected


def test_a_threshold_without_the_papers_rule_is_refused():
    with pytest.raises(ValueError, match="inhibition"):
        Lbp(unit_threshold=100)
