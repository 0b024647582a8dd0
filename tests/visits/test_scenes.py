"""Scenes and clips, from a real run to the API, and until they are deleted."""

import io
import os
import time

import av
import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from facecase import Client
from facecase.cases.base import open_base
from facecase.pipeline.match.maintenance import Maintenance
from facecase.settings.retention import Retention
from facecase.synthetic import filming
from facecase.synthetic.portraits import portrait
from facecase.visits.scenes import Caption, Filing, SceneFolder
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.footage import RATE, ROOM, photo, visit
from tests.support.running import Running
from tests.support.serving import serving
from tests.support.site import EILEEN, GRACE
from tests.support.staged import decoded
from tests.support.waiting import eventually


def frames_of(content):
    with av.open(io.BytesIO(content)) as file:
        assert "mp4" in file.format.name
        return [frame.to_ndarray(format="bgr24") for frame in file.decode(video=0)]


def shows_someone(frame):
    return np.abs(frame.astype(int) - ROOM).mean() > 8


def with_clips(tmp_path, url, more=""):
    (tmp_path / "site.toml").write_text(f'{more}\n[cameras.door]\nurl = "{url}"\nclips = true')
    return "--config", tmp_path / "site.toml"


def test_forgetting_takes_every_scene_and_clip_that_shows_the_person_and_no_other(settings, cli, tmp_path):
    """Eileen comes alone, then with Grace, and then Grace comes alone."""
    eileen, grace = photo(EILEEN, 0.8), photo(GRACE, 0.8)
    cast = [(eileen, 3, 4.5, 320), (eileen, 11, 12.5, 160), (grace, 11, 12.5, 480), (grace, 19, 20.5, 320)]
    appearances = [filming.Appearance(image, start, end, (x, 180)) for image, start, end, x in cast]
    clip = write_clip(tmp_path / "door.mp4", filming.frames(ROOM, appearances, 24, RATE), RATE, tune="film", bf="2")
    with Client(settings.data) as client:
        client.enroll_all((name, portrait(name)) for name in (EILEEN, GRACE))
    with Running(settings.data, *with_clips(tmp_path, clip)) as run:
        assert run.finish() == 0
    left = sorted(run.seen("left"), key=lambda event: (round(event["media_time"] / 4), event["box"][0]))
    assert [event["person"] for event in left] == [EILEEN, EILEEN, GRACE, GRACE]

    with serving(settings, "web", command="service") as web:
        for event in left:
            url = f"/api/visits/{event['id']}"
            scene = cv2.imdecode(np.frombuffer(web.api.get(f"{url}/scene").content, np.uint8), cv2.IMREAD_COLOR)
            details = web.api.get(f"{url}/scene/details").json()
            assert (scene.shape, details["size"], details["has_clip"]) == (ROOM.shape, [640, 360], True)
            assert shows_someone(scene) and abs(details["box"][0] - event["box"][0]) < 50
            seen = [shows_someone(frame) for frame in frames_of(web.api.get(f"{url}/clip").content)]
            assert (any(seen[:RATE]), sum(seen), any(seen[-RATE:])) == (False, pytest.approx(1.5 * RATE, abs=1), False)
            assert {web.anyone.get(f"{url}/{what}").status_code for what in ("scene", "clip")} == {401}
        cli("forget", EILEEN, "--yes")
        for what in ("scene", "clip"):
            assert [web.api.get(f"/api/visits/{each['id']}/{what}").status_code for each in left] == [404] * 3 + [200]
    assert {path.name.partition(".")[0] for path in (settings.data_folder / "scenes").iterdir()} == {left[3]["track"]}


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_live_camera_gives_a_clip(enrolled, settings, tmp_path, codec):
    recording = Recording.of(write_clip(tmp_path / "visit.mkv", visit(seconds=6), RATE, codec))
    with RtspServer(recording, 99) as camera, Running(enrolled, *with_clips(tmp_path, camera.url)):
        path = eventually(lambda: next((settings.data_folder / "scenes").glob("*.mp4"), None), 120)
        seen = [shows_someone(frame) for frame in frames_of(path.read_bytes())]
    assert any(seen) and not all(seen)


def test_a_clip_goes_on_while_someone_stands_with_their_back_turned(shared_data, settings, tmp_path):
    frames = (frame for _, frame in decoded(shared_data / "video/room.mp4", 2, 22.5))
    with Running(settings.data, *with_clips(tmp_path, write_clip(tmp_path / "room.mp4", frames, 10))) as run:
        assert run.finish() == 0
    (left,) = run.seen("left")
    seconds = len(frames_of((settings.data_folder / "scenes" / f"{left['track']}.mp4").read_bytes())) / 10
    assert left["reason"] == "no face seen" and 10 < left["duration"] < seconds


def test_with_crop_hours_0_none_is_kept(enrolled, settings, tmp_path):
    clip = write_clip(tmp_path / "visit.mp4", visit(), RATE)
    with Running(enrolled, *with_clips(tmp_path, clip, "[retention]\ncrop_hours = 0")) as run:
        assert run.finish() == 0
    assert run.seen("left") and not (settings.data_folder / "scenes").exists()


def filed(settings, track, *others, size=10, age=0):
    SceneFolder(settings).file(Filing("scene", (track,), Caption("", (1, 1), (track, *others)), bytes(size)))
    for path in (settings.data_folder / "scenes").glob(f"{track}.*"):
        os.utime(path, (time.time() - age,) * 2)


def held(settings):
    return {path.stem for path in (settings.data_folder / "scenes").glob("*.jpg")}


def test_the_oldest_go_at_the_cap_and_each_goes_with_its_crop(site):
    settings = replace(site.settings, retention=Retention(scene_mb=1))
    oldest, older, newest = (site.visit(GRACE).track for _ in range(3))
    for track, age in ((oldest, 300), (older, 200), (newest, 100)):
        filed(settings, track, size=400_000, age=age)
    filed(settings, "cropgone", age=150)
    filed(settings, "notyetstored")
    SceneFolder(settings).sweep(site.base)
    assert held(settings) == {older, newest, "notyetstored"}
    assert len(list((settings.data_folder / "scenes").iterdir())) == 6


def test_another_host_deletes_its_scenes_of_someone_forgotten(site, cli, tmp_path):
    site.enrol(GRACE)
    grace, beside, alone = site.visit(GRACE), site.visit(EILEEN), site.visit(EILEEN)
    far = replace(site.settings, data=str(tmp_path / "far"), redis=site.base.client.url)
    for tracks in ((grace.track,), (beside.track, grace.track), (alone.track,)):
        filed(far, *tracks)
    cli("forget", GRACE, "--yes")
    with open_base(far) as base:
        assert SceneFolder(far).scene(base, beside.track) is None
        Maintenance(base, far, site.recogniser).tidy(time.time())
        assert (held(far), SceneFolder(far).scene(base, alone.track)) == ({alone.track}, bytes(10))
