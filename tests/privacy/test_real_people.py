import json
import time

from facecase.cases import people
from facecase.client import Client
from facecase.events import timestamp
from facecase.privacy import scrubbing
from facecase.privacy.forgetting import forget_each
from facecase.privacy.retention import DAY, expire
from facecase.store import keys
from facecase.visits import records as visits
from facecase.visits.grouping import Grouper
from facecase.visits.queue import review_queue
from tests.privacy.real_people import enrol_all, real_looks, visit_all


def test_300_expiries_are_one_pass_and_spare_300_strangers(base, settings, looks, shared_data, monkeypatch):
    faces = shared_data / "faces"
    enrolled = real_looks(looks.examiner, faces / "gallery", 300)
    strangers = visit_all(base, settings, real_looks(looks.examiner, faces / "strangers/bare", 300))
    again = [each for each in real_looks(looks.examiner, faces / "probes/bare", 60) if each[0] in dict(enrolled)]
    theirs = visit_all(base, settings, again)
    for person in enrol_all(base, enrolled):
        people.set_expiry(base, person.person_id, timestamp(time.time() + DAY))
    with Client.of(settings) as client:
        subjects = [client.subject(person=name) for name in theirs.values()]
    listed = {visit.track for subject in subjects for visit in subject.visits + subject.doubtful_visits}
    rewrites = []
    monkeypatch.setattr(scrubbing, "rewrite_files", lambda store: rewrites.append(store) or [])

    expire(base, settings, time.time() + 2 * DAY)

    left = set(base.texts("ZRANGE", keys.KEPT, 0, -1))
    assert (base.count_people(), len(rewrites)) == (0, 1)
    assert len(strangers) >= 295
    assert strangers.keys() <= left
    assert base.ask("XLEN", keys.EVENTS) == len(left)
    assert len(theirs) >= 50
    assert len(theirs.keys() & left) <= 0.1 * len(theirs)
    assert len(theirs.keys() - listed) <= 1


def test_forgetting_children_spares_other_children(base, settings, looks, shared_data):
    """Children look alike to the network. About 1 in 100 of these photos is the same child as another."""
    children = [
        (f"child {n}", look)
        for n, (_, look) in enumerate(real_looks(looks.examiner, shared_data / "groups/children", 300))
    ]
    others = visit_all(base, settings, children[150:])
    forget_each(base, settings, enrol_all(base, children[:150]), "test", lambda _: True)
    assert base.ask("ZCARD", keys.KEPT) >= len(others) - 2


def test_a_bare_photo_finds_real_masked_visits_among_strangers(base, settings, looks, shared_data):
    faces = shared_data / "faces"
    visit_all(base, settings, real_looks(looks.examiner, faces / "strangers/bare", 300))
    masked = visit_all(base, settings, real_looks(looks.examiner, faces / "probes/mask", 45))
    right = wrong = 0
    with Client.of(settings) as client:
        for name in set(masked.values()):
            (photo,) = (faces / "gallery" / name).iterdir()
            found = [masked.get(visit.track) for visit in client.search(photo, face="central").visits]
            right, wrong = right + found.count(name), wrong + len(found) - found.count(name)
    assert right >= 0.8 * len(masked)
    assert wrong <= 0.05 * right


def test_a_real_door_is_searched_and_grouped(cli, base, looks, settings, shared_data):
    door = shared_data / "door"
    cli("run", door / "leaving.mp4", "--http", "off")
    walks = json.loads((door / "leaving.json").read_text())

    def walk_during(left):
        """The clip cuts from one walk to the next, so a track can reach a little way into its neighbour."""
        start, end = left.media_time - left.duration, left.media_time
        return max(range(len(walks)), key=lambda at: min(end, walks[at]["end"]) - max(start, walks[at]["start"]))

    walk_of = {visit.record.track: walk_during(visit.event) for visit in visits.visits(base, limit=1000)}
    wanted = found = wrong = 0
    with Client.of(settings) as client:
        for folder in (door / "gallery").iterdir():
            seen = {walk_of[visit.track] for visit in client.search(next(folder.iterdir())).visits}
            theirs = {at for at, walk in enumerate(walks) if walk["person"] == folder.name}
            wanted, found, wrong = wanted + len(theirs), found + len(seen & theirs), wrong + len(seen - theirs)
    assert found >= 0.95 * wanted > 100
    assert wrong <= 0.03 * (found + wrong)

    grouper = Grouper(base, looks.method)
    while grouper.work():
        pass
    groups = [
        [walks[walk_of[visit.record.track]]["person"] for visit in group.visits]
        for group in review_queue(base, limit=1000, visits_each=1000)
    ]
    assert all(len(set(group)) == 1 for group in groups)
    assert sum(map(len, groups)) >= 0.9 * len(walks)
    assert len(groups) <= 1.5 * len({walk["person"] for walk in walks})
