"""`onvif://` sources and `facecase discover`."""

import json
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import onvif
import pytest
import zeep
from lxml import etree
from onvif.transport import ASYNC_TRANSPORT

from facecase import ConfigError
from facecase.settings.pipeline import Camera
from facecase_services.capture.connection import located
from facecase_services.capture.failures import CameraDown, PasswordRefused
from facecase_services.demo.clip import write_clip
from tests.support.cameras import Quiet, http_server
from tests.support.footage import RATE, visit
from tests.support.lan import camera_on, lan
from tests.support.onvif import onvif_services, profile

PORTS = {"main": 8554, "sub": 8555}


def chosen(camera):
    return [url and url.partition("profile=")[2].partition("&")[0] for url in (camera.url, camera.substream)]


@pytest.mark.parametrize("quirk", [{}, {"digest": True}, {"clock": timedelta(days=-9000)}])
def test_the_streams_are_taken_from_the_host_that_was_asked(quirk, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with onvif_services("p&ss <é>", PORTS, **quirk) as server:
        camera = located(Camera(f"onvif://{server.place}", password="p&ss <é>", rotate=90))
    assert camera.url == "rtsp://127.0.0.1:8554/live?profile=main&unicast=true"
    assert camera.substream == "rtsp://127.0.0.1:8555/live?profile=sub&unicast=true"
    assert (camera.username, camera.password, camera.rotate, server.refusals) == ("admin", "p&ss <é>", 90, 0)


@pytest.mark.parametrize("digest", [False, True])
def test_a_wrong_password_is_tried_once(digest):
    with onvif_services("right", PORTS, digest=digest) as server:
        with pytest.raises(PasswordRefused, match="refused the username or password"):
            located(Camera(f"onvif://admin:wrong@{server.place}"))
        assert server.refusals == 1
        with pytest.raises(PasswordRefused, match="none is set"):
            located(Camera(f"onvif://{server.place}"))


@pytest.mark.parametrize(
    ("profiles", "path", "streams"),
    [
        ([("only", 1, "H264", (1280, 720))], "", ["only", None]),
        (
            [("jpeg", 1, "JPEG", (2560, 1440)), ("a", 1, "H264", (1920, 1080)), ("b", 1, "H264", (1280, 720))],
            "",
            ["a", None],
        ),
        ([("a", 1, "H265", (3840, 2160)), ("b", 1, "H264", (640, 360)), ("c", 1, "H264", (176, 144))], "", ["a", "b"]),
        ([("unsized", 1), ("b", 1, "H264", (704, 576))], "", ["unsized", "b"]),
        (
            [("a", 1, "H264", (1280, 720)), ("b", 2, "H264", (1920, 1080)), ("c", 2, "H264", (640, 360))],
            "",
            ["a", None],
        ),
        (
            [("a", 1, "H264", (1280, 720)), ("b", 2, "H264", (1920, 1080)), ("c", 2, "H264", (640, 360))],
            "/2",
            ["b", "c"],
        ),
    ],
)
def test_the_main_stream_and_the_substream_are_picked(profiles, path, streams):
    with onvif_services("x", PORTS, [profile(*each) for each in profiles]) as server:
        assert chosen(located(Camera(f"onvif://admin:x@{server.place}{path}"))) == streams


def test_what_is_wrong_with_an_onvif_address_is_named():
    class Web(Quiet):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send(200, b"<html><p>Sign in</html>", {"Content-Type": "text/html"})

    with onvif_services("x", PORTS) as server, http_server(Web) as web:
        with pytest.raises(CameraDown, match="has no channel 3: it offers 1"):
            located(Camera(f"onvif://admin:x@{server.place}/3"))
        with pytest.raises(CameraDown, match="does not speak ONVIF"):
            located(Camera(f"onvif://admin:x@{web.place}"))
        with pytest.raises(ConfigError, match="has no path"):
            located(Camera(f"onvif://admin:x@{server.place}/stream1"))


def test_the_mock_s_answers_have_the_form_that_onvif_s_own_schemas_give():
    with onvif_services("x", PORTS) as server:
        located(Camera(f"onvif://admin:x@{server.place}"))
    folder = Path(onvif.__file__).with_name("wsdl")
    schemas = {
        prefix: zeep.Client(str(folder / f"{name}.wsdl"), transport=ASYNC_TRANSPORT).wsdl.types
        for prefix, name in (("tds", "devicemgmt"), ("trt", "media"))
    }
    assert len(server.answers) == 5
    for answer in server.answers:
        body = etree.fromstring(answer).find("{*}Body")[0]
        element = schemas[body.prefix].get_element(body.tag)
        element.render(etree.Element("again"), value=element.parse(body, schemas[body.prefix]))


def test_discover_lists_the_cameras_of_the_local_network_and_no_printer(program, tmp_path):
    def discover(host, *options):
        command = [*host, sys.executable, "-m", "facecase_services", "discover", "--seconds", "2", *options]
        return subprocess.run(command, capture_output=True, text=True, check=True)

    with lan(program("ip")) as (here, there):
        nothing = discover(here, "--json")
        assert not nothing.stdout and "no camera answered" in nothing.stderr
        with camera_on(there, "x", write_clip(tmp_path / "a.mkv", visit((320, 240), 1), RATE)) as url:
            found = discover(here, "--json")
    assert list(map(json.loads, found.stdout.splitlines())) == [{"url": url, "name": "Front door <b>", "model": "DC-1"}]
    assert not found.stderr
