"""Judges where a camera is mounted by the faces that it has seen: their size, sharpness, angle and light."""

import statistics
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from facecase.cases.base import CaseBase
from facecase.vision.face import TEMPLATE, Face, aligned, similarity
from facecase.vision.quality import sharpness, turn
from facecase.visits.records import kept_look, visits
from facecase_services.doctor.finding import Finding

_MOST_VISITS, _FEWEST_VISITS = 60, 5
_COMFORTABLE_WIDTH = 50.0
_SOFT, _TURNED, _FROM_ABOVE = 0.1, 0.35, 0.68
_DIM, _DARK, _GLARE = 80, 55, 2.0

REMEDIES = {
    "too small": "move the camera closer, zoom in, or use its stream of higher resolution",
    "too blurred": "check the focus, add light, or set a faster shutter or a higher bit rate",
    "turned away": "mount the camera at head height, facing the way that people come",
    "seen from above": "mount the camera lower, or further from where people pass",
    "dark against a bright background": "turn the camera away from the glass or the lamp, or switch its WDR on",
    "too dark": "add light that falls on people's faces",
}


@dataclass(frozen=True)
class _Measured:
    """`nose` is how far the nose lies from the eyes to the mouth: about 0.55 at eye level. Light is from 0 to 255."""

    width: float
    sharpness: float
    turn: float
    nose: float
    light: float
    light_behind: float


def judge_visits(base: CaseBase, camera: str, least_width: float) -> list[Finding]:
    """From the best face of each recent visit, for as long as those are kept. Nothing, before there are enough."""
    faces = list(_kept_faces(base, camera))
    return judge_faces(faces, camera, least_width) if len(faces) >= _FEWEST_VISITS else []


def judge_faces(faces: list[Face], camera: str, least_width: float) -> list[Finding]:
    """A flaw counts once it spoils a third of the visits."""
    measured, width = [_measure(face) for face in faces], max(least_width, _COMFORTABLE_WIDTH)
    typical = statistics.median(each.width for each in measured)
    backlit = [each.light < _DIM and each.light_behind > _GLARE * each.light for each in measured]
    checks = {
        "size": (f"are typically {typical:.0f} px wide", {"too small": [each.width < width for each in measured]}),
        "sharpness": ("are sharp", {"too blurred": [each.sharpness < _SOFT for each in measured]}),
        "angle": (
            "look towards the camera",
            {
                "turned away": [each.turn > _TURNED for each in measured],
                "seen from above": [each.nose > _FROM_ABOVE for each in measured],
            },
        ),
        "light": (
            "are well lit",
            {"dark against a bright background": backlit, "too dark": [each.light < _DARK for each in measured]},
        ),
    }
    findings = []
    for check, (praise, flaws) in checks.items():
        flaw = next((flaw for flaw, spoilt in flaws.items() if 3 * sum(spoilt) >= len(faces)), None)
        if flaw:
            sizes = f" (under {width:.0f} px wide)" if check == "size" else ""
            detail = f"in {sum(flaws[flaw])} of {len(faces)} visits the face is {flaw}{sizes}: {REMEDIES[flaw]}"
            findings.append(Finding(check, "warning", detail, camera))
        else:
            findings.append(Finding(check, "ok", f"the faces of {len(faces)} visits {praise}", camera))
    return findings


def _kept_faces(base: CaseBase, camera: str) -> Iterator[Face]:
    for visit in visits(base, camera=camera, limit=_MOST_VISITS):
        if look := kept_look(base, visit.record.track):
            with suppress(ValueError):
                yield look.crop.face()


def _measure(face: Face) -> _Measured:
    upright, grey = aligned(face), cv2.cvtColor(face.image, cv2.COLOR_BGR2GRAY)
    down = face.landmarks @ similarity(face.landmarks, TEMPLATE)[1, :2]
    nose = (down[2] - down[:2].mean()) / max(down[3:].mean() - down[:2].mean(), 1e-6)
    edge = max(1, grey.shape[1] // 8)
    light = np.percentile(cv2.cvtColor(upright[40:90, 30:82], cv2.COLOR_BGR2GRAY), 75)
    behind = np.percentile(np.hstack([grey[:, :edge], grey[:, -edge:]]), 75)
    return _Measured(face.width, sharpness(upright[24:80, 24:88]), turn(face), nose, float(light), float(behind))
