"""Changing cameras through the API, the audit of cameras and tokens, and hosts that share a Redis."""

import json
import subprocess
import sys
import time

import msgspec
import pytest

from facecase.cases.base import open_base
from facecase.pipeline import hosts
from facecase.settings.added import added_cameras
from facecase.store import keys
from facecase_services.web.tokens import Holder, Tokens
from tests.support.cameras import Quiet, RtspCamera, http_server
from tests.support.running import Running
from tests.support.waiting import eventually, free_port

CANARY = "c4nary"


@pytest.fixture
def porch(web, request):
    """A camera whose password is in its URL, unless the test gives other settings."""
    settings = getattr(request, "param", {"url": f"rtsp://admin:{CANARY}@127.0.0.1:1/x?key={CANARY}"})
    web.api.post("/api/cameras", json={"name": "porch"} | settings).raise_for_status()
    yield lambda: added_cameras(web.settings)["porch"]
    web.api.delete("/api/cameras/porch")


def test_a_change_keeps_the_rest_and_shows_no_secret(web, porch):
    answer = web.api.patch("/api/cameras/porch", json={"rotate": 90, "aspect": "9:16", "bodies": False})
    assert {"rotate": 90, "address": "rtsp://127.0.0.1:1", "has_password": True}.items() <= answer.json().items()
    assert CANARY not in answer.text + web.api.get("/api/cameras/porch").text
    web.api.patch("/api/cameras/porch", json={"url": "rtsp://127.0.0.1:1/y", "aspect": None, "rotate": 0})
    camera = porch()
    assert (camera.url, camera.username, camera.password) == ("rtsp://127.0.0.1:1/y", "admin", CANARY)
    assert (camera.rotate, camera.aspect, camera.bodies) == (0, None, False)


@pytest.mark.parametrize(
    "porch",
    [
        {"url": f"onvif://admin:{CANARY}@127.0.0.1:1"},
        {"url": "http://127.0.0.1:1/", "username": "admin", "password": CANARY},
    ],
    indirect=True,
)
def test_a_saved_password_goes_to_no_new_address(web, porch):
    asked = []

    class Listener(Quiet):
        def do_GET(self):
            asked.append(self.headers.get("Authorization"))
            self.send(401, b"", {"WWW-Authenticate": 'Basic realm="x"'})

    before = porch()
    with http_server(Listener) as server:
        other = f"http://{server.place}/"
        blank = [{"substream": other, "password": ""}] * before.url.startswith("onvif")
        for changes in ({"url": other}, {"substream": other}, {"url": other, "username": "b"}, *blank):
            for answer in (
                web.api.patch("/api/cameras/porch", json=changes),
                web.api.post("/api/cameras/test", json=changes | {"name": "porch"}),
            ):
                assert answer.status_code == 422 and "give the password again" in answer.text
        assert not asked and porch() == before
        changes = {"name": "porch", "url": other, "username": "b", "password": "new"}
        assert "refused" in web.api.post("/api/cameras/test", json=changes).json()["problem"]
        assert asked == [None, "Basic YjpuZXc="]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"substream": "/etc/hostname", "password": "x", "username": "u"}, "write the address as"),
        ({"ca": "/etc/hostname"}, "ca"),
        ({"password_file": "/etc/hostname"}, "password_file"),
        ({"url": None}, "url"),
        ({"aspect": "wide"}, "16:9"),
        ({"zones": {"a": [[0, 0], [2, 0], [1, 1]]}}, "<= 1"),
        ({"zones": {"a\nb": [[0, 0], [1, 0], [1, 1]]}}, "a zone's name"),
    ],
)
def test_a_wrong_change_is_refused_and_nothing_is_lost(web, porch, changes, words):
    before, answer = porch(), web.api.patch("/api/cameras/porch", json=changes)
    assert answer.status_code == 422 and words in answer.json()["detail"] and porch() == before


