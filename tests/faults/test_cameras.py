"""Cameras that misbehave. One `run` watches them all at once, which also shows that none holds up another."""

import json
import time
import urllib.request
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from facecase import Client
from facecase.synthetic.portraits import portrait
from facecase_services.demo import KNOWN
from tests.support import cameras
from tests.support.cameras import RtspCamera
from tests.support.running import Running
from tests.support.waiting import free_port

PASSWORDS = ["canary p@ss:/?#", "canary%23b"]
LOGINS = [(scheme, password, how) for scheme in ("Basic", "Digest") for password in PASSWORDS for how in ("url", "key")]
FAULTS = ["Missing", "Silent", "Freezing", "Damaging", "Jumping", "Midway", "WithOtherTracks"]
LATE_PORT = free_port()


@pytest.fixture(scope="module")
def run(recording, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cameras")
    with Client(folder) as client:
        client.enroll(KNOWN, portrait(KNOWN))
    with ExitStack() as stack:

        def serve(login="admin:canary", codec="h264", **options):
            server = stack.enter_context(RtspCamera(recording(codec, (320, 240)), 999, **options))
            return server.url.replace("//", f"//{login}@")

        tables = {name: {"url": serve(session=getattr(cameras, name))} for name in FAULTS}
        tables |= {codec: {"url": serve(codec=codec)} for codec in ("hevc", "mjpeg")}
        tables["late"] = {"url": f"rtsp://admin:canary@127.0.0.1:{LATE_PORT}/live?password=canary"}
        tables["wrong"] = {"url": serve(session=cameras.guarded("Digest", "admin", "other"))}
        tables["webcam"] = {"url": "/dev/video99"}
        for number, (scheme, password, how) in enumerate(LOGINS):
            session = cameras.guarded(scheme, "admin", password)
            url = serve(f"admin:{quote(password, safe='')}" if how == "url" else "admin", session=session)
            tables[f"login{number}"] = {"url": url} | ({"password": password} if how == "key" else {})
        (folder / "site.toml").write_text(
            "".join(
                f"[cameras.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
                for name, table in tables.items()
            )
        )
        http = f"127.0.0.1:{free_port()}"
        running = Running(folder, "--config", folder / "site.toml", http=http, env={"FACECASE_TOKEN": "secret"})
        running.http = http
        yield stack.enter_context(running).ready()


@pytest.mark.parametrize(
    "camera", ["hevc", "mjpeg", "Midway", "WithOtherTracks", *(f"login{n}" for n in range(len(LOGINS)))]
)
def test_it_names_the_visitor(run, camera):
    run.wait_for("identity", camera=camera, person=KNOWN)


@pytest.mark.parametrize("camera", ["Damaging", "Jumping"])
def test_a_bad_stream_keeps_its_connection_and_its_visits(run, camera):
    run.until(lambda: len(run.seen("left", camera=camera, person=KNOWN)) >= 3)
    assert len(run.seen("camera", camera=camera)) == 1
    assert all(0 <= event["duration"] < 10 for event in run.seen("left", camera=camera))


@pytest.mark.parametrize(
    ("camera", "words"),
    [
        ("wrong", "refused the username or password"),
        ("Missing", "no stream at that path"),
        ("Silent", "sends no video"),
        ("late", "Connection refused"),
        ("webcam", "No such file"),
    ],
)
def test_a_camera_that_is_down_gives_one_event_and_one_line(run, camera, words):
    assert words in run.wait_for("camera", camera=camera, up=False)["reason"]
    assert len(run.seen("camera", camera=camera)) == run.log.count(f"camera {camera}:") == 1


def test_a_frozen_camera_is_connected_again(run):
    down = run.wait_for("camera", camera="Freezing", up=False)
    run.wait_for("identity", down["received"], camera="Freezing", person=KNOWN)


def test_a_camera_comes_up_late_and_returns_with_another_codec_and_size(run, recording):
    for codec, size in (("h264", (640, 360)), ("hevc", (480, 640))):
        began = time.time()
        with RtspCamera(recording(codec, size), 99, port=LATE_PORT):
            x, y, width, height = run.wait_for("identity", began, camera="late", person=KNOWN)["box"]
            assert abs(x + width / 2 - size[0] / 2) < 40 and abs(y + height / 2 - size[1] / 2) < 60
        run.wait_for("camera", time.time() - 0.2, camera="late", up=False)


def test_outages_show_in_the_metrics_and_the_password_nowhere(run):
    def get(path):
        request = urllib.request.Request(f"http://{run.http}{path}", headers={"Authorization": "Bearer secret"})
        with urllib.request.urlopen(request) as answer:
            return answer.read().decode()

    run.until(lambda: 'facecase_camera_up{camera="wrong"} 0.0' in get("/metrics"))
    shown = [run.log, run.events, get("/metrics"), get("/api/cameras"), [each.cmdline() for each in run.family()]]
    assert "wrong" in shown[3] and "canary" not in str(shown)
