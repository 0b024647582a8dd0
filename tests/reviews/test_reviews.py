import json
import subprocess
import threading
import time

import cv2
import numpy as np
import pytest

from facecase.cases.base import open_base
from facecase.cases.counts import counts
from facecase.pipeline.match.maintenance import Maintenance
from facecase.privacy.scrubbing import finish_erasures
from facecase.reviews import records as reviews
from facecase.reviews.records import Review
from facecase.store import keys
from facecase.visits import records as visits
from facecase.visits import replay
from facecase.visits.grouping import Grouper
from facecase.visits.queue import review_queue
from tests.support.servers import files_holding
from tests.support.site import EILEEN, GRACE, Site


def results(base):
    entries = base.all_entries(keys.RESULTS)
    return [{name.decode(): value.decode() for name, value in fields.items()} for _, fields in entries]


def test_reviews_pushed_with_redis_cli_wait_for_a_matcher(site, program):
    def push(*words, image=None):
        command = [program("redis-cli"), "-s", f"{site.settings.data}/redis.sock", *["-x"] * bool(image)]
        done = subprocess.run([*command, "XADD", keys.REVIEWS, "*", *words], input=image, capture_output=True)
        return done.stdout.decode().strip()

    event = site.visit(GRACE, "masked")
    first = push("person", GRACE, "event", event.id, "reviewer", "night shift")
    second = push("person", "Zoë O'Neil", "image", image=site.looks.jpeg(EILEEN))
    Maintenance(site.base, site.settings, site.recogniser).work(0.01)
    found = results(site.base)
    assert [(each["review"], each["status"], each["new_person"]) for each in found] == [
        (first, "applied", "1"),
        (second, "applied", "1"),
    ]
    case = site.base.case(found[0]["case"])
    assert (case.by, case.origin) == ("night shift", f"event {event.id}")
    assert (site.decide(GRACE).person, site.decide(EILEEN, "mirrored").person) == (GRACE, "Zoë O'Neil")
    assert np.isnan(site.recogniser.agreement(site.looks.of(GRACE)[1], case.case_id)[-2, 3])  # its mask stays hidden
    assert visits.find_visit(site.base, event.id).person.name == GRACE
    assert (counts(site.base).reviews, counts(site.base).waiting) == (0, 0)


def test_catching_up_leaves_no_review_waiting_and_the_recogniser_taught(site):
    for _ in range(25):
        reviews.submit(site.base, Review(person="no face"))
    reviews.submit(site.base, Review(person=GRACE, image=site.looks.jpeg(GRACE)))
    Maintenance(site.base, site.settings, site.recogniser).catch_up()
    assert (counts(site.base).reviews, len(site.recogniser)) == (0, 1)


def test_several_hosts_apply_each_review_once(site):
    ids = [reviews.submit(site.base, Review(person=f"p{n}", event=site.visit(GRACE).id, force=True)) for n in range(12)]
    ids += [reviews.submit(site.base, Review(person="no face")) for _ in range(5)]

    def host():
        with open_base(site.settings) as base:
            Site(base, site.settings, site.looks).reviewer.apply_waiting()

    hosts = [threading.Thread(target=host) for _ in range(3)]
    for each in hosts:
        each.start()
    for each in hosts:
        each.join()
    assert [each["review"] for each in results(site.base)] == ids
    assert (counts(site.base).people, counts(site.base).cases) == (12, 12)


def test_a_review_that_comes_before_its_event_waits_and_holds_up_no_other(site, monkeypatch):
    monkeypatch.setattr("facecase.reviews.reviewer._EVENT_PATIENCE", 1000)
    event, visit = site.event(GRACE)
    early = reviews.submit(site.base, Review(person=GRACE, event=event.id))
    assert site.review(person=EILEEN, event=site.visit(EILEEN).id).status == "applied"
    assert reviews.result(site.base, early, wait=0.01) is None
    site.journal.append(event, visit)
    site.reviewer.apply_waiting()
    assert reviews.result(site.base, early).status == "applied"
    monkeypatch.setattr("facecase.reviews.reviewer._EVENT_PATIENCE", 0)
    assert "no stored event" in site.review(person=GRACE, event="nothing").reason


@pytest.mark.parametrize("verdict", ["not", "stranger"])
def test_a_mistake_does_not_recur_and_undo_brings_it_back(site, verdict):
    site.enrol(EILEEN, name="Ada")
    site.enrol(GRACE, "masked", name="Ada")
    mistake = site.visit(GRACE)
    assert mistake.person == "Ada"
    result = site.review(verdict=verdict, event=mistake.id, force=True)
    assert [site.decide(GRACE, look).status for look in ("plain", "mirrored")] == ["unknown"] * 2
    assert site.decide(EILEEN, "mirrored").person == "Ada"
    assert visits.find_visit(site.base, mistake.id).person is None
    assert (
        site.review(verdict=verdict, event=mistake.id, **{"not": {"person": "Ada"}}.get(verdict, {})).case
        == result.case
    )
    assert site.review(verdict="undo", review=result.review).status == "applied"
    assert site.decide(GRACE).person == "Ada"
    assert "nothing to undo" in site.review(verdict="undo", review=result.review).reason


def test_a_stranger_can_be_enrolled_or_confirmed_later(site):
    site.review(verdict="stranger", event=site.visit(GRACE).id)
    site.enrol(GRACE, "masked")
    assert site.decide(GRACE).person == GRACE
    site.review(verdict="stranger", event=site.visit(GRACE).id, force=True)
    assert site.decide(GRACE).person is None
    site.review(person=GRACE, event=site.visit(GRACE).id)
    site.review(person=GRACE, event=site.visit(GRACE).id)
    assert site.decide(GRACE).person == GRACE


