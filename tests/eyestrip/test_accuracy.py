import pytest

from benchmarks.eyestrip_accuracy import EVERYONE, HALVES, Study, few, orl_looks
from facecase.settings import Settings
from facecase.settings.eyestrip import EyeStrip
from facecase.vision.detector import load_detector


@pytest.fixture(scope="module", params=["yunet", "dlib"])
def study(request, shared_data, models):
    detector = load_detector(Settings(models=str(models), detector=request.param))
    return Study(orl_looks(shared_data, detector, ("bare", "side light")), EyeStrip())


def test_five_photos_a_person_find_nearly_everyone(study):
    assert study.ask("bare", EVERYONE, 5)[0] >= 98
    assert study.ask("side light", EVERYONE, 5)[0] >= 93


@pytest.mark.parametrize(
    ("groups", "photos", "least_named"), [(few(1), 1, 40), (few(2), 5, 85), (HALVES, 1, 45), (HALVES, 5, 82)]
)
def test_people_are_named_and_strangers_from_the_same_studio_are_not(study, groups, photos, least_named):
    _, named, strangers = study.ask("bare", groups, photos)
    assert named >= least_named and strangers <= 0.25
