"""Which faces of a track are described."""

import functools

import cv2
import pytest

from facecase.pipeline.detect.looks import Looks
from facecase.settings import Settings
from facecase.synthetic.portraits import portrait
from facecase.tracking import regions
from facecase.tracking.tracker import Track, TrackedDetection
from facecase.vision.detector import load_detector
from facecase.vision.picture import Picture
from tests.support.site import EILEEN, GRACE


@pytest.fixture(scope="module")
def watch(models):
    """Shows a track one face a sample, ten a second, and returns the times and the looks that were taken."""
    detector = load_detector(Settings(models=str(models)))

    @functools.cache
    def sample(width, name=EILEEN, blur=0):
        found = detector.detect(image := portrait(name))[0]
        scale = width / found.box[2]
        image = cv2.resize(cv2.GaussianBlur(image, (0, 0), blur) if blur else image, None, fx=scale, fy=scale)
        region, found = Picture.of(image), found.moved(scale, 0, 0)
        return region, TrackedDetection(found, regions.patch(region, found.pixel_box))

    def watch(*faces, curious=False, settled=False):
        track = Track(sample(*faces[0])[1], 0, 0, (0, 0), 0)
        looks, taken = Looks(track, detector, 24), {}
        for step, face in enumerate(faces):
            region, track.latest = sample(*face)
            track.seen = step / 10
            taken[step / 10] = looks.take(region, step / 10, curious, settled)
        watch.looks = looks
        return {time: look for time, look in taken.items() if look}

    return watch


def test_a_still_face_is_described_twice_and_then_every_five_seconds(watch):
    assert list(watch(*[(90,)] * 110)) == [0, 0.1, 5.2, 10.3]
    assert not watch.looks.is_wanted(11.5, curious=False)
    assert watch.looks.is_wanted(11.5, curious=True)


def test_curiosity_adds_a_third_look_at_once_and_more_at_a_pace(watch):
    assert list(watch(*[(90,)] * 10, curious=True)) == [0, 0.1, 0.2, 0.5, 0.8]


@pytest.mark.parametrize("face", [(18,), (90, EILEEN, 7)])
def test_a_face_too_poor_to_name_is_described_once_a_second_at_most_and_at_once_when_it_is_fit(watch, face):
    taken = watch(*[face] * 25, *[(90,)] * 6, curious=True)
    poor, fit = ([time for time, look in taken.items() if bool(look.reason) == side] for side in (True, False))
    assert poor[0] == 0 and len(poor) <= 3
    assert 2.5 <= fit[0] <= 2.8


def test_a_face_that_comes_closer_is_described_less_often_once_its_name_is_settled(watch):
    approach = [(round(28 * 1.04**step),) for step in range(32)]
    open_, settled = watch(*approach), watch(*approach, settled=True)
    assert len(settled) <= len(open_) - 2
    assert max(look.face.width for look in open_.values()) > 65
    assert max(look.face.width for look in settled.values()) > 45


@pytest.mark.parametrize("other", [(90, GRACE), (140, EILEEN)])
def test_another_face_or_a_jump_in_size_is_described_even_where_the_name_is_settled(watch, other):
    assert list(watch(*[(90,)] * 10, *[other] * 20, settled=True))[:3] == [0, 0.1, 1.0]
