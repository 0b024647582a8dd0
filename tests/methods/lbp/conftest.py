import pytest

from facecase.synthetic import portraits
from facecase.vision.finding import find_faces
from facecase.vision.hog import Hog
from facecase.vision.photos import Photo


@pytest.fixture(scope="session")
def hog():
    return Hog()


@pytest.fixture(scope="session")
def sitters(hog):
    """Each portrait's picture, and the face that dlib finds in it."""
    pictures = [portraits.portrait(name) for name in portraits.NAMES]
    return [(picture, find_faces(Photo(picture), hog)[0]) for picture in pictures]
