import re
import time
from datetime import datetime

from msgspec.structs import replace
from playwright.sync_api import expect

from facecase.cases.decision import OUTRANKED
from facecase.events import Occlusion
from tests.support.browser import button, check_screen, opened, tab_to
from tests.support.stored import add_person, identity, noise_face, store


def test_back_and_a_reload_keep_the_filters_the_pages_and_the_place(browser, web, web_base):
    began = time.time() - 1000
    events = [store(web_base, web.settings, identity(camera="paged", at=began + turn)) for turn in range(70)]
    with opened(browser, web, at="visits") as page:
        page.get_by_label("Camera").select_option("paged")
        expect(page.locator(".entry")).to_have_count(50)
        button(page, "Show more").click()
        row = page.locator(f'.entry[href$="{events[5].track}"]')
        row.scroll_into_view_if_needed()
        expect(page).to_have_url(re.compile("newest="))
        place = row.bounding_box()

        store(web_base, web.settings, identity(camera="paged"))
        expect(button(page, "Show new visits")).to_be_visible()
        assert row.bounding_box() == place

        for come_back in (page.go_back, page.get_by_role("link", name="All visits").click):
            row.click()
            expect(page.locator("h1")).to_have_text("Visit")
            come_back()
            expect(row).to_be_focused()
            assert row.bounding_box() == place
        page.reload()
        expect(row).to_be_in_viewport()
        assert row.bounding_box() == place
        expect(page.get_by_label("Camera")).to_have_value("paged")

        button(page, "Show new visits").click()
        expect(page.locator(".entry").nth(1)).to_have_attribute("href", re.compile(events[-1].track))


def test_a_range_is_typed_by_keyboard_and_takes_in_whole_days_and_minutes(browser, web, web_base):
    for moment in ("01T23:59:30", "02T09:41:59", "02T09:42:00", "02T09:42:59", "02T09:43:00", "03T00:00:00"):
        at = datetime.fromisoformat(f"2026-12-{moment}+09:00").timestamp()
        store(web_base, web.settings, identity(camera="timed", at=at))
    with opened(browser, web, at="visits?camera=timed", timezone_id="Asia/Tokyo", locale="en-US") as page:
        for label, keys, count in (
            ("From day", "12022026", 5),
            ("Until day", "12022026", 4),
            ("From time", "0942A", 3),
            ("Until time", "0942A", 2),
        ):
            page.get_by_label("Status").focus()
            tab_to(page, page.get_by_label(label))
            page.keyboard.type(keys, delay=30)
            expect(page.locator(".entry")).to_have_count(count)
            expect(page.get_by_label(label)).to_be_focused()
        expect(page.locator(".entry time")).to_have_text([re.compile("9:42:59"), re.compile("9:42:00")])
        check_screen(page)
        page.get_by_role("link", name="Clear filters").click()
        expect(page.get_by_label("Until day")).to_have_value("")


def test_each_kind_of_visit_is_called_what_it_is(browser, pipeline, office):
    def visit(event, **fields):
        return store(office.base, office.settings, replace(event, **fields), noise_face())

    ada = add_person(office.base, "Ada")
    for verdict in ("discard", "stranger"):
        assert office.review(event=visit(identity()).id, verdict=verdict).status == "applied"
    hidden = Occlusion([[0, 0], [0, 0]], 0, ["forehead", "eyes", "nose", "mouth"])
    faceless = replace(identity(), status="unclear", reason="no face seen", occlusion=hidden)
    store(office.base, office.settings, faceless)
    held_up = visit(identity(ada, at=time.time() + 1), live=False, zones=["porch", "step"])
    with opened(browser, pipeline, at="visits") as page:
        expect(page.locator(".entry strong")).to_have_text(["Photo of Ada", "No face seen", "Stranger", "Discarded"])
        expect(page.locator(".entry small").first).to_contain_text("door · porch, step")
        page.goto(f"{pipeline.url}/#/visits/{held_up.id}")
        expect(page.locator(".why header")).to_contain_text("held-up photo")
        page.goto(f"{pipeline.url}/#/visits/{faceless.id}")
        expect(page.locator(".why h2")).to_have_text("No face seen")
        expect(page.locator(".why .verdict")).to_contain_text("nothing to review")
        expect(page.locator(".verdicts")).to_have_count(0)
        assert "hidden" not in page.locator("main").inner_text()
        for event, grounds in (
            (visit(identity(ada), learned=True), "The name also rests on this person’s recent visits"),
            (visit(identity(near=ada), status="unclear", reason=OUTRANKED), OUTRANKED.capitalize()),
        ):
            page.goto(f"{pipeline.url}/#/visits/{event.id}")
            expect(page.locator(".verdict")).to_contain_text(grounds)
