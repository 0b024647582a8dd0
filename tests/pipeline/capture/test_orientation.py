"""Sideways, upside-down and squeezed cameras are corrected, and no others."""

import itertools

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase import Client
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.capture.orientations import orientations
from facecase.pipeline.detect.upright import OrientationCheck
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Feedback
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.synthetic import filming
from facecase.vision.detector import load_detector
from facecase.vision.orientation import Orientation
from facecase.vision.picture import Picture
from facecase_services.capture.decoder import Decoder
from tests.support.footage import ROOM, film, photo
from tests.support.running import Running

ODD = ["sideways", "upside-down", "squeezed", "squeezed-flagged"]


@pytest.fixture(scope="module")
def detector(models):
    return load_detector(Settings(models=str(models)))


def samples(clip, seconds=15):
    with av.open(clip) as file:
        stream, last = file.streams.video[0], -1
        decoder = Decoder(stream, FrameCounts())
        for frame in itertools.takewhile(lambda frame: frame.time < seconds, file.decode(stream)):
            if frame.time - last > 0.15:
                yield (last := frame.time), decoder.picture(frame)


def noticed(detector, pictures, start=None, **settings):
    gate, check = Gate(Camera("clip", **settings), start), OrientationCheck(detector)
    for time, picture in pictures:
        check.update(gate.regions(picture, time, Feedback()), gate.scope, time)
        if check.wanted:
            break
    return check.wanted


def test_each_odd_clip_names_the_people_of_the_plain_one_and_calls_none_a_stranger(shared_data, settings):
    clips = {name: shared_data / "odd-cameras" / f"{name}.mp4" for name in ["plain", *ODD]}
    with Client(settings.data) as client:
        pictures = dict(samples(clips["plain"]))
        for number, time in enumerate((2, 7)):
            image = pictures[min(pictures, key=lambda each: abs(each - time))].bgr()
            for place, strip in enumerate(np.array_split(image[:, :1200], 4, 1)):
                client.enroll(f"visitor {number}{place}", strip.copy())
    with Running(settings.data, *(f"{name}={clip}" for name, clip in clips.items())) as run:
        assert run.finish() == 0
    named = {name: {event["person"] for event in run.seen("left", camera=name, status="known")} for name in clips}
    assert len(named["plain"]) == 8
    for name in ODD:
        assert len(named[name]) >= 7 and not run.seen("identity", camera=name, status="unknown"), name
    assert run.log.count("judging by its faces") == 3 and "turned 270° clockwise" in run.log


def test_no_upright_clip_is_turned_or_stretched(shared_data, detector):
    clips = [each for each in shared_data.rglob("*") if each.suffix in (".mp4", ".mkv")]
    upright = [each for each in clips if each.stem not in ODD and "signers" not in each.parts]
    upright += sorted(each for each in clips if "signers" in each.parts)[::8]
    assert len(upright) > 8
    assert [clip for clip in upright if noticed(detector, samples(clip, 10))] == []


@pytest.fixture(scope="module")
def crowd(shared_data):
    return list(samples(shared_data / "door" / "crowd.mp4", 5))


@pytest.mark.parametrize(("across", "down"), [(1, 1), (0.5, 1), (1, 0.5)])
@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_real_footage_is_corrected(detector, crowd, rotate, across, down):
    def spoilt(picture):
        turned = picture.oriented(-rotate % 360, 1)
        return turned.part((0, 100, 600, 450)).resized(across, down) if rotate % 180 else turned.resized(across, down)

    right = Orientation(rotate, down / across)
    assert noticed(detector, ((time, spoilt(each)) for time, each in crowd)) == (
        right if right != Orientation() else None
    )


def test_a_tall_picture_of_upright_faces_is_not_stretched(detector, crowd):
    assert noticed(detector, ((time, each.part((230, 0, 340, 600)).resized(1, 1)) for time, each in crowd)) is None


def test_a_setting_overrules_the_faces(detector, crowd):
    assert noticed(detector, ((time, each.oriented(180, 1)) for time, each in crowd), rotate=0) is None
    assert noticed(detector, ((time, each.resized(0.5, 1)) for time, each in crowd), aspect="2:3") is None


def test_a_wrong_correction_is_taken_back(detector, crowd):
    assert noticed(detector, crowd, Orientation(90)) == Orientation()


def test_a_picture_that_lies_sideways_turns_no_camera(detector, tmp_path):
    room, poster = ROOM.copy(), cv2.rotate(photo(scale=0.5), cv2.ROTATE_90_CLOCKWISE)
    room[40 : 40 + poster.shape[0], 200 : 200 + poster.shape[1]] = poster
    noise = np.random.default_rng(0).integers(0, 255, (12, 12, 3), np.uint8)
    passing = filming.Appearance(cv2.resize(noise, (300, 120)), 0, 6, (280, 270))
    pictures = list(samples(film(tmp_path / "poster.mkv", 6, passing, background=room)))
    gate, check = Gate(Camera("clip")), OrientationCheck(detector)
    for time, picture in pictures:
        gate.regions(picture, time, Feedback())
        check.update([picture], gate.scope, time)
        assert time > 0 or check.doubts(time)
    assert check.wanted is None and not check.doubts(time)


@pytest.mark.parametrize(
    ("size", "settings", "upright"),
    [
        ((960, 1080), {"aspect": "16:9"}, (1920, 1080)),
        ((704, 288), {"aspect": "4:3"}, (704, 528)),
        ((1920, 1088), {"aspect": "16:9"}, (1920, 1088)),
        ((1920, 1080), {"rotate": 90}, (1080, 1920)),
        ((960, 1080), {"rotate": 90, "aspect": "9:16"}, (1080, 1920)),
        ((720, 1280), {"rotate": 270, "aspect": "16:9"}, (1280, 720)),
        ((1280, 720), {"rotate": 90, "aspect": "16:9"}, (720, 1280)),
        ((8000, 4000), {"aspect": "4:1"}, (8192, 2048)),
    ],
)
def test_settings_give_the_picture_its_shape(size, settings, upright):
    width, height = size
    planes = np.zeros((height, width), np.uint8), *np.zeros((2, height // 2, width // 2), np.uint8)
    gate = Gate(Camera("clip", **settings))
    gate.regions(Picture(*planes, False, False), 0, Feedback())
    assert gate.scope.size == upright


@given(st.data(), st.integers(2, 40), st.integers(2, 40))
def test_any_orientation_leads_to_any_other(data, columns, rows):
    luma = cv2.resize(np.array([[0, 80], [160, 240]], np.uint8), (4 * columns + 1, 4 * rows))
    frame = Picture(luma, *np.zeros((2, 2 * rows, 2 * columns + 1), np.uint8), False, False)
    applied, wanted = (data.draw(st.sampled_from(orientations(Camera("clip"), *frame.box[2:]))) for _ in range(2))
    direct = frame.oriented(wanted.rotate, wanted.stretch)
    indirect = frame.oriented(applied.rotate, applied.stretch).oriented(*wanted.after(applied))
    assert indirect.box[2] / indirect.box[3] == pytest.approx(direct.box[2] / direct.box[3])
    assert cv2.absdiff(cv2.resize(indirect.y, direct.box[2:]), direct.y).max() < 20
    assert direct.u.shape == tuple((side + 1) // 2 for side in direct.y.shape)
