import pytest

from facecase import methods
from facecase.finding import find_faces
from facecase.photos import Photo
from facecase.portraits import NAMES, portrait
from facecase.settings import Settings
from facecase.vision.detector import load_detector


@pytest.fixture(scope="session")
def cells(models):
    return methods.load(Settings(models=str(models)))


@pytest.fixture(scope="session")
def describe(cells):
    return cells.describer().describe


@pytest.fixture(scope="session")
def detector(models):
    return load_detector(Settings(models=str(models)))


@pytest.fixture(scope="session")
def faces(detector):
    """The two portraits' faces."""
    return [find_faces(Photo(portrait(name)), detector)[0].face for name in NAMES]
