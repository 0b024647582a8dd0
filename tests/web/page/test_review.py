import re

import pytest
from playwright.sync_api import expect

from facecase.cases.base import open_base
from facecase.settings import Settings
from facecase.synthetic.portraits import NAMES
from facecase.visits.records import find_visit
from facecase_services.web.tokens import Holder, Tokens
from tests.support.browser import PHONE, button, check_screen, opened, press, tab_to
from tests.support.serving import serving
from tests.support.site import Site
from tests.support.stored import add_person, identity, noise_face, store
from tests.support.waiting import eventually

EILEEN, GRACE = NAMES


def verdict(site, event):
    return find_visit(site.base, event.id).record.verdict


def undo_button(page):
    return page.get_by_role("button", name=re.compile("^Undo"))


@pytest.fixture(scope="module")
def colleague(pipeline):
    return Tokens(pipeline.settings).add(Holder("Bob", read_only=False))


def test_a_colleagues_verdict_and_its_undo_show_without_a_reload(browser, pipeline, office, colleague):
    older, shown = office.visit(EILEEN, camera="yard"), office.visit(GRACE)
    with opened(browser, pipeline, at="review") as mine, opened(browser, pipeline, colleague, "review") as theirs:
        press(theirs, "s")
        expect(mine.locator(".verdicts")).to_contain_text("Bob has judged this visit.")
        expect(mine.locator(".verdict")).to_contain_text("Judged a stranger by Bob")
        expect(mine.locator(".strip button")).to_have_count(1)
        expect(button(mine, "Discard")).to_have_count(0)
        assert shown.track in mine.url
        check_screen(mine)

        expect(undo_button(theirs)).to_contain_text("“Stranger” · door")
        press(theirs, "u")
        expect(mine.locator(".strip button")).to_have_count(2)
        expect(button(mine, "Discard")).to_be_enabled()
        expect(theirs).to_have_url(re.compile(shown.track))
        assert (verdict(office, shown), verdict(office, older)) == (None, None)


def test_two_reviewers_on_two_hosts_cannot_overwrite_each_other_unseen(browser, own_server, looks, models, tmp_path):
    url = own_server().url
    gate, hall = (Settings(data=str(tmp_path / name), models=str(models), redis=url) for name in ("gate", "hall"))
    with (
        open_base(gate) as base,
        serving(gate, "--redis", url) as first,
        serving(hall, "--redis", url) as second,
    ):
        site = Site(base, gate, looks)
        event = site.visit(GRACE)
        at = f"visits/{event.track}"
        with opened(browser, first, at=at) as one, opened(browser, second, at=at) as other:
            press(other, "n")
            other.get_by_label("Name", exact=True).fill("Somebody")  # still typing while the first one judges
            press(one, "n")
            one.get_by_label("Name", exact=True).fill(GRACE)
            one.keyboard.press("Enter")
            expect(other.locator(".why h2")).to_have_text(GRACE)
            other.keyboard.press("Enter")
            expect(other.locator("dialog")).to_contain_text("The visit has changed since you saw it")
            expect(button(other, "Apply anyway")).to_have_count(0)
            button(other, "Close").click()
            assert [person.name for person in base.people()] == [GRACE]
            (case,) = base.cases(base.find(GRACE).person_id)

            press(other, "x")
            expect(one.locator(".verdict")).to_contain_text("Judged not to be the person named")
            assert base.case(case.case_id) is None
            press(other, "u")
            expect(one.locator(".verdict")).to_contain_text("Confirmed by owner")
            assert base.case(case.case_id) == case
            press(one, "u")
            expect(other.locator(".why h2")).to_have_text("Unknown")
            assert (base.people(), verdict(site, event)) == ([], None)


def test_a_double_tap_judges_one_face_and_the_verdicts_are_beside_it(browser, pipeline, office):
    near = add_person(office.base, "Wolfeschlegelsteinhausenbergerdorff Senior")
    events = [store(office.base, office.settings, identity(near=near), noise_face(seed)) for seed in range(2)]
    with opened(browser, pipeline, at="review", **PHONE) as page:
        expect(button(page, "Discard")).to_be_enabled()
        tabs = page.locator("nav").bounding_box()["y"]
        for shown in (button(page, "Stranger"), button(page, "Discard"), page.locator(".faces")):
            box = shown.bounding_box()
            assert 0 < box["y"] < box["y"] + box["height"] <= tabs
        assert page.locator(".candidates small").bounding_box()["height"] < 20
        check_screen(page)

        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)  # the next face is never shown for long enough
        discard = button(page, "Discard")
        discard.evaluate("one => { one.click(); one.click() }")
        expect(page).to_have_url(re.compile(events[0].track))
        expect(page.locator(".strip button")).to_have_count(1)
        discard.dispatch_event("click")
        page.keyboard.press("s")
        page.clock.resume()
        expect(discard).to_be_enabled()
        assert [verdict(office, event) for event in events] == [None, "discard"]


