"""People without a face, and held-up photos, from frames to events."""

import json

import cv2
import numpy as np
import pytest

from facecase import Client
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.synthetic.portraits import portrait
from facecase.vision.boxes import grown
from facecase.vision.face import shrink
from facecase.vision.labels import labelled_photos
from facecase_services.demo import KNOWN
from tests.support.staged import Room, decoded, ended, facing, tracked

NO_FACE = "no face seen"


@pytest.fixture(scope="module")
def client(shared_data, models, tmp_path_factory):
    cameras = {
        "plain": Camera("-", bodies=False, photo_check=False),
        "zoned": Camera("-", zones=[[(0, 0), (0.2, 0), (0.2, 1), (0, 1)]]),
    }
    settings = Settings(data=str(tmp_path_factory.mktemp("data")), models=str(models), cameras=cameras)
    with Client.of(settings) as client:
        client.enroll_all([(KNOWN, portrait(KNOWN)), *labelled_photos(shared_data / "door/gallery")])
        yield client


@pytest.fixture(scope="module")
def room(shared_data):
    return Room(shared_data)


@pytest.fixture(scope="module")
def known(client, room):
    """The figure in grey, with an enrolled face."""
    (face,) = client.identify(image := portrait(KNOWN))
    x, y, width, height = grown(face.box, face.box[2] / 10)
    return facing(room.grey, image[y : y + height, x : x + width])


def grey(frame):
    return cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


@pytest.mark.parametrize(
    "changed",
    [lambda frame: cv2.flip(grey(frame), 1), lambda frame: shrink(frame, 0.5), lambda frame: cv2.flip(frame, 1)],
    ids=["grey and mirrored", "half the size", "mirrored"],
)
def test_each_of_six_people_with_their_backs_turned_is_one_visit(client, shared_data, changed):
    events = tracked(client, ((time, changed(frame)) for time, frame in decoded(shared_data / "video/room.mp4")))
    stays = [(visit.media_time - visit.duration, visit.media_time) for visit in ended(events)]
    truth = [(6.5, 19.5), (23, 45), (51, 70), (75, 87), (93, 120), (124, 136)]  # model-labelled
    assert len(stays) == 6 and np.allclose(stays, truth, atol=1.6)
    assert all(event.body and not event.person for event in events)
    assert sum(visit.reason == NO_FACE for visit in ended(events)) >= 3


def test_the_setting_and_zones_leave_people_without_a_face_out(client, room):
    def walk():
        return room.frames(6, lambda time: [(room.grey, 380 + 80 * time)])

    assert [visit.reason for visit in ended(tracked(client, walk()))] == [NO_FACE]
    assert not tracked(client, walk(), "plain") and not tracked(client, walk(), "zoned")


def test_someone_who_hurries_through_is_reported(client, room):
    (visit,) = ended(tracked(client, room.frames(5, lambda time: [(room.grey, 550 * time - 400)])))
    assert visit.reason == NO_FACE and visit.duration < 2


def test_a_name_lasts_while_its_person_is_turned_away(client, room, known):
    def figures(time):
        return [(known if time < 2 else room.grey, 150 + 50 * time)] if time < 9 else []

    (visit,) = ended(events := tracked(client, room.frames(12, figures)))
    assert {event.person for event in events} == {KNOWN} and visit.duration > 8 and visit.body[0] > 450
    (without,) = ended(tracked(client, room.frames(12, figures), "plain"))
    assert without.person == KNOWN and without.duration < 2.5 and without.body is None


@pytest.mark.parametrize("turns_back", [False, True], ids=["passing", "turning back"])
@pytest.mark.parametrize("clothes", ["grey", "black"])
def test_a_name_does_not_pass_to_someone_whom_its_person_meets(client, room, known, clothes, turns_back):
    def place(time):
        walked = 80 * np.clip(time - 4, 0, 6.5)
        return 124 + (260 - abs(walked - 260) if turns_back else walked) + 6 * np.sin(3 * time)

    def figures(time):
        return [(getattr(room, clothes), 768 - place(time)), (room.grey if 2 < time < 14 else known, place(time))]

    events = tracked(client, room.frames(16, figures))
    named = [event for event in events if event.person]
    assert all(abs(event.body[0] + event.body[2] / 2 - place(event.media_time)) < 100 for event in named if event.body)
    assert [visit.person for visit in ended(events)].count(KNOWN) >= 1 and named[-1].media_time > 14
    if clothes == "grey":
        assert any(event.track == named[0].track and not event.person and 5 < event.media_time < 14 for event in events)


