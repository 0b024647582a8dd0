"""Watches one camera for a while, and judges its stream and the faces in it."""

import contextlib
import statistics
import time
from collections import Counter
from dataclasses import dataclass

from facecase.errors import FacecaseError
from facecase.methods.examiner import Examiner
from facecase.settings.pipeline import Camera
from facecase.settings.sources import source
from facecase.tracking.scope import Scope
from facecase.vision.photos import read_photo
from facecase.vision.quality import assess
from facecase_services.capture.source import frames
from facecase_services.doctor.finding import Finding

_USUAL_STEP = 0.04
"""Seconds between two frames whose times are missing, or jump."""

_LOOK_EVERY = 0.5
_ENOUGH_FACES = 60
_REMEDIES = {
    "too small": "move the camera closer, zoom in, or use its stream of higher resolution",
    "too blurred": "check the focus, add light, or set a faster shutter or a higher bit rate",
    "turned away": "mount the camera at head height, facing the way that people come",
}


@dataclass(frozen=True)
class _Seen:
    width: float
    flaw: str | None


def check_camera(name: str, camera: Camera, examiner: Examiner | None, seconds: int | None) -> list[Finding]:
    """Without an examiner, only the stream is judged."""
    seen: list[_Seen] = []
    steps: list[float] = []
    size, previous, elapsed, next_look = (0, 0), None, 0.0, 0.0
    try:
        origin = source(camera)
        span = seconds or (120 if origin.kind == "file" else 10)
        began = time.monotonic()
        with contextlib.closing(frames(camera)) as stream:  # type: ignore[type-var]
            for frame in stream:
                step = 0 if frame.time is None or previous is None else frame.time - previous
                steps.append(step if 0 < step < 5 else _USUAL_STEP)
                size, previous, elapsed = (frame.width, frame.height), frame.time, elapsed + steps[-1]
                if examiner and elapsed >= next_look:
                    next_look = elapsed + _LOOK_EVERY
                    for found in examiner.faces(read_photo(frame.to_ndarray(format="bgr24"))):
                        seen.append(_Seen(found.width, assess(found.face, examiner.method.least_width).reason))
                late = origin.kind != "file" and time.monotonic() - began > 3 * span
                if elapsed >= span or late or len(seen) >= _ENOUGH_FACES:
                    break
    except FacecaseError as error:
        return [Finding("stream", "failed", str(error), name)]
    if not steps:
        return [Finding("stream", "failed", f"{origin.label} sends no frames", name)]
    rate = f" at {len(steps) / elapsed:.0f} frames a second"
    findings = [Finding("stream", "ok", f"{origin.label}, {size[0]}x{size[1]}{rate}", name)]
    if examiner:
        findings.append(_judge(name, seen, Scope(size, camera.zones, camera.min_face).least_face))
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
        remedy = f": {_REMEDIES[flaw]}" if flaw in _REMEDIES else ""
        return Finding("faces", "warning", f"{summary}. The others are mostly {flaw}{remedy}", name)
    if (usual := statistics.median(good)) < least_searched:
        remedy = f"`run` looks for faces from {least_searched:.0f} px: set this camera's min_face to {usual * 0.8:.0f}"
        return Finding("faces", "warning", f"{summary}. But {remedy}", name)
    return Finding("faces", "ok", summary, name)
