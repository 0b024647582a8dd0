"""Real walks through a door and a real crowd, with 500 people enrolled. See docs/visits.md."""

import itertools

import av
import pytest

from benchmarks import lingering
from benchmarks.walks import crowd_visits, door, enrolled, rates
from facecase import Client
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.recall import Recall
from facecase.vision.labels import labelled_photos
from facecase_services.demo.clip import write_clip
from tests.support.running import Running


@pytest.fixture(scope="module")
def site(shared_data, models, tmp_path_factory):
    with door(shared_data, tmp_path_factory.mktemp("door")) as site:
        yield site


def test_walks_are_named_and_only_strangers_raise_unknown(site):
    site.unlearn()
    found = rates([*site.walks("entering"), *site.walks("leaving")], enrolled(site.data))
    assert found.named >= 97 and found.misnamed == 0 and found.false_unknown <= 2, found
    assert found.strangers_unknown >= 90 and found.strangers_named == 0, found
    assert found.delay <= 0.35, found


def test_a_crowd_of_17_gives_about_one_visit_each_and_no_wrong_name(site):
    site.unlearn()
    visits, people = crowd_visits(site.data, site.play("crowd")), enrolled(site.data)
    assert 17 <= len(visits) <= 23
    assert len({name for visit in visits for name in visit.names}) == 9
    assert [visit for visit in visits if visit.named - visit.names] == []
    alarms = [visit.called_unknown for visit in visits if visit.called_unknown]
    assert all(called - {None} and not called & people for called in alarms), alarms
    assert {"door-0028", "door-0029", "door-0030"} <= set().union(*alarms)
    assert site.descriptions <= 155


def test_strangers_who_stay_ten_minutes_get_no_name(site):
    photos = [path for _, path in labelled_photos(site.data / "faces/strangers/bare")][::16]
    assert lingering.percent_named(site, lingering.looks_at(site, photos), lingering.LOOKS_IN_TEN_MINUTES, 5) == 0


def test_enrolled_people_in_profile_are_not_strangers(shared_data, settings):
    people = dict(list(labelled_photos(shared_data / "pose/gallery"))[:40])
    profiles = [(name, path) for name, path in labelled_photos(shared_data / "pose/profile") if name in people]
    with Client(settings.data) as client:
        client.enroll_all(people.items(), face="central")
        faces = [(name, client.identify(path)[0]) for name, path in profiles]
    assert all(face.person in (name, None) for name, face in faces)
    assert sum(face.status == "unknown" for _, face in faces) <= 0.05 * len(faces)
    assert sum(face.reason == "seen in profile" for _, face in faces) >= 0.2 * len(faces)


def test_a_file_given_to_run_teaches_the_next_run_until_its_person_is_forgotten(shared_data, settings, tmp_path):
    with av.open(shared_data / "door/leaving.mp4") as video:
        frames = (frame.to_ndarray(format="bgr24") for frame in itertools.islice(video.decode(video=0), 30 * 16))
        clip = write_clip(tmp_path / "monday.mkv", frames, 30)
    with Client(settings.data) as client:
        client.enroll_all(labelled_photos(shared_data / "door/gallery"))
        with Running(settings.data, clip) as run:
            assert run.finish() == 0

        def learnt():
            client.recogniser.refresh()
            recall = Recall(client.base, client.recogniser, lessons := Lessons(CaseJudge(client.recogniser), 72))
            while recall.work():
                pass
            return {each["track"]: each["person"] for each in run.seen("left") if each["track"] in lessons.tracks()}

        first, *others = learnt().values()
        assert others and None not in (first, *others)
        client.forget(first)
        assert list(learnt().values()) == others
