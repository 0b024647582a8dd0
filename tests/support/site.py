import functools
import itertools
import time

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from facecase.cases.base import NewCase, open_base
from facecase.cases.recogniser import Recogniser
from facecase.events import IdentityEvent, LeftEvent, new_id, timestamp
from facecase.methods.examiner import Examiner
from facecase.reviews.records import Review
from facecase.reviews.reviewer import Reviewer
from facecase.settings import Settings
from facecase.synthetic.covers import cover
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.photos import read_photo
from facecase.visits.journal import BestLook, Journal
from tests.support.servers import OwnServer

EILEEN, GRACE = NAMES


@pytest.fixture
def base(settings):
    with open_base(settings) as opened:
        yield opened


@pytest.fixture
def own_server(program, tmp_path):
    started = []

    def start(*options, **more):
        started.append(OwnServer(program("redis-server"), tmp_path / f"server{len(started)}", *options, **more))
        return started[-1]

    yield start
    for server in started:
        server.kill()


class Looks:
    """The two portraits: `plain`, and further sights of each that are no near-duplicates of it."""

    def __init__(self, examiner):
        self.examiner, self.method = examiner, examiner.method

    def picture(self, name, look="plain"):
        image = portrait(name)
        if look == "masked":
            landmarks = self.examiner.faces(read_photo(image))[0].detection.landmarks
            return cover(image, landmarks, "mask", np.random.default_rng(49))[0]
        if look == "tiny":
            return cv2.copyMakeBorder(cv2.resize(image, None, fx=0.5, fy=0.5), *[40] * 4, cv2.BORDER_CONSTANT)
        return image[:, ::-1].copy() if look == "mirrored" else image

    def jpeg(self, name, look="plain"):
        return cv2.imencode(".jpg", self.picture(name, look))[1].tobytes()

    @functools.cache  # noqa: B019 (there is one instance)
    def of(self, name, look="plain"):
        face = self.examiner.faces(read_photo(self.picture(name, look)))[0].face
        if look == "tiny":
            face = type(face)(face.image, face.landmarks, 12.0, face.confidence)
        return face, self.examiner.describe(face).description


@pytest.fixture(scope="session")
def looks(models):
    return Looks(Examiner(Settings(models=str(models))))


class Site:
    """What one host's `match` does with the base, step by step."""

    def __init__(self, base, settings, looks):
        self.base, self.settings, self.looks = base, settings, looks
        self.recogniser = Recogniser(base, settings, looks.method)
        self.journal = Journal(base, settings)
        self.reviewer = Reviewer(base, settings, self.recogniser)
        self._seq = itertools.count(1)

    def enrol(self, who, look="plain", name=None, origin=""):
        face, description = self.looks.of(who, look)
        return self.base.add_case(NewCase(name or who, face, description, self.looks.method.key, origin))

    def decide(self, who, look="plain"):
        self.recogniser.refresh()
        return self.recogniser.decide(self.recogniser.search(self.looks.of(who, look)[1]))

    def event(self, who, look="plain", *, left=False, at=None, **fields):
        """The event and the visit of a face before a camera, not yet stored."""
        decision = self.decide(who, look)
        values = {name: getattr(decision, name) for name in decision.__struct_fields__}
        values |= {"id": new_id(), "seq": next(self._seq), "time": timestamp(at or time.time()), "media_time": 0.0}
        values |= {"camera": "door", "track": new_id(), "box": (0, 0, 90, 90)} | fields
        event = LeftEvent(duration=1.0, **values) if left else IdentityEvent(**values)
        return event, BestLook(*self.looks.of(who, look), self.looks.method.key, None)

    def visit(self, who, look="plain", **fields):
        event, visit = self.event(who, look, **fields)
        self.journal.append(event, visit)
        return event

    def review(self, **fields):
        return self.reviewer.review(Review(**fields))

    def with_settings(self, **fields):
        return Site(self.base, replace(self.settings, **fields), self.looks)


@pytest.fixture
def site(base, settings, looks):
    return Site(base, settings, looks)
