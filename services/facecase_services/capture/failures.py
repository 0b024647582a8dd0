"""Why a camera cannot be read. PyAV's errors hold the URL with its password, so they are replaced here."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import av

from facecase.errors import ConfigError, Unavailable
from facecase.settings.sources import Source

_AFTER_REFUSALS = (60.0, 600.0, 1800.0)


class CameraDown(Unavailable):
    """A source cannot be read. The message is safe to show."""


class PasswordRefused(CameraDown):
    pass


class NoVideo(CameraDown):
    """Something answers at the address, but no video comes. Another transport may bring some."""


class Untrusted(CameraDown):
    def __init__(self, message: str, fingerprint: str) -> None:
        super().__init__(message)
        self.fingerprint = fingerprint


def retry_delay(failures: int, refusals: int) -> float:
    """Seconds until the next try. Many cameras lock an account after five wrong passwords within half an hour."""
    if refusals:
        return _AFTER_REFUSALS[min(refusals, len(_AFTER_REFUSALS)) - 1]
    return min(0.25 * 2 ** min(failures, 10), 5.0)


def refused(origin: Source) -> PasswordRefused:
    if not origin.user:
        return PasswordRefused(f"{origin.label} asks for a username and a password, and none is set")
    hint = " (in a URL, write % as %25)" if "%" in origin.camera.url else ""
    if origin.password != origin.password.strip():
        hint = ". The password begins or ends with a space"
    return PasswordRefused(f"{origin.label} refused the username or password: check them{hint}")


def silent(origin: Source) -> NoVideo:
    return NoVideo(f"{origin.label} accepts the connection but sends no video: check the camera, and the URL's port")


@contextmanager
def explained(origin: Source) -> Iterator[None]:
    """Turns whatever goes wrong into `CameraDown`."""
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise (_of_stream if origin.kind == "stream" else _of_device)(error, origin) from None
    except CameraDown:
        raise
    except ConfigError as error:
        raise CameraDown(str(error)) from None
    except Exception as error:  # one odd camera must not take the others down
        raise CameraDown(f"cannot read {origin.label}: {type(error).__name__}") from None


def _of_device(error: av.FFmpegError | OSError, origin: Source) -> CameraDown:
    remedies = {"ENOENT": "Is it plugged in?", "ENODEV": "Is it plugged in?", "EBUSY": "Another program uses it"}
    remedies["EACCES"] = "Add this user to the group `video`"
    remedy = remedies.get(errno.errorcode.get(error.errno or 0, "")) if origin.kind == "webcam" else None
    return CameraDown(f"cannot read {origin.label}: {_cause(error)}" + (f". {remedy}" if remedy else ""))


def _of_stream(error: av.FFmpegError | OSError, origin: Source) -> CameraDown:
    label = origin.label
    match error:
        case av.HTTPUnauthorizedError():
            return refused(origin)
        case av.HTTPForbiddenError():
            return PasswordRefused(f"{label} forbids this user: the account may be locked, or may not watch video")
        case av.HTTPNotFoundError() | av.HTTPBadRequestError():
            return CameraDown(f"{label} has no stream at that path: check the URL")
        case av.HTTPServerError() | av.HTTPOtherClientError():
            return CameraDown(f"{label} turns the request down: it may have too many viewers, or no such stream")
        case av.ExitError() | TimeoutError():
            return silent(origin)
        case _ if error.errno == errno.EPROTONOSUPPORT:
            transport = origin.camera.transport
            advice = f"{transport.upper()}: remove the setting `transport`" if transport else "TCP or UDP"
            return NoVideo(f"{label} does not send video over {advice}")
        case av.InvalidDataError() if origin.is_secure and ".m3u" in origin.address:
            return CameraDown(
                f"FFmpeg cannot check the certificate for the HLS segments of {label}: use its RTSP stream"
            )
        case av.InvalidDataError() | av.EOFError():
            return NoVideo(f"{label} answers, but not with video: check the URL's scheme, port and path")
    return CameraDown(f"the connection to {label} broke: {_cause(error)}")


def _cause(error: av.FFmpegError | OSError) -> str:
    return error.strerror or type(error).__name__
