"""Drives `Visits` with looks whose description spells out what they retrieve. A name needs a strength of 5."""

import json
import statistics

import numpy as np

from facecase.cases.decision import decide
from facecase.events import Occlusion, kind
from facecase.methods import Comparison, Description, Hit, Retrieval
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.visits import Visits
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Look, Stamp, TrackedFrame, TrackState
from facecase.tracking.scope import Scope
from facecase.vision.face import TEMPLATE, Face

PROFILE = TEMPLATE * (0.4, 1)
ADA, BOB, NOBODY = {"ada": 9}, {"bob": 9}, {"bob": 2}
POOR, OTHER = {"poor": "too blurred"}, {"face": "another"}
NO_LOOK = {"look": False}


def described(seen):
    return Description(json.dumps(seen).encode())


class ScriptedJudge:
    """Two looks show one face if their `face` is the same. Like `cells`, it `averages`; `lbp` does not."""

    def __init__(self, averages=True):
        self.names, self.averages = {"ada": "Ada", "bob": "Bob"}, averages

    def search(self, description):
        seen = json.loads(description.data)
        hits = [Hit(owner, "case", seen[owner]) for owner in self.names if owner in seen]
        return Retrieval(sorted(hits, key=lambda hit: -hit.strength), Occlusion([[1]], 1, seen.get("hidden", [])))

    def needed_strength(self):
        return 5

    def decide(self, retrieval, needed=5):
        return decide(retrieval, self.names, needed, "cells")

    def compare(self, first, second):
        strength = 9 * (json.loads(first.data).get("face") == json.loads(second.data).get("face"))
        return Comparison(strength, strength)

    def average(self, descriptions, weights):
        seen = [json.loads(each.data) for each in descriptions]
        means = {who: statistics.fmean([each.get(who, 0) for each in seen], weights) for who in ("ada", "bob", "cy")}
        return described(seen[-1] | {who: mean for who, mean in means.items() if mean}) if self.averages else None


class Scene:
    """Ten frames a second. In `frame`, each track is a dict of strengths by person, and of what else differs from a
    large, sharp face that stands still."""

    def __init__(self, averages=True, zones=(), crop_hours=72):
        self.judge = ScriptedJudge(averages)
        self.lessons = Lessons(self.judge, crop_hours)
        self.visits, self.scope = Visits("door", self.judge, self.lessons), Scope((640, 360), zones or [])
        self.time, self.began, self.news, self.file = 0.0, {}, [], None
        self._seen = {}

    def frame(self, times=1, **tracks):
        for _ in range(times):
            self.time = round(self.time + 0.1, 1)
            self.began = {track: self.began.get(track, self.time) for track in tracks}
            stamp = Stamp("door", "1", True, None, self.time, self.time, self.scope, FrameCounts(), file=self.file)
            self.news += self.visits.update(TrackedFrame(stamp, [self._state(*each) for each in tracks.items()]))
        return self

    def walk(self, *looks):
        """One track shows these looks and ends."""
        for seen in looks:
            self.frame(a=seen)
        return self.frame(40)

    def events(self, what="identity"):
        return [each.event for each in self.news if kind(each.event) == what]

    def said(self, what="identity"):
        return [each.person or each.status for each in self.events(what)]

    def _state(self, track, seen):
        width, missing = seen.get("width", 100), seen.get("missing", False)
        face = Face(np.zeros((8, 8, 3), np.uint8), seen.get("landmarks", TEMPLATE), width, seen.get("confidence", 0.9))
        look = None
        if seen.get("look", True) and not missing and not seen.get("turned"):
            told = {key: value for key, value in seen.items() if key not in ("landmarks", "picture")}
            look = Look(face, seen.get("quality", min(0.9, width / 110)), seen.get("poor"), described(told))
        self._seen[track] = self._seen[track] if missing else self.time
        return TrackState(
            track,
            (seen.get("x", 0), 0, width, width),
            [] if seen.get("turned") else TEMPLATE.tolist(),
            self.began[track],
            self._seen[track],
            missing,
            look,
            **{key: seen[key] for key in ("body", "picture", "live", "doubted") if key in seen},
        )
