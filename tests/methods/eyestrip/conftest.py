import pytest

from facecase import methods
from facecase.settings import Settings
from facecase.synthetic import portraits
from facecase.vision.finding import find_faces
from facecase.vision.hog import Hog
from facecase.vision.photos import Photo


@pytest.fixture(scope="session")
def method():
    return methods.load(Settings(method="eyestrip"))


@pytest.fixture(scope="session")
def describe(method):
    return method.describer().describe


@pytest.fixture(scope="session")
def faces():
    """The two portraits, as dlib finds them."""
    detector = Hog()
    return [find_faces(Photo(portraits.portrait(name)), detector)[0].face for name in portraits.NAMES]
