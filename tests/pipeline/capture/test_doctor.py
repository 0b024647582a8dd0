import json

import cv2
import numpy as np

from facecase.cases.base import open_base
from facecase.methods.examiner import Examiner
from facecase.synthetic import filming
from facecase.vision.photos import read_photo
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.footage import RATE, ROOM, film, photo
from tests.support.stored import identity, store
from tests.support.waiting import free_port


def clip(path, image=None):
    cast = [] if image is None else [filming.Appearance(image, 0, 2, (320, 180))]
    return film(path, 2, *cast)


def report(done):
    lines = map(json.loads, done.stdout.splitlines())
    return {(line.get("camera"), line["check"]): f"{line['status']} {line['detail']}" for line in lines}


def test_each_camera_is_judged_and_a_bad_one_hides_no_other(cli, tmp_path):
    far = clip(tmp_path / "far.mkv", photo(scale=0.25))
    blurred = clip(tmp_path / "blurred.mkv", cv2.GaussianBlur(photo(), (0, 0), 7))
    dead = f"rtsp://admin:c4nary@127.0.0.1:{free_port()}/x"
    with RtspServer(Recording.of(clip(tmp_path / "near.mkv", photo())), laps=100) as server:
        cameras = f"dead={dead}", f"near={server.url}", f"far={far}", f"empty={clip(tmp_path / 'empty.mkv')}"
        done = cli("doctor", *cameras, f"blurred={blurred}", "--method", "lbp", "--seconds", 2, "--json", code=1)
    found = report(done)
    assert found[None, "models"].startswith("ok")
    assert found[None, "redis"].startswith("ok")
    assert found[None, "people"].startswith("warning")
    assert found["dead", "stream"].startswith("failed")
    assert "640x360 at 15 frames" in found["near", "stream"]
    assert found["near", "faces"].startswith("ok")
    assert "too small" in found["far", "faces"]
    assert "too blurred" in found["blurred", "faces"]
    assert "none was seen" in found["empty", "faces"]
    assert "c4nary" not in done.stdout + done.stderr


def test_missing_models_and_redis_are_both_told(cli, tmp_path):
    redis = f"redis://:c4nary@127.0.0.1:{free_port()}"
    nowhere = {"FACECASE_MODELS": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    done = cli("doctor", clip(tmp_path / "a.mkv"), "--redis", redis, "--json", env=nowhere, code=3)
    found = report(done)
    assert "--method lbp" in found[None, "models"]
    assert found[None, "redis"].startswith("failed cannot reach")
    assert found["cam1", "stream"].startswith("ok")
    assert "c4nary" not in done.stdout + done.stderr


def test_a_damaged_list_of_added_cameras_hides_no_other(cli, settings, tmp_path):
    settings.data_folder.mkdir()
    (settings.data_folder / "cameras.json").write_text("{")
    (config := tmp_path / "site.toml").write_text(f'[cameras.door]\nurl = "{clip(tmp_path / "a.mkv")}"')
    found = report(cli("doctor", "--config", config, "--json"))
    assert found[None, "cameras"].startswith("warning") and "cameras.json is damaged" in found[None, "cameras"]
    assert found["door", "stream"].startswith("ok")


def test_it_says_how_to_turn_a_camera_and_judges_the_visits_that_it_has_had(cli, settings, tmp_path):
    frames = filming.frames(ROOM, [filming.Appearance(photo(), 0, 3, (320, 180))], 3, RATE)
    sideways = write_clip(tmp_path / "a.mkv", (np.rot90(frame).copy() for frame in frames), RATE)
    face = Examiner(settings).faces(read_photo(photo() // 4))[0].face
    with open_base(settings) as base:
        for camera in ["door"] * 5 + ["yard"] * 4:
            store(base, settings, identity(camera=camera), face)
    found = report(cli("doctor", f"door={sideways}", f"yard={clip(tmp_path / 'b.mkv', photo())}", "--json"))
    assert found["door", "picture"].endswith("rotate = 90") and "640x360" in found["door", "stream"]
    assert "in 5 of 5 visits the face is too dark" in found["door", "light"]
    assert found["door", "size"].startswith("ok")
    assert {check for camera, check in found if camera == "yard"} == {"stream", "faces"}
