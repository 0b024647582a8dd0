import pytest

from benchmarks.eyestrip_accuracy import Study, judged_covered, orl_looks
from benchmarks.orl import EVERYONE, HALVES, few
from facecase.settings import Settings
from facecase.settings.eyestrip import EyeStrip
from facecase.vision.detector import load_detector


@pytest.fixture(scope="module", params=["yunet", "dlib"])
def detector(request):
    return request.param


@pytest.fixture(scope="module")
def study(detector, shared_data, models):
    loaded = load_detector(Settings(models=str(models), detector=detector))
    return Study(orl_looks(shared_data, loaded, ("bare", "side light")), EyeStrip())


def test_five_photos_a_person_find_nearly_everyone(study, detector):
    """dlib finds no face in one side-lit photo in ten."""
    assert study.ask("bare", EVERYONE, 5)[0] >= 97
    assert study.ask("side light", EVERYONE, 5)[0] >= {"yunet": 94, "dlib": 77}[detector]


@pytest.mark.parametrize(
    ("groups", "photos", "least_named"), [(few(1), 1, 40), (few(2), 5, 78), (HALVES, 1, 45), (HALVES, 5, 78)]
)
def test_people_are_named_and_strangers_from_the_same_studio_are_not(study, groups, photos, least_named):
    _, named, strangers = study.ask("bare", groups, photos)
    assert named >= least_named and strangers <= 0.25


def test_most_real_sunglasses_count_as_covered(shared_data, settings):
    covered, faces = judged_covered(shared_data / "faces" / "probes" / "sunglasses", load_detector(settings))
    assert covered >= 0.75 * faces > 0
