"""A small RTSP server on loopback that plays one clip to each client, over TCP (RFC 2326). FFmpeg makes the RTP."""

import email
import itertools
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Self

import av

_MEDIA = {"h264": "H264", "hevc": "H265", "mjpeg": "JPEG"}


@dataclass(frozen=True)
class Recording:
    """A clip as RTP: each frame's time in seconds, with its packets."""

    codec: str
    frames: list[tuple[float, list[bytes]]]
    seconds: float

    @classmethod
    def of(cls, clip: Path) -> Self:
        """The clip must repeat its parameter sets at key frames, as cameras do."""
        written, frames = _Packets(), []
        options = {"packetsize": "1400", "rtpflags": "skip_rtcp", "payload_type": "96"}
        with av.open(clip) as source, av.open(written, "w", "rtp", container_options=options) as rtp:
            video = source.streams.video[0]
            stream = rtp.add_stream_from_template(video)
            for packet in source.demux(video):
                if packet.size and packet.pts is not None:
                    packet.stream, when = stream, float(packet.pts * packet.time_base)
                    rtp.mux(packet)
                    frames.append((when, written[:]))
                    written.clear()
            return cls(video.codec_context.name, frames, frames[-1][0] + 1 / float(video.guessed_rate or 25))


class _Packets(list[bytes]):
    def write(self, packet: bytes) -> int:
        self.append(bytes(packet))
        return len(packet)


class Session(socketserver.StreamRequestHandler):
    """One client."""

    server: "RtspServer"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.recording, self._writing, self._over = self.server.recording, threading.Lock(), threading.Event()
        with suppress(OSError):
            while len(request := self.rfile.readline(4096).decode("latin-1").split()) == 3:
                lines = iter(lambda: self.rfile.readline(4096).strip(), b"")
                headers = email.message_from_bytes(b"\n".join(lines))
                status, fields, body = self.answer(request[0], request[1], headers)
                fields |= {"CSeq": headers.get("CSeq", "0"), "Content-Length": str(len(body))}
                head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
                self.write(f"RTSP/1.0 {status}\r\n{head}\r\n{body}".encode())
                if request[0] == "PLAY" and status == "200 OK":
                    threading.Thread(target=self._play, daemon=True).start()
                    self._ignore_input()
        self._over.set()

    def answer(self, method: str, url: str, headers: Message) -> tuple[str, dict[str, str], str]:
        if method == "DESCRIBE":
            lines = ["v=0", "o=- 0 0 IN IP4 127.0.0.1", "s=facecase", "t=0 0", *self.media()]
            return "200 OK", {"Content-Type": "application/sdp"}, "".join(f"{line}\r\n" for line in lines)
        if method == "SETUP":
            return "200 OK", {"Transport": "RTP/AVP/TCP;unicast;interleaved=0-1", "Session": "1"}, ""
        return "200 OK", {"Public": "OPTIONS, DESCRIBE, SETUP, PLAY, TEARDOWN"}, ""

    def media(self) -> list[str]:
        return ["m=video 0 RTP/AVP 96", f"a=rtpmap:96 {_MEDIA[self.recording.codec]}/90000", "a=control:video"]

    def packets(self) -> Iterator[tuple[float, list[bytes]]]:
        """What to send, and when. Each round continues the numbers and timestamps of the last."""
        count = itertools.count()
        for lap in range(self.server.laps):
            for when, packets in self.recording.frames:
                when += lap * self.recording.seconds
                stamp = (round(when * 90_000) % 2**32).to_bytes(4)
                yield when, [each[:2] + (next(count) % 2**16).to_bytes(2) + stamp + each[8:] for each in packets]

    def write(self, data: bytes) -> None:
        with self._writing:
            self.wfile.write(data)

    def _play(self) -> None:
        began = time.time()
        with suppress(OSError, ValueError):
            for when, packets in self.packets():
                if self._over.wait(max(0.0, began + when - time.time())) or self.server.closed:
                    self.connection.shutdown(socket.SHUT_RDWR)
                    return
                self.write(b"".join(b"$\0" + len(packet).to_bytes(2) + packet for packet in packets))
            self.server.played.set()

    def _ignore_input(self) -> None:
        """Once playing, a client sends only reports and keep-alives, which need no answer."""
        while self.rfile.read1(4096):
            pass


class RtspServer(socketserver.ThreadingTCPServer):
    """Serves while in a `with` block. `played` is set once a client has had all `laps` of the recording."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def __init__(self, recording: Recording, laps: int = 1, played: threading.Event | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Session)
        self.recording, self.laps = recording, laps
        self.url = f"rtsp://127.0.0.1:{self.server_address[1]}/stream"
        self.played = played or threading.Event()
        self.closed = False

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed = True
        self.shutdown()
        self.server_close()
