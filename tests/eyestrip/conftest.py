import pytest

from facecase import methods, portraits
from facecase.finding import find_faces
from facecase.photos import Photo
from facecase.settings import Settings
from facecase.vision.hog import Hog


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
