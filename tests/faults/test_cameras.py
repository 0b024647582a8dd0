"""Cameras that misbehave. One `run` watches them all at once, which also shows that none holds up another."""

import itertools
import json
import time
import urllib.request
from contextlib import ExitStack
from urllib.parse import quote

import cv2
import pytest

from facecase import Client
from facecase.synthetic.portraits import portrait
from facecase_services.capture.failures import retry_delay
from facecase_services.demo import KNOWN
from tests.support import cameras
from tests.support.cameras import RtspCamera
from tests.support.footage import visit
from tests.support.onvif import onvif_camera
from tests.support.running import Running
from tests.support.waiting import free_port

PASSWORDS = ["canary p@ss:/?#", "canary%23b"]
LOGINS = [(scheme, password, how) for scheme in ("Basic", "Digest") for password in PASSWORDS for how in ("url", "key")]
FAULTS = ["Missing", "Silent", "Freezing", "Damaging", "Jumping", "Midway", "WithOtherTracks", "Waking", "SlowToSend"]
LONG_PASSWORD = "canary" + "!$&()*+,;=@:^~{}|<>" * 2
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
        locking = cameras.guarded("Digest", "admin", "other")
        tables["wrong"] = {"url": serve(session=locking), "substream": serve(session=locking)}
        (folder / "mended.secret").write_text("canary typo")
        mended = serve("admin", session=cameras.guarded("Digest", "admin", LONG_PASSWORD))
        tables["mended"] = {"url": mended, "password_file": "mended.secret"}
        jpegs = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in visit((320, 240), 6, end=3.5)]
        snapshots = stack.enter_context(cameras.http_server(cameras.snapshots(jpegs, password="canary")))
        tables["snapshot"] = {"url": f"http://admin:canary@{snapshots.place}/snapshot.jpg"}
        onvif = stack.enter_context(onvif_camera(recording("h264", (320, 240)), "canary"))
        tables["onvif"] = {"url": f"onvif://{onvif.place}", "password": "canary"}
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
        running.http, running.folder, running.locking, running.onvif = http, folder, locking, onvif
        yield stack.enter_context(running).ready()


@pytest.mark.parametrize(
    "camera", ["hevc", "mjpeg", "onvif", "Midway", "WithOtherTracks", *(f"login{n}" for n in range(len(LOGINS)))]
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


def test_a_frozen_camera_is_stale_and_then_connected_again(run):
    def stale():
        request = urllib.request.Request(f"http://{run.http}/api/cameras", headers={"Authorization": "Bearer secret"})
        with urllib.request.urlopen(request) as answer:
            return {each["camera"] for each in json.load(answer) if each["stale"]}

    run.until(lambda: "Freezing" in stale())
    run.until(lambda: not stale() & {"hevc", "wrong"})
    down = run.wait_for("camera", camera="Freezing", up=False)
    run.wait_for("identity", down["received"], camera="Freezing", person=KNOWN)


def test_a_camera_comes_up_late_and_returns_with_another_codec_and_size(run, recording):
    for codec, size in (("h264", (640, 360)), ("hevc", (480, 640))):
        began = time.time()
        with RtspCamera(recording(codec, size), 99, port=LATE_PORT):
            x, y, width, height = run.wait_for("identity", began, camera="late", person=KNOWN)["box"]
            assert abs(x + width / 2 - size[0] / 2) < 40 and abs(y + height / 2 - size[1] / 2) < 60
        run.wait_for("camera", time.time() - 0.2, camera="late", up=False)


@pytest.mark.parametrize("camera", ["Waking", "SlowToSend"])
def test_a_camera_whose_first_frame_takes_20_seconds_connects(run, camera):
    run.wait_for("identity", camera=camera, person=KNOWN)
    assert [event["up"] for event in run.seen("camera", camera=camera)] == [False, True]


def test_a_snapshot_address_is_a_camera(run):
    run.until(lambda: [each for each in run.seen("left", camera="snapshot", person=KNOWN) if each["duration"] > 2])
    assert [event["up"] for event in run.seen("camera", camera="snapshot")] == [True]


def test_an_onvif_camera_s_substream_is_watched(run):
    run.until(lambda: run.onvif.streams["sub"].began)


def test_a_refused_password_is_not_tried_again_within_a_minute(run):
    first = run.until(lambda: run.locking.refusals)[0]
    run.until(lambda: time.time() > first + 20)
    assert all(each - first > 59 for each in run.locking.refusals[1:])
    attempts = itertools.accumulate(retry_delay(number, number) for number in range(1, 6))
    assert sum(each < 1800 for each in attempts) <= 2


def test_a_mended_password_file_is_tried_at_once(run):
    assert len(LONG_PASSWORD) == 44 and "refused" in run.wait_for("camera", camera="mended")["reason"]
    (run.folder / "mended.secret").write_text(f"{LONG_PASSWORD} \n\n")
    run.wait_for("camera", seconds=30, camera="mended", up=True)


def test_outages_show_in_the_metrics_and_the_password_nowhere(run):
    def get(path):
        request = urllib.request.Request(f"http://{run.http}{path}", headers={"Authorization": "Bearer secret"})
        with urllib.request.urlopen(request) as answer:
            return answer.read().decode()

    run.until(lambda: 'facecase_camera_up{camera="wrong"} 0.0' in get("/metrics"))
    shown = [run.log, run.events, get("/metrics"), get("/api/cameras"), [each.cmdline() for each in run.family()]]
    assert "wrong" in shown[3] and "canary" not in str(shown)
