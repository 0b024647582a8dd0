"""Cameras that are hard to connect to, and the causes that messages give."""

import io
import itertools
import ssl
from contextlib import ExitStack, closing

import av
import cv2
import numpy as np
import pytest

from facecase.pipeline.views import FrameCounts
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase_services.capture import network
from facecase_services.capture.connection import moments, packets
from facecase_services.capture.failures import CameraDown, PasswordRefused, Untrusted
from facecase_services.demo.clip import write_clip
from tests.support.cameras import (
    Certificate,
    Quiet,
    RtspCamera,
    answering,
    guarded,
    http_server,
    mediamtx,
    snapshots,
)
from tests.support.footage import RATE, visit
from tests.support.waiting import eventually, free_port

JPEG = cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tobytes()


def size_of(url, **settings):
    with closing(moments(Camera(url, **settings))) as stream:
        frame = next(stream)[1].frame
        return frame.width, frame.height


def problem(url, **settings):
    with pytest.raises(CameraDown) as raised:
        size_of(url, **settings)
    assert "canary" not in str(raised.value)
    return raised.value


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """As a recorder makes for itself: no authority's, and not made out to its address."""
    return Certificate(tmp_path_factory.mktemp("own") / "own.pem", "recorder.local")


@pytest.fixture(scope="module")
def relayed(program, recording, own, tmp_path_factory):
    """The URLs of one stream through MediaMTX: by RTSPS, and by UDP alone."""
    with ExitStack() as stack:
        camera = stack.enter_context(RtspCamera(recording("h264", (320, 240)), 999, speed=2))
        paths = {"live": {"source": camera.url, "rtspTransport": "tcp", "sourceOnDemand": True}}
        rtp = next(port for port in iter(free_port, None) if port % 2 == 0)
        udp = {"rtspTransports": ["udp"], "rtpAddress": f"127.0.0.1:{rtp}", "rtcpAddress": f"127.0.0.1:{rtp + 1}"}
        urls = {}
        for scheme, more in (("rtsps", {"certificate": own}), ("rtsp", udp)):
            server = mediamtx(
                program("mediamtx"), tmp_path_factory.mktemp("mtx"), "admin", "canary", paths=paths, **more
            )
            urls[scheme] = f"{scheme}://admin:canary@{stack.enter_context(server)}/live"
        yield urls


def test_a_camera_that_speaks_only_udp_connects_unless_tcp_is_asked_for(relayed):
    assert size_of(relayed["rtsp"]) == size_of(relayed["rtsp"], transport="udp") == (320, 240)
    assert "does not send video over TCP" in str(problem(relayed["rtsp"], transport="tcp"))


def test_udp_is_blamed_where_it_is_asked_for_in_vain(relayed, program, tmp_path, recording):
    with RtspCamera(recording("h264", (320, 240)), 99) as camera:
        paths = {"live": {"source": camera.url, "rtspTransport": "tcp", "sourceOnDemand": True}}
        with mediamtx(program("mediamtx"), tmp_path, "admin", "canary", paths=paths) as place:
            assert "over UDP" in str(problem(f"rtsp://admin:canary@{place}/live", transport="udp"))


@pytest.mark.parametrize("scheme", ["rtsps", "https"])
def test_a_camera_s_own_certificate_is_trusted_only_on_request(relayed, own, scheme, tmp_path):
    other = Certificate(tmp_path / "other.pem", "recorder.local")
    with http_server(snapshots([JPEG]), own) as server:
        url = relayed.get(scheme, f"https://{server.place}/picture")
        for settings in ({}, {"ca": other.path}, {"fingerprint": other.fingerprint}):
            refusal = problem(url, **settings)
            assert isinstance(refusal, Untrusted) and f'fingerprint = "{own.fingerprint}"' in str(refusal)
        digits = own.fingerprint[7:].upper()
        as_browsers_show_it = "SHA256:" + ":".join(digits[at : at + 2] for at in range(0, 64, 2))
        for settings in ({"ca": own.path}, {"fingerprint": own.fingerprint}, {"fingerprint": as_browsers_show_it}):
            assert size_of(url, **settings)