def shadow(room, time, frame):
    mask = np.roll(cv2.resize(room.grey[..., 3], (150, 432)), round(20 * np.sin(time)), 1)
    left = round(60 * time) % 600
    frame[:, left : left + 150][mask > 0] //= 2


def leaves(room, time, frame):
    blots = cv2.resize(np.random.default_rng(0).random((40, 40)), (400, 400), interpolation=cv2.INTER_CUBIC)
    left = round(25 + 20 * np.sin(3 * time))
    frame[:350, :300] = blots[:350, left : left + 300, None].clip(0, 1) * (60, 190, 80)


def animal(room, time, frame):
    x = round(80 * time) % 700
    cv2.ellipse(frame, (x, 330), (70, 32), 0, 0, 360, (40, 70, 110), cv2.FILLED)
    cv2.circle(frame, (x + 75, 298), 24, (40, 70, 110), cv2.FILLED)
    for leg, phase in ((-50, 0), (-35, 3), (35, 3), (50, 0)):
        cv2.line(frame, (x + leg, 340), (x + leg + round(14 * np.sin(8 * time + phase)), 400), (35, 60, 100), 12)


@pytest.mark.parametrize("draw", [leaves, animal, shadow])
def test_leaves_animals_and_shadows_raise_nothing(client, room, draw):
    def frames():
        for time, frame in room.frames(20, lambda _: []):
            draw(room, time, frame)
            yield time, frame

    assert not tracked(client, frames())


@pytest.mark.parametrize(("sway", "most"), [(0, 0), (8, 1)])
def test_a_coat_is_at_most_one_visit_however_often_the_light_changes(client, room, sway, most):
    frames = room.frames(40, lambda time: [(room.grey, 200 + sway * np.sin(4 * time) * (time % 10 < 4))])
    lit = ((time, cv2.convertScaleAbs(frame, alpha=0.7 if time % 6 < 3 else 1)) for time, frame in frames)
    assert len(ended(tracked(client, lit))) <= most


def test_bodies_add_no_visit_to_a_crowd_and_nobody_in_it_is_a_photo(client, shared_data):
    on, off = (tracked(client, decoded(shared_data / "door/crowd.mp4"), camera) for camera in ("camera", "plain"))
    assert len(ended(on)) <= len(ended(off))
    truth = json.loads((shared_data / "door/crowd.json").read_text())
    for event in (event for event in on if event.person):
        frames = [frame for frame, *_ in truth[event.person]]
        assert min(frames) / 30 - 1 <= event.media_time <= max(frames) / 30 + 1
    assert len({event.track for event in on if event.live is False}) <= 1
    assert sum(visit.live is True for visit in ended(on)) >= 10 and {event.live for event in off} == {None}


def test_no_signer_is_taken_for_a_photo(client, shared_data):
    for clip in sorted((shared_data / "video/signers").glob("*/*")):
        events = tracked(client, decoded(clip))
        assert False not in {event.live for event in events} and events[-1].live, clip.name


def held(path, start, end):
    image = cv2.imread(str(path))
    for time in np.arange(start, end, 0.1):
        yield time, np.roll(image, round(12 * np.sin(4 * time)), 1)


def test_a_print_is_flagged_from_its_first_event_and_keeps_its_name(client, shared_data):
    person, photo = (min((shared_data / "held-up" / kind / "nuaa-0004").iterdir()) for kind in ("live", "print"))
    client.enroll("Ada", photo)
    events = tracked(client, held(photo, 0, 2))
    assert {(event.person, event.live) for event in events} == {("Ada", False)}
    assert {(event.person, event.live) for event in tracked(client, held(photo, 0, 2), "plain")} == {("Ada", None)}
    swapped = tracked(client, [*held(person, 0, 2), *held(photo, 2, 5)])
    assert swapped[0].live is True and swapped[-1].live is False
