"""Visits made from photos, which go through `match` as looks: strangers who stay, and people whom the site learns."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.walks import Door
from facecase.events import TrackEvent
from facecase.methods.examiner import Examiner
from facecase.pipeline.match.visits import Visits
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Look, Stamp, TrackedFrame, TrackState
from facecase.synthetic.spoiling import spoil
from facecase.tracking.scope import Scope
from facecase.vision.detector import load_detector
from facecase.vision.finding import choose
from facecase.vision.photos import read_photo
from facecase.vision.quality import assess

FAULTS = ("small", "blurred", "shaken", "compressed", "dim")
LOOKS_IN_TEN_MINUTES = 120
"""A face that keeps still is looked at every five seconds."""

_chance = np.random.default_rng(0)


def looks_at(door: Door, photos: Iterable[Path], faults: Sequence[str] = FAULTS) -> list[list[Look]]:
    """For each photo with a face: that face as it is, and under each of a camera's faults."""
    examiner, detector, chance = Examiner(door.settings), load_detector(door.settings), np.random.default_rng(0)
    found = []
    for path in photos:
        if faces := examiner.faces(photo := read_photo(path)):
            face = choose(faces, photo, "central").face
            spoilt = filter(None, (spoil(face, [], fault, detector, chance) for fault in faults))
            judged = [(each, assess(each, examiner.method.least_width)) for each in (face, *(one[0] for one in spoilt))]
            found.append(
                [Look(each, fit.value, fit.reason, examiner.describe(each).description) for each, fit in judged]
            )
    return found


def stay(door: Door, looks: list[Look], count: int, pause: float) -> list[TrackEvent]:
    """The events of a visit of `count` looks, drawn at random from `looks` every `pause` seconds."""
    visits, news = Visits("door", door.judge, door.lessons), []
    for step, drawn in enumerate(_chance.choice(len(looks), count)):
        now, look = step * pause, looks[drawn]
        stamp = Stamp("door", "1", True, None, now, now, Scope((640, 360)), FrameCounts())
        state = TrackState("1", (0, 0, 100, 100), look.face.landmarks.tolist(), 0, now, False, look)
        news += visits.update(TrackedFrame(stamp, [state]))
    return [each.event for each in news + visits.close("end", 0) if isinstance(each.event, TrackEvent)]


def percent_named(door: Door, strangers: list[list[Look]], count: int, pause: float) -> float:
    return 100 * np.mean([any(event.person for event in stay(door, looks, count, pause)) for looks in strangers])
