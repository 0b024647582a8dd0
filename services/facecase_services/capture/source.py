"""Opens cameras and files with PyAV. Its errors hold the URL with its password, so none of them leaves this module."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.video.stream import VideoStream

from facecase.errors import Unavailable
from facecase.settings.pipeline import Camera
from facecase.settings.sources import Source, source

TIMEOUT = 5.0

_STREAM_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "analyzeduration": "100000",
    "fpsprobesize": "0",
    "reorder_queue_size": "0",
}

_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
"""PyAV 18 fails on a title that is not UTF-8, and PyAV 19 has no such argument."""


class CameraDown(Unavailable):
    """A source cannot be read. The message is safe to show."""


class PasswordRefused(CameraDown):
    pass


@contextmanager
def opened(origin: Source, hardware: str | None = None) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Raises `CameraDown`, also for what goes wrong inside the block."""
    with explained(origin), _open(origin, hardware) as container:
        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or stream.codec_context is None:
            raise CameraDown(f"{origin.label} has no video that can be decoded: use H.264, H.265 or MJPEG")
        stream.codec_context.thread_count = 1  # threads would hold frames back
        yield container, stream


@contextmanager
def explained(origin: Source) -> Iterator[None]:
    """Turns whatever goes wrong into `CameraDown`."""
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise _down(error, origin) from None
    except CameraDown:
        raise
    except Exception as error:  # one odd camera must not take the others down
        raise CameraDown(f"cannot read {origin.label}: {type(error).__name__}") from None


def frames(camera: Camera) -> Iterator[av.VideoFrame]:
    """Every frame of one connection."""
    with opened(source(camera), camera.hardware) as (container, stream):
        yield from container.decode(stream)


def _open(origin: Source, hardware: str | None) -> InputContainer:
    try:
        decoder = HWAccel(hardware, allow_software_fallback=False) if hardware else None
    except ValueError:
        raise CameraDown(f"this FFmpeg has no hardware decoder {hardware!r}: remove the setting") from None
    address, layout, options = origin.address, None, {"protocol_whitelist": "file"}
    if origin.kind == "stream":
        options = _STREAM_OPTIONS
    elif origin.kind == "webcam" and sys.platform == "darwin":
        layout, options = "avfoundation", {"framerate": "30"}
    elif origin.kind == "webcam":
        address, layout, options = f"/dev/video{address}" if address.isdigit() else address, "v4l2", {}
    timeout = None if origin.kind == "file" else (2 * TIMEOUT, TIMEOUT)
    return av.open(address, "r", layout, dict(options), timeout=timeout, hwaccel=decoder, **_LENIENT)


def _down(error: av.FFmpegError | OSError, origin: Source) -> CameraDown:
    cause = error.strerror or type(error).__name__
    if origin.kind != "stream":
        return CameraDown(f"cannot read {origin.label}: {cause}")
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return PasswordRefused(
            f"{origin.label} refused the username or password: check them (in a URL, write % as %25)"
        )
    if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
        return CameraDown(f"{origin.label} has no stream at that path: check the URL")
    if isinstance(error, av.ExitError | av.InvalidDataError | TimeoutError):
        return CameraDown(f"{origin.label} sends no video: check the camera, and the URL's port and path")
    return CameraDown(f"cannot read {origin.label}: {cause}. Check the URL, and that the camera is on")
