"""Loopback cameras that misbehave as real ones do, and MediaMTX."""

import base64
import hashlib
import random
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress

import av
import yaml

from facecase_services.demo.rtsp import RtspServer, Session
from tests.support.waiting import free_port, wait_until_listening


class RtspCamera(RtspServer):
    """The demo's server, at another `speed`, on a given `port`, or with a `session` that misbehaves."""

    def __init__(self, recording, laps=1, *, speed=1, port=0, session=Session):
        class Paced(session):
            def packets(self):
                self.server.began = time.time()
                return ((when / speed, packets) for when, packets in super().packets())

        self._port = port
        super().__init__(recording, laps)
        self.RequestHandlerClass = Paced
        self.began = 0.0
        """The Unix time at which the latest client began to play."""

    def server_bind(self):
        self.server_address = "127.0.0.1", self._port
        super().server_bind()


def guarded(scheme, user, password):
    """A session that wants Basic or Digest authentication (RFC 2617)."""

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def admits(method, given):
        if scheme == "Basic":
            return given == "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        fields = urllib.request.parse_keqv_list(urllib.request.parse_http_list(given.removeprefix("Digest ")))
        return fields.get("response") == md5(md5(user, "camera", password), "once", md5(method, fields.get("uri", "")))

    class Guarded(Session):
        def answer(self, method, url, headers):
            if admits(method, headers.get("Authorization", "")):
                return super().answer(method, url, headers)
            return "401 Unauthorized", {"WWW-Authenticate": f'{scheme} realm="camera", nonce="once"'}, ""

    return Guarded


class Missing(Session):
    def answer(self, method, url, headers):
        return ("404 Not Found", {}, "") if method == "DESCRIBE" else super().answer(method, url, headers)


class Silent(Session):
    """Accepts the connection, and never answers."""

    def handle(self):
        with suppress(OSError):
            self.rfile.read()


class Freezing(Session):
    """Stops sending after one lap, with the socket open."""

    def packets(self):
        return ((when, packets) for when, packets in super().packets() if when < self.recording.seconds)


class Damaging(Session):
    """In its first lap, loses some packets and garbles others."""

    def packets(self):
        chance = random.Random(1)
        for when, packets in super().packets():
            if 0 < when < self.recording.seconds:
                garbled = (
                    each[:16] + chance.randbytes(len(each)) if chance.random() < 0.3 else each for each in packets
                )
                packets = [each for each in garbled if chance.random() < 0.9]
            yield when, packets


class Jumping(Session):
    """Its timestamps leap an hour ahead, or ten minutes back, every second."""

    def packets(self):
        for when, packets in super().packets():
            stamp = (round((when + (0, 3600, 3000)[int(when) % 3]) * 90_000) % 2**32).to_bytes(4)
            yield when, [each[:4] + stamp + each[8:] for each in packets]


class Midway(Session):
    """Begins between two key frames."""

    def packets(self):
        return ((when, packets) for when, packets in super().packets() if when > 0)


class WithOtherTracks(Session):
    def media(self):
        audio = ["m=audio 0 RTP/AVP 8", "a=rtpmap:8 PCMA/8000", "a=control:audio"]
        metadata = ["m=application 0 RTP/AVP 107", "a=rtpmap:107 vnd.onvif.metadata/90000", "a=control:events"]
        return [*audio, *super().media(), *metadata]


@contextmanager
def mediamtx(program, folder, user, password):
    """Yields the server's HOST:PORT. Anyone may publish, and reading takes the password."""
    port = free_port()
    settings = dict.fromkeys(["rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback"], False) | {
        "logLevel": "error",
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": user, "pass": password, "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": None},
    }
    (folder / "mediamtx.yml").write_text(yaml.safe_dump(settings))
    with subprocess.Popen([program, "mediamtx.yml"], cwd=folder) as server:
        try:
            wait_until_listening(server, port)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


class Publisher(threading.Thread):
    """Sends a file to an RTSP server at its own pace. It repeats the first frame until `go` is set."""

    def __init__(self, clip, url):
        super().__init__(daemon=True)
        self.clip, self.url, self.go, self.began = clip, url, threading.Event(), None

    def run(self):
        with av.open(self.clip) as source, av.open(self.url, "w", "rtsp", {"rtsp_transport": "tcp"}) as server:
            video = source.streams.video[0]
            stream, offset = server.add_stream_from_template(video), 0
            step = round(0.2 / video.time_base)
            for packet in source.demux(video):
                while packet.size and not self.began and not self.go.wait(0.2):
                    still = av.Packet(bytes(packet))
                    still.pts = still.dts = offset
                    still.time_base, still.stream, still.is_keyframe = video.time_base, stream, True
                    offset += step
                    server.mux(still)
                if packet.size:
                    self.began = self.began or time.time()
                    time.sleep(max(0, self.began + packet.dts * video.time_base - time.time()))
                    packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, stream
                    server.mux(packet)
