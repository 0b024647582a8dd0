"""What another user of the machine, or of the network, can learn from a run with default settings."""

import json
import select
import socket
from pathlib import Path

import psutil
import pytest
import zmq
from fastapi import FastAPI
from fastapi.testclient import TestClient
from msgspec.structs import replace

from facecase import Client
from facecase.pipeline.sockets import events_url
from facecase.settings import Settings
from facecase.settings.added import save_cameras, saved_cameras
from facecase.settings.pipeline import Camera
from facecase.settings.web import Web
from facecase.synthetic.portraits import portrait
from facecase_services.cli.cameras import with_cameras
from facecase_services.demo import KNOWN
from facecase_services.demo.rtsp import RtspServer
from facecase_services.web.guard import Guard
from facecase_services.web.tokens import Tokens
from tests.support.running import Running
from tests.support.serving import serving


def test_events_reach_their_owner_alone_and_the_password_no_one(enrolled, cli, recording):
    url = cli("events-url").stdout.strip()
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber, RtspServer(recording(), 99) as camera:
        subscriber.linger, subscriber.rcvtimeo = 0, 120_000
        subscriber.connect(url)
        subscriber.subscribe(b"identity/door/")
        with Running(enrolled, "door=" + camera.url.replace("//", "//admin:canary@") + "?pw=canary", events="") as run:
            assert json.loads(subscriber.recv_multipart()[1])["person"] == KNOWN
            family = run.family()
            assert "canary" not in " ".join(word for each in family for word in each.cmdline())
            assert "facecase_services run door=rtsp://" in " ".join(family[0].cmdline())
            assert not [port for each in family for port in each.net_connections() if port.status == psutil.CONN_LISTEN]
            path = Path(url.removeprefix("ipc://"))
            assert (path.stat().st_mode & 0o077, path.parent.stat().st_mode & 0o077) == (0, 0)
            assert url in run.log


def test_a_long_data_folder_has_an_event_socket_too(tmp_path):
    settings = Settings(data=str(tmp_path / ("long " * 30)))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(events_url(settings).removeprefix("ipc://"))
    assert (settings.data_folder / "events.sock").is_socket()


@pytest.mark.parametrize(
    ("http", "plain", "status"), [("127.0.0.1:1", False, 200), ("0.0.0.0:1", False, 401), ("0.0.0.0:1", True, 200)]
)
def test_metrics_need_a_token_beyond_loopback(settings, http, plain, status):
    settings, app = replace(settings, http=http, web=Web(plain_http=plain)), FastAPI()
    for path in ("/metrics", "/healthz"):
        app.get(path)(lambda: "")
    client = TestClient(Guard(app, settings), "http://localhost")
    assert (client.get("/metrics").status_code, client.get("/healthz").status_code) == (status, 200)
    assert client.get("/metrics", headers={"authorization": f"Bearer {Tokens(settings).owner}"}).status_code == 200


def test_the_client_reads_the_config_file_that_the_environment_names(tmp_path, monkeypatch):
    with Client(tmp_path / "site") as client:
        client.enroll(KNOWN, portrait(KNOWN))
    (tmp_path / "site.toml").write_text('data = "site"')
    monkeypatch.setenv("FACECASE_CONFIG", str(tmp_path / "site.toml"))
    with Client() as client:
        assert [person.name for person in client.people()] == [KNOWN]


def test_run_with_a_source_leaves_the_pages_cameras_closed_and_saved(settings, recording):
    with RtspServer(recording(), 99) as camera, socket.create_server(("127.0.0.1", 0)) as private:
        yard = Camera(f"rtsp://127.0.0.1:{private.getsockname()[1]}/")
        save_cameras(settings, {"yard": yard})
        with serving(settings, f"door={camera.url}") as web:
            assert web.api.post("/api/cameras", json={"name": "yard", "url": camera.url}).status_code == 422
            web.api.post("/api/cameras", json={"name": "gate", "url": camera.url}).raise_for_status()
            web.running.wait_for("camera", camera="gate", up=True)
        assert {event["camera"] for event in web.running.events} == {"door", "gate"}
        assert not select.select([private], [], [], 0)[0]
        assert (list(saved := saved_cameras(settings)), saved["yard"]) == (["yard", "gate"], yard)
    assert with_cameras(settings, ("yard",)).cameras == {"yard": yard}
