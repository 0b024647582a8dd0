import pytest

from facecase import methods
from facecase.settings import Settings
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.detector import load_detector
from facecase.vision.finding import find_faces
from facecase.vision.photos import Photo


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
