import dataclasses
import itertools
import time

import pytest
from msgspec.structs import replace

from facecase.cases.counts import counts
from facecase.errors import Refused
from facecase.events import CameraEvent, new_id, timestamp
from facecase.store import keys
from facecase.visits import records as visits
from facecase.visits import replay
from facecase.visits.grouping import Grouper
from facecase.visits.index import VisitIndex
from facecase.visits.queue import review_queue
from tests.support.site import EILEEN, GRACE


def test_events_are_stored_once_and_replayed_from_any_id(site):
    base, first = site.base, site.visit(GRACE)
    camera = CameraEvent(id=new_id(), seq=2, time=timestamp(time.time()), camera="yard", up=False)
    base.client.xadd(keys.EVENTS, {"json": "{"})
    base.client.xadd(keys.EVENTS, {"other": "field"})
    for event in (camera, first, camera):
        site.journal.append(event, None)
    end, found = replay.events_after(base, "0")
    assert [event for _, event in found] == [first, camera]
    assert base.skipped == {"event": 2}
    for since in (first.id, found[0][0]):
        assert replay.events_after(base, replay.position(base, since))[1] == found[1:]
    assert replay.position(base, None) == end
    assert visits.cameras(base) == ["door", "yard"]
    with pytest.raises(Refused):
        replay.position(base, "ünknown")


def test_a_track_is_one_visit_with_its_latest_word_and_crop(site):
    first = site.visit(GRACE, "masked")
    assert counts(site.base).waiting == 1
    grace = site.enrol(GRACE).person
    last = site.visit(GRACE, left=True, track=first.track)
    (visit,) = visits.visits(site.base)
    assert (visit.event, visit.person, visit) == (last, grace, visits.find_visit(site.base, first.id))
    assert visits.kept_look(site.base, first.track).description == site.looks.of(GRACE)[1].data
    assert visits.visits(site.base, status="unknown") == review_queue(site.base) == []
    assert (counts(site.base).waiting, counts(site.base).groups) == (0, 0)


def test_every_filter_pages_as_a_plain_search_would(site):
    grace = site.enrol(GRACE).person.person_id
    kinds = itertools.product([GRACE, EILEEN], ["door", "yard"], [100, 200, 200, 300])
    stored = [site.visit(who, camera=camera, at=at) for who, camera, at in kinds]
    stored.sort(key=lambda event: (event.time, event.track), reverse=True)
    for person, camera, status, span in itertools.product(
        [None, grace], [None, "yard"], [None, "known", "unknown"], [(None, None), (200, 200)]
    ):
        found, cursor = [], None
        wanted = {"person_id": person, "camera": camera, "status": status}
        while page := visits.visits(site.base, **wanted, since=span[0], until=span[1], before=cursor, limit=3):
            found, cursor = found + [visit.event for visit in page], page[-1].record.cursor
        assert found == [
            event
            for event in stored
            if all(value in (None, getattr(event, name)) for name, value in wanted.items())
            and (span[0] is None or event.time == timestamp(200))
        ]


def test_doubtful_visits_wait_and_one_strangers_are_grouped(site):
    site.visit(GRACE, "masked", status="unclear", at=100)
    for at, (who, look) in enumerate([(GRACE, "plain"), (EILEEN, "plain"), (GRACE, "mirrored")], 101):
        site.visit(who, look, at=at)
    site.enrol(EILEEN)
    site.visit(EILEEN)
    groupers = [Grouper(site.base, site.looks.method) for _ in range(2)]
    assert [grouper.work(2) for grouper in groupers * 2] == [2, 2, 0, 0]
    assert [(group.size, group.visits[0].event.time) for group in review_queue(site.base)] == [
        (3, timestamp(103)),
        (1, timestamp(102)),
    ]
    borderline = site.visit(EILEEN, score=0.5)
    assert review_queue(site.base, limit=1)[0].visits[0].event == borderline


def test_only_what_a_person_could_judge_waits(site):
    def waits(width, **fields):
        event, look = site.event(GRACE)
        site.journal.append(event, dataclasses.replace(look, face=dataclasses.replace(look.face, width=width)))
        site.journal.append(replace(site.event(GRACE, left=True, track=event.track)[0], **fields))
        return visits.find_visit(site.base, event.id).record.group is not None

    assert [waits(31), waits(31, duration=5), waits(12, duration=5), waits(45)] == [False, True, False, True]
    assert [waits(36), waits(36, status="unclear")] == [True, False]
    assert waits(90, live=False)  # the photo check may be wrong, and a test clip is made of photos


def test_a_visit_without_a_face_keeps_its_picture_and_is_not_queued_searched_or_learnt(site):
    event, _ = site.event(GRACE, status="unclear", reason="no face seen")
    site.journal.append(event, site.looks.jpeg(GRACE))
    assert visits.kept_look(site.base, event.track).crop.jpeg == site.looks.jpeg(GRACE)
    assert counts(site.base).waiting == 0
    assert VisitIndex(site.base, site.looks.method).matches([site.looks.of(GRACE)[1]], 0) == []
    assert "no face was seen" in site.review(person=GRACE, event=event.id, force=True).reason


def test_a_better_face_brings_a_waiting_visit_into_its_group(site):
    grouper = Grouper(site.base, site.looks.method)
    site.visit(GRACE)
    track = site.visit(EILEEN).track
    grouper.work()
    assert counts(site.base).groups == 2
    site.visit(GRACE, "mirrored", track=track)
    grouper.work()
    assert [group.size for group in review_queue(site.base)] == [2]
