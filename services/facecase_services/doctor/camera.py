"""Watches one camera for a while, and judges its stream and the faces in it."""

import contextlib
import math
import statistics
import time
from collections import Counter
from dataclasses import dataclass

from facecase.errors import FacecaseError
from facecase.methods.examiner import Examiner
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.detect.upright import OrientationCheck
from facecase.pipeline.wire import Feedback
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase.vision.detector import Detector
from facecase.vision.photos import read_photo
from facecase.vision.picture import Picture
from facecase.vision.quality import assess
from facecase_services.capture.connection import moments
from facecase_services.doctor.finding import Finding
from facecase_services.doctor.mounting import REMEDIES

_LOOK_EVERY = 0.5
_ENOUGH_FACES = 60


@dataclass(frozen=True)
class _Seen:
    width: float
    flaw: str | None


class _Survey:
    """The faces of one camera, in the picture as `run` would turn and stretch it."""

    def __init__(self, camera: Camera, examiner: Examiner | None, detector: Detector | None) -> None:
        self.gate, self.seen = Gate(camera), list[_Seen]()
        self.corrected = False
        self._examiner, self._check = examiner, OrientationCheck(detector) if detector else None
        self._next_look = 0.0

    def take(self, picture: Picture, time: float) -> None:
        wanted = self._check.wanted if self._check else None
        regions = self.gate.regions(picture, time, Feedback(orientation=wanted))
        if wanted:
            self.corrected, self._check, self.seen = True, None, []
        if self._check:
            self._check.update(regions, self.gate.scope, time)
        if self._examiner and time >= self._next_look:
            self._next_look, least_width = time + _LOOK_EVERY, self._examiner.method.least_width
            faces = self._examiner.faces(read_photo(self.gate.picture.bgr()))
            self.seen += [_Seen(found.width, assess(found.face, least_width).reason) for found in faces]


def check_camera(
    name: str, camera: Camera, examiner: Examiner | None, detector: Detector | None, seconds: int | None
) -> list[Finding]:
    """Without an examiner and a detector, only the stream is judged."""
    survey, frames, elapsed, began = _Survey(camera, examiner, detector), 0, 0.0, math.inf
    try:
        origin = source(camera)
        span = seconds or (120 if origin.kind == "file" else 10)
        with contextlib.closing(moments(camera)) as stream:
            for decoder, moment in stream:
                frames, elapsed, began = frames + 1, moment.time, min(began, time.monotonic())
                if survey.gate.is_due(elapsed, Feedback()):
                    survey.take(decoder.picture(moment.frame), elapsed)
                late = origin.kind != "file" and time.monotonic() - began > 3 * span
                if elapsed >= span or late or len(survey.seen) >= _ENOUGH_FACES:
                    break
    except FacecaseError as error:
        return [Finding("stream", "failed", str(error), name)]
    if not frames:
        return [Finding("stream", "failed", f"{origin.label} sends no frames", name)]
    scope, rate = survey.gate.scope, f" at {(frames - 1) / elapsed:.0f} frames a second" if elapsed else ""
    findings = [Finding("stream", "ok", f"{origin.label}, {scope.size[0]}x{scope.size[1]}{rate}", name)]
    if survey.corrected:
        settings = [f"rotate = {scope.orientation.rotate}"] * (camera.rotate is None)
        width, height = scope.size
        settings += [f'aspect = "{width}:{height}"'] * (scope.orientation.stretch != 1)
        detail = f"its picture must be {scope.orientation}. `run` does that once it has seen a face"
        findings.append(Finding("picture", "warning", f"{detail}, or at once with {' and '.join(settings)}", name))
    if examiner:
        findings.append(_judge(name, survey.seen, scope.least_face))
    return findings


def _judge(name: str, seen: list[_Seen], least_searched: float) -> Finding:
    """People come from afar and look about, so a third of good looks is enough."""
    if not seen:
        return Finding("faces", "warning", "none was seen: try again while someone faces the camera", name)
    good = [each.width for each in seen if not each.flaw]
    typical = statistics.median(each.width for each in seen)
    summary = f"{len(good)} of {len(seen)} are large and sharp enough, and the typical one is {typical:.0f} px wide"
    if 3 * len(good) < len(seen):
        flaw = Counter(each.flaw.partition(":")[0] for each in seen if each.flaw).most_common(1)[0][0]
        remedy = f": {REMEDIES[flaw]}" if flaw in REMEDIES else ""
        return Finding("faces", "warning", f"{summary}. The others are mostly {flaw}{remedy}", name)
    if (usual := statistics.median(good)) < least_searched:
        remedy = f"`run` looks for faces from {least_searched:.0f} px: set this camera's min_face to {usual * 0.8:.0f}"
        return Finding("faces", "warning", f"{summary}. But {remedy}", name)
    return Finding("faces", "ok", summary, name)
