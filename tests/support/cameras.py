"""Loopback cameras that misbehave as real ones do, and MediaMTX."""

import base64
import hashlib
import http.server
import ipaddress
import itertools
import random
import ssl
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import av
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from facecase_services.demo.rtsp import RtspServer, Session
from tests.support.waiting import free_port, wait_until_listening


class RtspCamera(RtspServer):
    """The demo's server, at another `speed`, on a given `port`, or with a `session` that misbehaves."""

    def __init__(self, recording, laps=1, *, speed=1, host="127.0.0.1", port=0, session=Session):
        class Paced(session):
            def packets(self):
                self.server.began = time.time()
                return ((when / speed, packets) for when, packets in super().packets())

        self._place = host, port
        super().__init__(recording, laps)
        self.RequestHandlerClass = Paced
        self.began = 0.0
        """The Unix time at which the latest client began to play."""

    def server_bind(self):
        self.server_address = self._place
        super().server_bind()


def admits(scheme, user, password, method, given):
    """Whether an Authorization header is right, for Basic or Digest authentication (RFC 2617)."""

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    if scheme == "Basic":
        return given == "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    fields = urllib.request.parse_keqv_list(urllib.request.parse_http_list(given.removeprefix("Digest ")))
    return fields.get("response") == md5(md5(user, "camera", password), "once", md5(method, fields.get("uri", "")))


def guarded(scheme, user, password):
    """A session that wants a password. Its class lists the times of the wrong ones in `refusals`."""

    class Guarded(Session):
        refusals = []

        def answer(self, method, url, headers):
            if admits(scheme, user, password, method, headers.get("Authorization", "")):
                return super().answer(method, url, headers)
            if "Authorization" in headers:
                self.refusals.append(time.time())
            return "401 Unauthorized", {"WWW-Authenticate": f'{scheme} realm="camera", nonce="once"'}, ""

    return Guarded


def answering(status):
    """A session that has this answer to DESCRIBE."""

    class Answering(Session):
        def answer(self, method, url, headers):
            return (status, {}, "") if method == "DESCRIBE" else super().answer(method, url, headers)

    return Answering


Missing = answering("404 Not Found")


class Waking(Session):
    """Answers after 20 s, as a battery camera or a relay does."""

    def answer(self, method, url, headers):
        time.sleep(20 * (method == "DESCRIBE"))
        return super().answer(method, url, headers)


class SlowToSend(Session):
    """Answers at once, and sends its first frame after 20 s."""

    def packets(self):
        return ((when + 20, packets) for when, packets in super().packets())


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


class Quiet(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def http_server(handler, certificate=None, host="127.0.0.1"):
    """Its `place` is HOST:PORT. With a `certificate` it speaks TLS."""
    with http.server.ThreadingHTTPServer((host, 0), handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate.path, certificate.key_path)
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.place, server.handle_error = f"{host}:{server.server_port}", lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def snapshots(jpegs, rate=15, password=None):
    """A handler that gives the picture of the moment, and is too busy for every seventh request."""
    began, requests = time.time(), itertools.count(1)

    class Snapshots(Quiet):
        def do_GET(self):
            if password and not admits("Digest", "admin", password, "GET", self.headers.get("Authorization", "")):
                self.send(401, b"", {"WWW-Authenticate": 'Digest realm="camera", nonce="once"'})
            elif next(requests) % 7 == 0:
                self.send(503, b"", {})
            else:
                self.send(200, jpegs[int((time.time() - began) * rate) % len(jpegs)], {"Content-Type": "image/jpeg"})

    return Snapshots


class Certificate:
    """Made out to `name`, and signed by itself unless it has an `issuer`. It is valid from and to so many `days`."""

    def __init__(self, path, name, *, issuer=None, is_authority=False, days=(-1, 30), address=None):
        self.key, self.name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
        signer, period = issuer or self, [datetime.now(UTC) + timedelta(each) for each in days]
        draft = x509.CertificateBuilder(signer.name, self.name, self.key.public_key(), x509.random_serial_number())
        draft = draft.not_valid_before(period[0]).not_valid_after(period[1])
        draft = draft.add_extension(x509.BasicConstraints(is_authority, None), True)
        if address:
            names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
            draft = draft.add_extension(names, False)
        signed, pem = draft.sign(signer.key, hashes.SHA256()), serialization.Encoding.PEM
        self.path, self.key_path = str(path), f"{path}.key"
        self.fingerprint = f"sha256:{signed.fingerprint(hashes.SHA256()).hex()}"
        path.write_bytes(signed.public_bytes(pem))
        Path(self.key_path).write_bytes(
            self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )


@contextmanager
def mediamtx(program, folder, user, password, certificate=None, **more):
    """Yields the server's HOST:PORT. Anyone may publish, and reading takes the password."""
    port = free_port()
    if certificate:
        more |= {"rtspEncryption": "strict", "rtspsAddress": f"127.0.0.1:{port}"}
        more |= {"rtspServerCert": certificate.path, "rtspServerKey": certificate.key_path}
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
    (folder / "mediamtx.yml").write_text(yaml.safe_dump(settings | more))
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
