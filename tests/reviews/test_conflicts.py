"""Several verdicts on one face, by one reviewer or by two."""

import io
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from facecase.archive.transfer import export_archive, import_archive
from facecase.cases.base import open_base
from facecase.cases.records import Case
from facecase.reviews import records as reviews
from facecase.reviews.records import Review
from facecase.settings import Settings
from facecase.store import keys
from facecase.visits.grouping import Grouper
from facecase.visits.queue import review_queue
from facecase.visits.records import find_visit
from tests.support.site import EILEEN, GRACE, Site


def state(site, event):
    cases = {case.case_id: (case, site.base.crop(case.case_id)) for case in site.base.scan(keys.CASES, Case)}
    waiting = [group.size for group in review_queue(site.base)]
    return site.base.people(), cases, find_visit(site.base, event.id).record, waiting, site.decide(GRACE).person


VERDICTS = [
    {"person": "Ada"},
    {"person": "Bob"},
    {"verdict": "not", "person": "Ada"},
    {"verdict": "stranger"},
    {"verdict": "discard"},
]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(VERDICTS), min_size=2, max_size=4))
def test_undoing_verdicts_in_turn_restores_each_state_exactly(site, verdicts):
    site.base.client.flushall()
    site = Site(site.base, site.settings, site.looks)
    site.enrol(EILEEN, name="Ada")
    event, history = site.visit(GRACE), []
    for number, verdict in enumerate(verdicts):
        before = state(site, event)
        result = site.review(event=event.id, force=True, reviewer=f"reviewer {number}", **verdict)
        if result.status == "applied":
            history.append((result.review, before))
        else:
            assert state(site, event) == before
    for review, before in reversed(history):
        assert site.review(verdict="undo", review=review).status == "applied"
        assert state(site, event) == before


def test_undo_refuses_what_it_cannot_restore(site):
    event = site.visit(GRACE)
    first, second = site.review(person="Ada", event=event.id), site.review(person="Bob", event=event.id)
    before = state(site, event)
    assert second.review in site.review(verdict="undo", review=first.review).reason
    site.journal.append(*site.event(GRACE, "mirrored", left=True, track=event.track))
    assert "no longer kept" in site.review(verdict="undo", review=second.review).reason
    assert state(site, event)[:2] == before[:2]


def test_a_verdict_on_a_stale_view_is_refused_also_on_another_host(site):
    event = site.visit(GRACE)
    with open_base(site.settings) as base:
        other = Site(base, site.settings, site.looks)
        first = site.review(person=GRACE, event=event.id, seen="none", reviewer="day shift")
        late = other.review(verdict="stranger", event=event.id, seen="none", force=True)
        assert ("confirm" in late.reason, late.forcible, other.decide(GRACE).person) == (True, False, GRACE)
        second = other.review(verdict="stranger", event=event.id, seen=first.review, reviewer="night shift")
        assert site.decide(GRACE).person is None
        assert reviews.reviewers(base, [first.review, second.review, late.review]) == {
            first.review: "day shift",
            second.review: "night shift",
        }
        other.review(verdict="undo", review=second.review)
    assert site.decide(GRACE).person == GRACE
    assert "has a verdict" in site.review(verdict="discard", event=event.id, seen="confirm").reason


@pytest.mark.parametrize("listed", [False, True])
def test_a_group_verdict_covers_only_the_visits_that_were_shown(site, listed):
    earlier, shown, unseen = (site.visit(GRACE, at=time.time() - ago) for ago in (9, 6, 3))
    other = site.visit(EILEEN, at=time.time() - 12)
    Grouper(site.base, site.looks.method).work()
    scope = {"visits": (earlier.track, other.track)} if listed else {"group": True}
    site.review(verdict="discard", event=shown.id, **scope)
    verdicts = [find_visit(site.base, each.id).record.verdict for each in (earlier, shown, unseen, other)]
    assert verdicts == ["discard", "discard", None, None]


def test_not_is_about_whom_the_event_named(site):
    ada = site.enrol(GRACE, "mirrored", name="Ada").person
    event = site.visit(GRACE)
    site.review(person="Bob", event=event.id, force=True)
    assert site.review(verdict="not", event=event.id).person_id == ada.person_id
    assert (site.decide(GRACE).person, find_visit(site.base, event.id).person.name) == ("Bob", "Bob")


def test_calling_an_enrolled_person_a_stranger_takes_force(site):
    site.enrol(GRACE)
    event = site.visit(GRACE, "mirrored")
    refused = site.review(verdict="stranger", event=event.id)
    assert (GRACE in refused.reason, refused.forcible, site.decide(GRACE, "mirrored").person) == (True, True, GRACE)
    assert site.review(verdict="stranger", event=site.visit(EILEEN).id).status == "applied"


def test_earlier_stranger_verdicts_do_not_count_against_someone_enrolled_later(site):
    for look in ("plain", "mirrored", "masked") * 3:
        site.review(verdict="stranger", event=site.visit(GRACE, look).id, force=True)
    site.enrol(GRACE)
    with_vetoes = site.decide(GRACE, "masked")
    site.base.client.flushall()
    fresh = Site(site.base, site.settings, site.looks)
    fresh.enrol(GRACE)
    assert (with_vetoes.person, with_vetoes.score) == (GRACE, fresh.decide(GRACE, "masked").score)


def test_an_earlier_stranger_verdict_does_not_veto_an_imported_person(site, tmp_path):
    with open_base(Settings(data=str(tmp_path / "office"))) as office:
        Site(office, site.settings, site.looks).enrol(GRACE, "mirrored")
        export_archive(office, tmp_path / "office.zip")
    site.review(verdict="stranger", event=site.visit(GRACE).id)
    import_archive(site.base, tmp_path / "office.zip")
    assert site.decide(GRACE).person == GRACE


def test_a_review_that_is_sent_again_with_its_key_is_applied_once(site):
    review = Review(person="Ada", event=site.visit(GRACE).id, new=True, seen="none")
    first = reviews.submit(site.base, review, "one key")
    site.reviewer.apply_waiting()
    assert reviews.submit(site.base, review, "one key") == first
    assert (site.reviewer.apply_waiting(), site.base.count_people()) == (0, 1)


def test_a_photo_that_has_killed_the_matcher_twice_is_refused(site):
    def die(review_id):
        site.base.client.incr(keys.review_tries(review_id))  # all that stays of a killed try, once its lease is over

    once, twice = (reviews.submit(site.base, Review(person=who, image=site.looks.jpeg(who))) for who in (GRACE, EILEEN))
    for review_id in (once, twice, twice):
        die(review_id)
    site.reviewer.apply_waiting()
    assert reviews.result(site.base, once).status == "applied"
    assert "stopped twice" in reviews.result(site.base, twice).reason
    assert not site.base.client.keys("facecase:review-t*")


def test_a_strangers_sharp_photo_is_no_review_of_someone_else(site):
    site.enrol(GRACE)
    refused = site.review(person=GRACE, image=site.looks.jpeg(EILEEN))
    assert ("plainly unlike" in refused.reason, refused.forcible, site.decide(EILEEN).person) == (True, True, None)
    assert site.review(person=GRACE, image=site.looks.jpeg(GRACE, "masked")).status == "applied"


def test_a_huge_picture_in_a_small_file_is_refused_undecoded(site):
    Image.new("1", (11_900, 10_000)).save(png := io.BytesIO(), "PNG")
    assert "megapixels" in site.review(person=GRACE, image=png.getvalue()).reason