def test_a_name_that_cannot_be_taken_is_given_the_rule(web):
    answer = web.api.post("/api/cameras", json={"name": "Front door", "url": "rtsp://127.0.0.1:1/"})
    assert answer.status_code == 422 and "as in Front-door" in answer.json()["detail"]


def test_the_audit_log_says_who_changed_a_camera_or_a_token(web, porch, cli):
    made = cli("token", "--add", "Noor", "--data", web.settings.data)
    noor = {"authorization": f"Bearer {made.stdout.strip()}"}
    for _ in range(2):
        web.api.patch("/api/cameras/porch", json={"password": "n3w"}, headers=noor).raise_for_status()
    web.api.delete("/api/cameras/porch", headers=noor).raise_for_status()
    cli("token", "--revoke", "Noor", "--data", web.settings.data)
    lines = cli("audit", "--limit", 5, "--json", "--data", web.settings.data).stdout
    entries = [(each["action"], each["subject"], each["by"] == "Noor") for each in map(json.loads, lines.splitlines())]
    assert entries == [
        ("add-camera", "porch", False),
        ("add-token", "Noor", False),
        ("change-camera", "porch (password)", True),
        ("remove-camera", "porch", True),
        ("revoke-token", "Noor", False),
    ]
    assert "n3w" not in lines and made.stdout.strip() not in lines


def test_without_redis_a_token_is_revoked_but_none_is_made(settings, cli):
    tokens, away = Tokens(settings), ("--redis", f"redis://127.0.0.1:{free_port()}")
    tokens.add(Holder("leaver", False))
    assert not cli("token", "--add", "unseen", *away, code=3).stdout
    assert "no entry" in cli("token", "--revoke", "leaver", *away).stderr
    assert [holder.name for holder in tokens.holders()] == ["owner"]


def test_hosts_that_share_a_redis_show_each_other_s_cameras(web, cli, recording, tmp_path):
    def others():
        return [(host["problems"], host["cameras"]) for host in web.api.get("/api/hosts").json()]

    redis, dead = cli("redis-url", "--data", web.settings.data).stdout.strip(), f"rtsp://a:{CANARY}@127.0.0.1:1/x"
    with RtspCamera(recording("h264", (320, 240)), 999) as camera:
        with Running(tmp_path, f"gate={camera.url}", f"yard={dead}", "--redis", redis) as run:
            run.ready()
            up = {"gate": True, "yard": False}
            eventually(lambda: [{each["camera"]: each["up"] for each in seen} for _, seen in others()] == [up])
            assert "Connection refused" in str(others()) and CANARY not in str(others())
        assert others() == []


def test_a_silent_host_is_shown_until_its_cameras_are_taken_over(settings):
    def heard(name, ago, *cameras):
        host = hosts.Host(name, name, time.time() - ago, [], [hosts.CameraHealth(each, True, None) for each in cameras])
        base.ask("HSET", keys.HOSTS, name, msgspec.json.encode(host))

    def listed():
        return {host.name: {each.camera: each.up for each in host.cameras} for host in hosts.hosts(base)}

    with open_base(settings) as base:
        heard("crashed", 60, "gate", "yard")
        heard("ancient", 8 * 86400, "roof")
        heard("new", 0, "gate")
        assert listed() == {"crashed": {"yard": False}, "new": {"gate": True}}
        assert "nothing has been heard since" in hosts.hosts(base)[0].problems[0]
        heard("new", 0, "gate", "yard")
        assert listed() == {"new": {"gate": True, "yard": True}} and base.ask("HLEN", keys.HOSTS) == 1


def test_neither_the_web_process_nor_the_help_loads_opencv_or_ffmpeg():
    imports = "import sys, facecase_services.web.server, facecase_services.cli.watching.discover; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", imports], capture_output=True, text=True, check=True).stdout.split()
    assert "fastapi" in loaded and not {"cv2", "av", "zeep"} & set(loaded)
