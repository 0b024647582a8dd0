"""`FaceSearch` behind a gate, with the real networks, on frames made here."""

from collections import Counter
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from facecase.networks.models import FASTEST_DET
from facecase.pipeline import wire
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.detect.bodies import BodySearch
from facecase.pipeline.detect.search import FaceSearch
from facecase.pipeline.views import FrameCounts
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.synthetic import filming
from facecase.synthetic.portraits import NAMES
from facecase.tracking.scope import Scope
from facecase.vision.bodies import BodyDetector
from facecase.vision.detector import load_detector
from facecase.vision.liveness import load_photo_check
from facecase.vision.picture import Picture
from tests.support.footage import ROOM, photo
from tests.support.staged import Room

RATE = 25


class Counted:
    """A network that counts the calls to it."""

    def __init__(self, network, name, calls):
        self._network, self._name, self._calls = network, name, calls

    def __getattr__(self, attribute):
        found = getattr(self._network, attribute)
        self._calls[self._name] += callable(found)
        return found


class Watch:
    """`settles` says that `match` is sure of every track after its second look."""

    def __init__(self, networks, size=(640, 360), settles=False):
        self.calls, self.states, self._settles = Counter(), [], settles
        faces, bodies, check = (Counted(network, name, self.calls) for name, network in networks.items())
        self._search = FaceSearch(faces, 24, BodySearch(bodies, Scope(size)), check)
        self._gate, self._feedback = Gate(Camera("-")), wire.Feedback()

    def play(self, frames):
        for time, image in frames:
            if self._gate.is_due(time, self._feedback):
                regions = self._gate.regions(Picture.of(image), time, self._feedback)
                stamp = wire.Stamp("door", "1", True, None, time, time, self._gate.scope, FrameCounts())
                sent = wire.encode(wire.framed(stamp, self._gate.picture, regions, self._feedback))
                settled = [track for track, count in self.looks().items() if self._settles and count >= 2]
                tracked, self._feedback = self._search.update(wire.decode(sent, wire.Frame), [], settled)
                self.states += [(time, state) for state in tracked.tracks] if tracked else []
        return self

    def looks(self):
        return Counter(state.id for _, state in self.states if state.look)


@pytest.fixture(scope="module")
def networks(models):
    settings = Settings(models=str(models))
    bodies = BodyDetector(models / FASTEST_DET.file)
    return {"faces": load_detector(settings), "bodies": bodies, "photos": load_photo_check(settings)}


def filmed(seconds, *appearances):
    return ((number / RATE, frame) for number, frame in enumerate(filming.frames(ROOM, appearances, seconds, RATE)))


def test_a_still_camera_runs_no_network_but_for_one_search_a_minute(networks):
    watch = Watch(networks).play([(0, ROOM)])
    first = watch.calls["faces"]
    watch.play((number / 5, ROOM) for number in range(1, 5 * 130))
    assert not watch.states and +watch.calls == {"faces": 3 * first}


def test_a_face_is_one_track_with_a_few_looks_and_checks_and_ends_when_it_goes(networks):
    watch = Watch(networks).play(filmed(6, filming.Appearance(photo(scale=0.6), 0.5, 3.5, (320, 180))))
    (looks,) = watch.looks().values()
    assert 2 <= looks <= 4 and 1 <= watch.calls["photos"] <= 6
    time, last = watch.states[-1]
    assert last.missing and time < 5.2 and last.began == pytest.approx(0.6, abs=0.15)
    assert last.seen == pytest.approx(3.4, abs=0.2) and not any(state.picture for _, state in watch.states)


def test_a_settled_face_is_followed_with_fewer_searches_and_as_closely(networks):
    visitor = filming.Appearance(photo(scale=0.6), 0, 8, (320, 180), sway=60)
    searched, followed = (Watch(networks, settles=settles).play(filmed(8, visitor)) for settles in (False, True))
    assert followed.calls["faces"] < 0.8 * searched.calls["faces"] and len(followed.looks()) == 1
    offsets = [state.box[0] - 60 * np.sin(2 * time) for time, state in followed.states]
    assert np.ptp(offsets) < followed.states[0][1].box[2] / 4


@pytest.mark.parametrize("others", [0, 1, 3])
@pytest.mark.parametrize("start", [2.0, 2.12, 2.24, 2.36])
def test_a_face_in_view_for_half_a_second_gets_its_looks_beside_others_too(networks, others, start):
    staying = [filming.Appearance(photo(scale=0.3), 0, 3, (320 - 90 * place, 180)) for place in range(others)]
    passing = filming.Appearance(photo(NAMES[1], 0.3), start, start + 0.5, (410, 180))
    looks = Watch(networks, settles=True).play(filmed(3, *staying, passing)).looks()
    assert len(looks) == others + 1 and min(looks.values()) >= 2


def test_someone_without_a_face_is_listed_after_a_wait_with_a_picture_of_them(networks, shared_data):
    room = Room(shared_data)
    watch = Watch(networks, (768, 432)).play(room.frames(5, lambda time: [(room.grey, 100 + 80 * time)]))
    time, first = watch.states[0]
    assert 2 <= time <= 3.5 and first.began < 0.6 and first.body[0] < first.box[0] < first.body[0] + first.body[2]
    picture = cv2.imdecode(np.frombuffer(first.picture, np.uint8), cv2.IMREAD_COLOR)
    (shown,) = networks["bodies"].detect(cv2.resize(picture, (352, 352)), (0, 0, *picture.shape[1::-1]))
    assert len(picture) == 320 and shown.box[3] > 250


def test_a_searched_box_outside_the_regions_is_refused():
    stamp = wire.Stamp("door", "1", True, None, 0, 0, Scope((640, 360)), FrameCounts())
    frame = wire.Frame(stamp, [Picture.of(ROOM).part((0, 0, 100, 100))], [(0, 0, 100, 100)])
    frame.searched = [(50, 50, 100, 100)]
    with pytest.raises(wire.framing.BadMessage, match="outside"):
        wire.decode(wire.encode(frame), wire.Frame)


def test_a_motionless_face_in_doubt_gets_its_verdict_and_is_then_left_alone(networks):
    poster = filming.Appearance(photo(scale=0.6), 0, 9, (320, 180), sway=0)
    watch = Watch(networks | {"photos": SimpleNamespace(chance_live=lambda *_: 0.05)}).play(filmed(3, poster))
    assert next(time for time, state in watch.states if state.live is False) < 1
    assert watch._feedback.shown == []
