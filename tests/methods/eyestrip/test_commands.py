import json
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from facecase.synthetic import filming
from facecase.synthetic.covers import cover
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.finding import find_faces
from facecase.vision.hog import Hog
from facecase.vision.photos import Photo
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.running import Running

KNOWN, STRANGER = NAMES


@pytest.fixture
def offline(tmp_path):
    return {"FACECASE_METHOD": "eyestrip", "FACECASE_MODELS": str(tmp_path / "no models")}


def test_it_names_over_rtsp_with_no_model_files(cli, settings, offline, tmp_path):
    bare = portrait(KNOWN)
    cv2.imwrite(tmp_path / f"{KNOWN}.jpg", bare)
    cli("enroll", tmp_path / f"{KNOWN}.jpg", env=offline)
    landmarks = find_faces(Photo(bare), Hog())[0].detection.landmarks
    masked, _ = cover(bare, landmarks, "mask", np.random.default_rng(49))  # one under which dlib finds the face
    pictures, cameras = {"bare": bare, "masked": masked, "stranger": portrait(STRANGER)}, []
    with ExitStack() as stack:
        for name, picture in pictures.items():
            frames = filming.frames(
                filming.backdrop(480, 360), [filming.Appearance(picture, 0.4, 3, (240, 180))], 5, 10
            )
            recording = Recording.of(write_clip(tmp_path / f"{name}.mkv", frames, 10))
            cameras.append(f"{name}={stack.enter_context(RtspServer(recording, 99)).url}")
        run = stack.enter_context(Running(settings.data, *cameras, env=offline)).ready()
        for camera in ("bare", "masked"):
            assert run.wait_for("identity", camera=camera, person=KNOWN)["method"] == "eyestrip"
        run.wait_for("identity", camera="stranger", status="unknown")
    assert not run.seen("identity", camera="stranger", status="known")


def test_a_ready_cut_strip_is_enrolled_and_names_the_face(cli, offline, faces, tmp_path):
    (left, y), (right, _) = faces[0].landmarks[:2].astype(int)
    cv2.imwrite(tmp_path / "eyes.png", faces[0].image[y - 16 : y + 11, left - 21 : right + 21])
    cli("enroll", tmp_path / "eyes.png", "--strip", "--name", KNOWN, env=offline)
    for name in NAMES:
        cv2.imwrite(tmp_path / f"{name}.png", portrait(name))
    done = cli("identify", "--json", *(tmp_path / f"{name}.png" for name in NAMES), env=offline)
    assert [json.loads(line)["person"] for line in done.stdout.splitlines()] == [KNOWN, None]


def test_strangers_keep_their_limit_against_500_people(cli, shared_data):
    faces = shared_data / "faces"
    folders = ["--gallery", faces / "gallery", "--probes", faces / "probes" / "mask"]
    folders += ["--strangers", faces / "strangers" / "bare", "--strangers", faces / "strangers" / "mask"]
    masked, *strangers, _ = map(
        json.loads, cli("evaluate", "--method", "eyestrip", "--json", *folders).stdout.splitlines()
    )
    assert masked["rank1"]["value"] > 0.4
    assert [each["far"]["value"] <= 0.005 for each in strangers] == [True, True]