@pytest.mark.parametrize("scheme", ["rtsps", "https"])
def test_a_server_that_changes_its_certificate_after_the_check_is_refused(relayed, own, scheme, tmp_path, monkeypatch):
    """So FFmpeg itself verifies, whichever PyAV it comes with."""
    trusted = Certificate(tmp_path / "trusted.pem", "recorder.local")
    der = ssl.PEM_cert_to_DER_cert((tmp_path / "trusted.pem").read_text())
    monkeypatch.setattr(network, "_handshake", lambda *_, **__: der)
    with http_server(snapshots([JPEG]), own) as server:
        for settings in ({"fingerprint": trusted.fingerprint}, {}):
            assert problem(relayed.get(scheme, f"https://{server.place}/picture"), **settings)


def test_an_authority_vouches_for_the_right_name_only(tmp_path, monkeypatch):
    authority = Certificate(tmp_path / "authority.pem", "authority", is_authority=True)
    right = Certificate(tmp_path / "right.pem", "camera", issuer=authority, address="127.0.0.1")
    wrong = Certificate(tmp_path / "wrong.pem", "camera", issuer=authority, address="127.0.0.2")
    with http_server(snapshots([JPEG]), right) as good, http_server(snapshots([JPEG]), wrong) as bad:
        assert size_of(f"https://{good.place}/", ca=authority.path)
        assert "mismatch" in str(problem(f"https://{bad.place}/", ca=authority.path))
        assert size_of(f"https://{bad.place}/", fingerprint=wrong.fingerprint)
        assert isinstance(problem(f"https://{good.place}/"), Untrusted)
        monkeypatch.setenv("SSL_CERT_FILE", authority.path)  # where OpenSSL looks for the system's certificates
        assert size_of(f"https://{good.place}/")


def test_hls_is_read_or_the_trouble_with_its_segments_is_named(own, tmp_path):
    """FFmpeg passes no TLS option on to them. PyAV 18 then checks nothing, and PyAV 19 refuses."""
    segment = write_clip(tmp_path / "0.ts", visit((320, 240), 1), RATE).read_bytes()
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n0.ts\n#EXT-X-ENDLIST\n"

    class Hls(Quiet):
        def do_GET(self):
            self.send(200, segment if self.path.endswith(".ts") else playlist, {})

    with http_server(Hls) as plain, http_server(Hls, own) as secure:
        assert size_of(f"http://{plain.place}/live.m3u8") == (320, 240)
        url = f"https://{secure.place}/live.m3u8"
        if av.__version__.startswith("18."):
            assert size_of(url, fingerprint=own.fingerprint)
        else:
            assert "HLS segments" in str(problem(url, fingerprint=own.fingerprint))


def test_what_is_wrong_with_tls_is_named(tmp_path, own):
    expired = Certificate(tmp_path / "expired.pem", "camera", days=(-9, -2))
    (tmp_path / "empty.pem").write_text("")
    with http_server(snapshots([JPEG]), expired) as old, http_server(snapshots([JPEG])) as plain:
        assert "valid only from" in str(problem(f"https://{old.place}/", fingerprint=expired.fingerprint))
        assert "holds no certificate" in str(problem(f"https://{old.place}/", ca=str(tmp_path / "empty.pem")))
        assert "No such file" in str(problem(f"https://{old.place}/", ca=str(tmp_path / "none.pem")))
        assert "does not speak TLS" in str(problem(f"https://{plain.place}/"))


