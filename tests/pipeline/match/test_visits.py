import json

import numpy as np
import pytest

from facecase.cases.decision import decide
from facecase.events import Occlusion, kind
from facecase.methods import Description, Hit, Retrieval
from facecase.pipeline.match.visits import Visits
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Look, Stamp, TrackedFrame, TrackState
from facecase.tracking.scope import Scope
from facecase.vision.face import TEMPLATE, Face

FACE = Face(np.zeros((8, 8, 3), np.uint8), TEMPLATE, 100, 0.9)


class Door:
    """Drives `Visits` with looks whose description spells out what they retrieve. A name needs a strength of 5."""

    def __init__(self):
        self.names = {"ada": "Ada", "bob": "Bob"}
        self.visits, self.time, self.began, self.events = Visits("door", self), 0.0, {}, []

    def search(self, description):
        seen = json.loads(description.data)
        hits = [Hit(owner, "case", seen[owner]) for owner in self.names if owner in seen]
        return Retrieval(sorted(hits, key=lambda hit: -hit.strength), Occlusion([[1]], 1, seen.get("hidden", [])))

    def decide(self, retrieval):
        return decide(retrieval, self.names, 5, "cells")

    def likeness(self, probe, other):
        return 9 * (json.loads(probe.data).get("face") == json.loads(other.data).get("face"))

    def frame(self, **tracks):
        self.time += 0.1
        states = []
        for track, seen in tracks.items():
            look = None if seen is None else Look(FACE, 0.9, seen.get("poor"), Description(json.dumps(seen).encode()))
            began = self.began.setdefault(track, self.time)
            states.append(TrackState(track, (0, 0, 9, 9), TEMPLATE.tolist(), began, self.time, False, look))
        stamp = Stamp("door", "1", True, None, self.time, self.time, Scope((640, 360)), FrameCounts())
        self.events += [news.event for news in self.visits.update(TrackedFrame(stamp, states))]

    def walk(self, *looks):
        for seen in looks:
            self.frame(a=seen)
        self.frame()
        return self.said()

    def said(self, what="identity"):
        return [each.person or each.status for each in self.events if kind(each) == what]


ADA, BOB, NOBODY, POOR = {"ada": 9}, {"bob": 9}, {"bob": 2}, {"ada": 20, "poor": "too blurred"}


@pytest.mark.parametrize(
    ("looks", "said"),
    [
        ([ADA] * 20, ["Ada"]),
        ([ADA, ADA], ["Ada"]),
        ([ADA] + [None] * 20, ["Ada"]),
        ([NOBODY] * 5, ["unknown"]),
        ([{"ada": 30}, NOBODY, NOBODY], ["unknown"]),
        ([{"ada": 30}, NOBODY], ["unknown"]),
        ([NOBODY, {"ada": 30}] * 2, ["unknown"]),
        ([{"ada": 5.2}, {"ada": 5.2}, {"ada": 2}], ["unknown"]),
        ([POOR] * 9, ["unclear"]),
        ([POOR] * 9 + [ADA] * 3, ["unclear", "Ada"]),
        ([ADA] * 3 + [POOR] * 20, ["Ada"]),
        ([ADA] * 3 + [NOBODY] + [ADA] * 3, ["Ada"]),
        ([{"ada": 5.2}] * 3 + [{"ada": 4.6}] * 9, ["Ada"]),
        ([{"ada": 5.2}] * 3 + [{"ada": 2}] * 9, ["Ada", "unknown"]),
        ([ADA] * 6 + [NOBODY] * 3, ["Ada", "unknown"]),
        ([{"ada": 4}] * 3 + [ADA] * 3, ["unknown", "Ada"]),
    ],
)
def test_what_a_track_announces(looks, said):
    assert Door().walk(*looks) == said


OTHER = {"face": "another"}


@pytest.mark.parametrize(
    ("looks", "left"),
    [
        ([ADA] * 6 + [NOBODY | OTHER] * 2, ["Ada", "unknown"]),
        ([ADA] * 6 + [BOB | OTHER] * 2, ["Ada", "Bob"]),
        ([NOBODY] * 6 + [ADA | OTHER] * 2, ["unknown", "Ada"]),
        ([NOBODY] * 6 + [NOBODY | OTHER] * 2, ["unknown", "unknown"]),
        ([ADA] * 6 + [{"poor": "too blurred"} | OTHER] * 30, ["Ada", "unclear"]),
        ([ADA] * 6 + [{"poor": "turned away"} | OTHER] * 10 + [ADA], ["Ada"]),
        ([ADA] * 6 + [NOBODY | OTHER, ADA] * 5, ["Ada"]),
    ],
)
def test_another_face_on_the_same_track_is_another_visit(looks, left):
    door = Door()
    assert door.walk(*looks) == door.said("left") == left
    assert len({each.track for each in door.events[1:]}) == len(left)
    assert next(each for each in door.events if kind(each) == "left").duration >= 0.5


def test_hidden_parts_are_announced_only_when_they_change_for_good():
    door, masked = Door(), ADA | {"hidden": ["mouth"]}
    door.walk(ADA, ADA, ADA, masked, ADA, masked, masked, masked)
    assert [(kind(each), each.occlusion.hidden) for each in door.events[1:]] == [
        ("identity", []),
        ("identity", ["mouth"]),
        ("left", ["mouth"]),
    ]
    assert [each.seq for each in door.events] == [1, 2, 3, 4]
    assert door.events[-1].duration == pytest.approx(0.7)


def test_one_person_is_not_two_faces_of_a_frame():
    door = Door()
    for _ in range(3):
        door.frame(a={"ada": 6}, b=ADA)
    door.walk({"ada": 6}, {"ada": 6})
    assert door.said() == ["unknown", "Ada"]


def test_a_face_in_view_is_judged_again_when_its_person_is_enrolled():
    door = Door()
    for _ in range(3):
        door.frame(a={"cy": 9})
    door.names["cy"] = "Cy"
    assert [news.event.person for news in door.visits.reconsider()] == ["Cy"]
