"""Short clips of the demo portraits, and the fixtures that serve them."""

import functools

import cv2
import pytest

from facecase import Client
from facecase.synthetic import filming
from facecase.synthetic.portraits import portrait
from facecase_services.demo import KNOWN
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording

RATE = 15
ROOM = filming.backdrop(640, 360)


def photo(name=KNOWN, scale=1.0):
    return cv2.resize(portrait(name), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def film(path, seconds, *appearances, background=ROOM, rate=RATE):
    return write_clip(path, filming.frames(background, appearances, seconds, rate), rate)


def visit(size=(640, 360), seconds=3.0, name=KNOWN, start=0.4, end=1.6):
    """The frames of one short visit."""
    appearance = filming.Appearance(photo(name, min(size) / 450), start, end, (size[0] // 2, size[1] // 2))
    return filming.frames(filming.backdrop(*size), [appearance], seconds, RATE)


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """One visit every three seconds, in the codec and size asked for."""

    @functools.cache
    def make(codec="h264", size=(640, 360)):
        return Recording.of(write_clip(tmp_path_factory.mktemp("clip") / "visit.mkv", visit(size), RATE, codec))

    return make


@pytest.fixture
def enrolled(settings):
    """A data folder in which `KNOWN` is enrolled."""
    with Client(settings.data) as client:
        client.enroll(KNOWN, portrait(KNOWN))
    return settings.data