def test_cameras_use_no_proxy(relayed, own, monkeypatch):
    asked = []

    class Proxy(Quiet):
        def handle(self):
            asked.append(self.rfile.readline())

    with http_server(Proxy) as proxy, http_server(snapshots([JPEG], password="canary")) as camera:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://{proxy.place}")
        with pytest.raises(av.FFmpegError):
            av.open(f"http://{camera.place}/")
        assert eventually(lambda: asked).pop()
        asked.clear()
        assert size_of(f"http://admin:canary@{camera.place}/")
        monkeypatch.setenv("http_proxy", f"http://{proxy.place}")
        assert size_of(relayed["rtsps"], fingerprint=own.fingerprint)
    assert not asked


@pytest.mark.parametrize("path", ["/snapshot.jpg", "/cgi-bin/snapshot.cgi?channel=1", "/side%20door.jpg"])
def test_a_snapshot_address_gives_one_picture_after_another(path):
    with http_server(snapshots([JPEG])) as server, closing(moments(Camera(f"http://{server.place}{path}"))) as stream:
        times = [moment.time for _, moment in itertools.islice(stream, 8)]
    assert len(times) == 8 and times[-1] > 1


@pytest.mark.parametrize("password", ["pässwörd€", "a+b c%20d", "@:" * 22, "\\'\"`<>"])
@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_any_password_arrives(recording, scheme, password):
    with RtspCamera(recording("h264", (320, 240)), session=guarded(scheme, "ad@min", password)) as camera:
        assert size_of(camera.url, username="ad@min", password=password)


@pytest.mark.parametrize(
    ("session", "login", "words"),
    [
        (guarded("Digest", "admin", "x"), {}, "asks for a username and a password, and none is set"),
        (guarded("Digest", "admin", "x"), {"username": "admin", "password": "x "}, "ends with a space"),
        (answering("403 Forbidden"), {}, "may be locked"),
        (answering("453 Not Enough Bandwidth"), {}, "too many viewers"),
        (answering("503 Service Unavailable"), {}, "too many viewers"),
    ],
)
def test_a_camera_s_refusal_is_named(recording, session, login, words):
    with RtspCamera(recording("h264", (320, 240)), session=session) as camera:
        refusal = problem(camera.url, **login)
    assert words in str(refusal) and isinstance(refusal, PasswordRefused) == ("viewers" not in words)


def test_a_web_page_in_place_of_video_is_named(own):
    class Login(Quiet):
        def do_GET(self):
            self.send(200, b"<!doctype html><title>Sign in</title>", {"Content-Type": "text/html"})

    with http_server(Login) as web, http_server(Login, own) as secure:
        for url in (f"http://{web.place}/", f"rtsp://{web.place}/", f"rtsp://{secure.place}/"):
            assert "not with video" in str(problem(url)), url


def test_a_webcam_gets_its_size_and_no_packet_points_into_its_buffers(monkeypatch):
    """Raw video stands in for the device, whose buffers are gone once it is unplugged."""
    real_open, asked, buffers = av.open, [], []

    class Unplugged:
        def __init__(self, address, mode, layout, options, **_):
            asked.append((address, layout))
            self.raw = real_open(io.BytesIO(b"\x80" * 100_000), "r", "rawvideo", options)
            self.streams = self.raw.streams

        def demux(self, stream):
            for packet in itertools.islice(self.raw.demux(stream), 3):
                buffers.append(packet)
                yield packet
            raise av.error.OSError(19, "No such device")

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.raw.close()

    monkeypatch.setattr(av, "open", Unplugged)
    queued = []
    with pytest.raises(CameraDown, match=r"No such device\. Is it plugged in"):
        queued.extend(packets(source(Camera("2", size="64x48")), FrameCounts()))
    assert asked == [("/dev/video2", "v4l2")] and len(queued) == 3
    for buffer in buffers:
        buffer.update(bytes(buffer.size))
    frames = [moment.frame for decoder, packet in queued for moment in decoder.feed(packet, None, True, False)]
    assert [(frame.width, frame.height, frame.to_ndarray().any()) for frame in frames] == [(64, 48, True)] * 3
