import pytest

from facecase import portraits
from facecase.finding import find_faces
from facecase.photos import Photo
from facecase.vision.hog import Hog


@pytest.fixture(scope="session")
def hog():
    return Hog()


@pytest.fixture(scope="session")
def sitters(hog):
    """Each portrait's picture, and the face that dlib finds in it."""
    pictures = [portraits.portrait(name) for name in portraits.NAMES]
    return [(picture, find_faces(Photo(picture), hog)[0]) for picture in pictures]