def test_undo_outlasts_a_reload_and_takes_back_only_what_it_names(browser, pipeline, office):
    office.enrol(GRACE)
    named, other = office.visit(GRACE, "mirrored", camera="yard"), office.visit(EILEEN)
    with opened(browser, pipeline, at="review") as page:
        tab_to(page, button(page, "Discard"))
        expect(button(page, "Discard")).to_be_enabled()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        page.goto(f"{pipeline.url}/#/visits/{named.id}")
        expect(page.locator(".why h2")).to_have_text(GRACE)
        expect(undo_button(page)).to_have_count(0)
        press(page, "1")
        expect(undo_button(page)).to_contain_text(f"“{GRACE}” · yard")
        expect(button(page, "Discard")).to_have_count(0)
        check_screen(page)
        press(page, "u")
        expect(undo_button(page)).to_have_count(0)
        assert (verdict(office, named), verdict(office, other)) == (None, "discard")

        page.get_by_role("link", name="Review").click()
        page.reload()
        expect(undo_button(page)).to_contain_text("“Discarded” · door")
        press(page, "u")
        expect(page).to_have_url(re.compile(other.track))
        expect(undo_button(page)).to_be_disabled()
        assert verdict(office, other) is None


def test_a_lost_answer_is_asked_for_again_and_a_failed_skip_disables_nothing(browser, pipeline, office):
    office.visit(EILEEN), office.visit(GRACE)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    with opened(browser, pipeline, at="review") as page:
        expect(button(page, "Discard")).to_be_enabled()
        page.route("**/api/reviews?*", lambda route: route.abort(), times=1)
        button(page, "Skip").click()
        expect(page.locator(".strip button").last).to_have_attribute("aria-current", "true")

        page.route("**/api/reviews", lose_the_answer, times=1)
        press(page, "n")
        page.get_by_label("Name", exact=True).fill(EILEEN)
        page.keyboard.press("Enter")
        expect(page.locator(".toast")).to_have_text(f"{EILEEN} is enrolled")
        expect(undo_button(page)).to_contain_text(EILEEN)
        assert [person.name for person in office.base.people()] == [EILEEN]


def test_a_veto_is_given_as_the_reason_and_shows_on_the_visit_and_the_person(browser, pipeline, office):
    person = office.enrol(GRACE).person
    stranger = office.visit(EILEEN)
    assert office.review(verdict="not", event=office.visit(GRACE, "mirrored").id).status == "applied"
    vetoed = office.visit(GRACE, "mirrored")
    with opened(browser, pipeline, at=f"visits/{vetoed.id}") as page:
        expect(page.locator(".verdict")).to_contain_text(f"A review has ruled out {GRACE} for this face")
        expect(page.locator(".vetoes .tile")).to_contain_text(f"Not {GRACE}")
        check_screen(page)
        page.goto(f"{pipeline.url}/#/visits/{stranger.id}")
        expect(page.locator(".verdict")).to_contain_text("No enrolled face is near enough")
        expect(page.locator(".vetoes")).to_have_count(0)

        page.goto(f"{pipeline.url}/#/people/{person.person_id}")
        button(page.locator(".vetoes"), "Remove").click()
        button(page.locator("dialog"), "Remove").click()
        expect(page.locator(".vetoes")).to_have_count(0)
        assert office.decide(GRACE, "mirrored").person == GRACE


def test_someone_enrolled_since_is_offered_and_only_a_doubt_can_be_overruled(browser, pipeline, office):
    first, second = office.visit(GRACE), office.visit(GRACE, "mirrored")
    assert office.review(event=first.id, person=GRACE).status == "applied"
    with opened(browser, pipeline, at=f"review?visit={second.track}") as page:
        expect(page.locator(".late")).to_contain_text(f"This is {GRACE}")
        press(page, "n")
        page.get_by_label("Name", exact=True).fill(GRACE.lower())
        page.keyboard.press("Enter")
        expect(page.locator("dialog h2")).to_contain_text("is enrolled already")
        button(page, "Cancel").click()
        press(page, "s")
        expect(page.locator("dialog p").first).to_have_text(
            f"The face is plainly another enrolled person, {GRACE}, who would no longer be named."
        )
        check_screen(page)
        button(page, "Apply anyway").click()
        expect(page.locator(".toast")).to_have_text("Marked as a stranger")
        press(page, "u")
        press(page, "4")
        expect(page.locator(".toast")).to_have_text(f"That was {GRACE}")
        assert find_visit(office.base, second.id).person.name == GRACE


def test_a_group_verdict_covers_only_the_visits_that_were_shown(browser, pipeline, office):
    def grouped(size):
        eventually(lambda: [group["size"] for group in pipeline.api.get("/api/reviews").json()] == [size])

    events = [office.visit(GRACE), office.visit(GRACE, "mirrored")]
    grouped(2)
    with opened(browser, pipeline, at="review") as page:
        press(page, "a")
        expect(page.get_by_label("Same verdict for these 2 visits")).to_be_checked()
        events.append(office.visit(GRACE))
        expect(page.get_by_label("Same verdict for these 3 visits")).not_to_be_checked()
        press(page, "a")
        check_screen(page)
        press(page, "d")
        expect(undo_button(page)).to_contain_text("3 visits")
        assert [verdict(office, event) for event in events] == ["discard"] * 3
        press(page, "u")
        expect(page.locator(".group .thumbnail")).to_have_count(2)
