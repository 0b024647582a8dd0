"""Tries a camera, or judges its visits, in a short-lived process: the web process loads neither FFmpeg nor OpenCV."""

import contextlib
import subprocess
import sys
import threading
from typing import TypeVar

import msgspec

from facecase.errors import FacecaseError, Unavailable
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase_services.doctor.finding import Finding

T = TypeVar("T")

_LONGEST = 50
_at_once = threading.BoundedSemaphore(3)


class Trial(msgspec.Struct, frozen=True):
    """A JPEG `picture` and the frame's `size`, or the `problem`. `fingerprint` is that of an untrusted certificate."""

    picture: bytes | None = None
    size: tuple[int, int] | None = None
    problem: str | None = None
    fingerprint: str | None = None


class _Try(msgspec.Struct, tag=True):
    camera: Camera


class _Judge(msgspec.Struct, tag=True):
    settings: Settings
    camera: str


def try_camera(camera: Camera) -> Trial:
    overdue = Trial(problem=f"{source(camera).label} has sent no picture in {_LONGEST} s: check the port and the path")
    return _in_child(_Try(camera), Trial) or overdue


def judge_camera(settings: Settings, name: str) -> list[Finding]:
    if (findings := _in_child(_Judge(settings, name), list[Finding])) is None:
        raise Unavailable("judging the visits took too long: try again")
    return findings


def _in_child(job: _Try | _Judge, answer: type[T]) -> T | None:
    """None where it takes too long. The job goes over standard input, since it holds passwords."""
    if not _at_once.acquire(blocking=False):
        raise Unavailable("other cameras are being tried: wait a moment")
    try:
        command = [sys.executable, "-P", "-m", __name__]
        done = subprocess.run(command, input=msgspec.json.encode(job), stdout=subprocess.PIPE, timeout=_LONGEST)
    except subprocess.TimeoutExpired:
        return None
    finally:
        _at_once.release()
    if done.returncode:
        raise Unavailable(done.stdout.decode(errors="replace") or "the process that did this job crashed: try again")
    return msgspec.json.decode(done.stdout, type=answer)


def _try(camera: Camera) -> Trial:
    from facecase.pipeline.capture.gate import Gate, preview
    from facecase.pipeline.wire import Feedback
    from facecase_services.capture.connection import moments
    from facecase_services.capture.failures import CameraDown, Untrusted

    try:
        with contextlib.closing(moments(camera)) as stream:
            for decoder, moment in stream:
                gate = Gate(camera)
                gate.regions(decoder.picture(moment.frame), 0, Feedback())
                return Trial(preview(gate.picture), gate.scope.size)
    except CameraDown as error:
        return Trial(problem=str(error), fingerprint=error.fingerprint if isinstance(error, Untrusted) else None)
    return Trial(problem=f"{source(camera).label} ended the stream before its first picture")


def _judge(settings: Settings, name: str) -> list[Finding]:
    from facecase import methods
    from facecase.cases.base import open_base
    from facecase_services.doctor.mounting import judge_visits

    with open_base(settings) as base:
        return judge_visits(base, name, methods.load(settings).least_width)


def _main() -> int:
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=_Try | _Judge)
    try:
        answer = _try(job.camera) if isinstance(job, _Try) else _judge(job.settings, job.camera)
    except FacecaseError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        return 1
    sys.stdout.buffer.write(msgspec.json.encode(answer))
    return 0


if __name__ == "__main__":
    sys.exit(_main())
