"""Opens cameras and files with PyAV. Everything here raises `CameraDown`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.video.stream import VideoStream

from facecase.settings.sources import Source
from facecase_services.capture.failures import CameraDown, NoVideo, explained
from facecase_services.capture.network import TIMEOUT

FIRST_FRAME_WITHIN = 45.0
"""Seconds. A battery camera must wake up, and a relay must connect to its own source."""

_STREAM_OPTIONS = {"allowed_media_types": "video", "analyzeduration": "100000", "fpsprobesize": "0"}
_TRANSPORTS = {
    "tcp": {"rtsp_transport": "tcp", "reorder_queue_size": "0"},
    "udp": {"rtsp_transport": "udp", "buffer_size": str(4 << 20)},
}

_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
"""PyAV 18 fails on a title that is not UTF-8, and PyAV 19 has no such argument."""


@contextmanager
def opened(origin: Source, tls: dict[str, str] | None = None) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Raises `CameraDown`, also for what goes wrong inside the block. A stream needs the `tls` that `checked` gives."""
    with explained(origin), _open_local(origin) if tls is None else _open_stream(origin, tls) as container:
        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or stream.codec_context is None:
            raise CameraDown(f"{origin.label} has no video that can be decoded: use H.264, H.265 or MJPEG")
        stream.codec_context.thread_count = 1  # threads would hold frames back
        yield container, stream


def _open_stream(origin: Source, tls: dict[str, str]) -> InputContainer:
    os.environ.pop("http_proxy", None)  # FFmpeg would send the video and the password through it, for rtsps too
    address, options = origin.address, _STREAM_OPTIONS | tls
    if origin.scheme.startswith("http") and "%" in address and ".m3u" not in address:
        address += "#"  # FFmpeg would take "…%d….jpg" for a series of numbered files, and ask for them without end
    try:
        with explained(origin):
            return _open(origin, address, None, options | _TRANSPORTS[origin.camera.transport or "tcp"])
    except NoVideo:
        if origin.camera.transport or origin.scheme != "rtsp":  # over UDP, the video of rtsps would not be encrypted
            raise
    return _open(origin, address, None, options | _TRANSPORTS["udp"])


def _open_local(origin: Source) -> InputContainer:
    assert origin.kind != "stream"
    if origin.kind == "file":
        return _open(origin, origin.address, None, {"protocol_whitelist": "file"})
    size = {"video_size": origin.camera.size} if origin.camera.size else {}
    if sys.platform == "darwin":
        return _open(origin, origin.address, "avfoundation", size | {"framerate": "30"})
    return _open(origin, f"/dev/video{origin.address}" if origin.address.isdigit() else origin.address, "v4l2", size)


def _open(origin: Source, address: str, layout: str | None, options: dict[str, str]) -> InputContainer:
    hardware = origin.camera.hardware
    try:
        decoder = HWAccel(hardware, allow_software_fallback=False) if hardware else None
    except ValueError:
        raise CameraDown(f"this FFmpeg has no hardware decoder {hardware!r}: remove the setting") from None
    timeout = None if origin.kind == "file" else (FIRST_FRAME_WITHIN, TIMEOUT)
    return av.open(address, "r", layout, options, timeout=timeout, hwaccel=decoder, **_LENIENT)