def test_a_second_verdict_on_a_visit_replaces_the_first(site):
    event = site.visit(GRACE)
    site.review(person="Typo", event=event.id)
    assert site.review(person=GRACE, event=event.id).status == "applied"
    assert site.decide(GRACE).person == GRACE
    assert counts(site.base).cases == 1


def test_poison_is_refused_unless_forced(site):
    site.enrol(GRACE)
    blank = cv2.imencode(".png", np.zeros((200, 200, 3), np.uint8))[1].tobytes()
    assert "no face" in site.review(person="Ada", image=blank, force=True).reason
    assert "not a photo" in site.review(person="Ada", image=b"text").reason
    for event, words in [(site.visit(GRACE, "mirrored"), GRACE), (site.visit(EILEEN, "tiny"), "too small")]:
        before = counts(site.base)
        assert words in site.review(person="Ada", event=event.id).reason
        assert counts(site.base) == before
        assert site.review(person="Ada", event=event.id, force=True).case


def test_a_track_that_passed_to_a_stranger_does_not_teach_their_face(site):
    site.enrol(GRACE)
    earlier = site.visit(GRACE)
    later = site.visit(EILEEN, track=earlier.track)
    assert "later taken for someone else" in site.review(person=GRACE, event=earlier.id).reason
    assert site.decide(EILEEN).person is None
    assert site.review(person=EILEEN, event=later.id).new_person


def test_near_duplicates_add_nothing_and_other_looks_do(site):
    enrolled = site.enrol(GRACE)
    dimmer = cv2.resize(site.looks.picture(GRACE) // 4 * 3, None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    copy = site.review(person=GRACE, image=cv2.imencode(".jpg", dimmer, (cv2.IMWRITE_JPEG_QUALITY, 60))[1].tobytes())
    assert (copy.status, copy.case) == ("applied", enrolled.case_id)
    site.review(verdict="undo", review=copy.review)
    assert counts(site.base).cases == 1
    site.review(event=site.visit(GRACE, "masked").id)
    assert counts(site.base).cases == 2


def test_undoing_a_new_person_removes_the_name_and_keeps_the_visits(site):
    events = [site.visit(GRACE), site.visit(GRACE, "mirrored", at=time.time() - 5)]
    Grouper(site.base, site.looks.method).work()
    result = site.review(person="Mistaken Name", event=events[0].id, group=True)
    assert (review_queue(site.base), len(visits.visits(site.base, person_id=result.person_id))) == ([], 2)
    events.append(site.visit(GRACE, "masked"))
    in_flight = site.event(GRACE, left=True, track=events[0].track)
    site.review(verdict="undo", review=result.review)
    site.journal.append(*in_flight)
    finish_erasures(site.base)
    assert site.base.people() == []
    assert [group.size for group in review_queue(site.base)] == [2]
    assert [event.status for _, event in replay.events_after(site.base, "0")[1]] == ["unknown"] * 4
    assert len(visits.visits(site.base, status="unknown")) == 3
    assert not files_holding(site.settings.data_folder, b"Mistaken")
    assert site.review(person=GRACE, event=events[0].id).new_person


def test_discard_learns_nothing_and_can_be_undone(site):
    event = site.visit(GRACE)
    result = site.review(verdict="discard", event=event.id)
    site.visit(GRACE, left=True, track=event.track)
    assert (review_queue(site.base), site.base.ask("HLEN", keys.CASES)) == ([], 0)
    site.review(verdict="undo", review=result.review)
    assert len(review_queue(site.base)) == 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"persn": "Bob"}, "unknown field"),
        ({"person": ""}, "person is empty"),
        ({"person": b"caf\xe9"}, "not UTF-8"),
        ({"person": "a\x1bb"}, "control characters"),
        ({"verdict": "maybe"}, "unknown verdict"),
        ({"verdict": "undo"}, "undo needs"),
        ({"verdict": "not", "person": "Bob"}, "nobody enrolled"),
        ({"verdict": "stranger", "person": "Bob"}, "no `person`"),
        ({"person_id": "é"}, "nobody enrolled"),
        ({"person": "Bob", "image": "x"}, "either"),
        ({"force": "perhaps"}, "1 or 0"),
        ({"seen": "maybe"}, "`seen` is"),
        ({}, "say who"),
    ],
)
def test_malformed_reviews_are_refused_with_the_reason(site, fields, words):
    site.base.client.xadd(keys.REVIEWS, {"event": site.visit(GRACE).id} | fields)
    site.reviewer.apply_waiting()
    (result,) = results(site.base)
    assert (result["status"], set(result)) == ("refused", {"review", "status", "reason"})
    assert words in result["reason"]
    assert "Bob" not in result["reason"]


def test_the_commands(site, cli, tmp_path):
    event = site.visit(GRACE)
    assert json.loads(cli("review", "--json", "--crops", tmp_path).stdout)["event"] == event.id
    assert cv2.imread(str(tmp_path / f"{event.id}.jpg")).shape == site.looks.of(GRACE)[0].image.shape
    assert "say who" in cli("review", "confirm", event.id, code=1).stderr
    said = cli("review", "correct", event.id, GRACE).stdout
    assert site.decide(GRACE).person == GRACE
    cli(*said.partition("facecase ")[2].split())
    assert site.decide(GRACE).person is None
    assert json.loads(cli("review", "stranger", event.id, "--json").stdout)["status"] == "applied"
    assert "No visit waits" in cli("review").stdout
