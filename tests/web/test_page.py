import re

import numpy as np
import pytest
from playwright.sync_api import expect

from facecase.synthetic import scenes
from facecase.synthetic.portraits import NAMES
from facecase.vision.face import TEMPLATE, similarity
from facecase_services.demo.rtsp import Recording, RtspServer
from facecase_services.web.tokens import Holder, Tokens
from tests.support.browser import button, check_screen, opened
from tests.support.footage import film, photo
from tests.support.running import Running
from tests.support.serving import serving
from tests.support.stored import add_person, identity, jpeg, noise_face, store
from tests.support.waiting import eventually

EILEEN, GRACE = NAMES
MARKUP = '<script>alert(1)</script><img src="x"> Zoë'


def drop(page, name, file):
    content = list(file)
    script = "([n, c]) => { const t = new DataTransfer(); t.items.add(new File([new Uint8Array(c)], n)); return t }"
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, [name, content])})


def test_a_first_run_from_an_unknown_visit_through_review_to_a_named_one(browser, settings, tmp_path):
    clip = film(tmp_path / "visit.mkv", 6, scenes.Appearance(photo(EILEEN), 0.5, 3, (320, 180)))
    with (
        RtspServer(Recording.of(clip), laps=1000) as camera,
        serving(settings) as served,
        opened(browser, served) as page,
    ):
        expect(page.locator("h1")).to_have_text("Welcome to facecase")
        drop(page, f"{GRACE}.jpg", jpeg(GRACE))
        button(page, "Enrol").click()
        expect(page.get_by_text("1 person is enrolled.")).to_be_visible()
        button(page, "Add a camera").click()
        page.get_by_label("Name", exact=True).fill("door")
        page.get_by_label("Address").fill(camera.url)
        page.keyboard.press("Enter")
        expect(page.locator(".box")).to_have_text("Unknown")
        assert page.locator(".screen img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0

        page.get_by_role("link", name="Review").click()
        expect(page.locator(".why h2")).to_have_text("Unknown")
        expect(page.locator(".why figcaption a")).to_have_text(GRACE)
        expect(page.locator(".why .unit")).to_have_count(49)
        page.keyboard.press("s")
        expect(page.locator(".toast")).to_have_text("Marked as a stranger")
        expect(button(page, "Undo")).to_be_enabled()
        page.keyboard.press("u")
        expect(page.locator(".toast")).to_have_text("Undone")
        expect(button(page, "Undo")).to_be_disabled()
        expect(button(page, "New person")).to_be_enabled()
        page.keyboard.press("n")
        page.get_by_label("Name", exact=True).fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator(".toast")).to_have_text(f"{MARKUP} is enrolled")

        earlier = {event.get("track") for event in served.running.events}
        named = served.running.until(
            lambda: [each for each in served.running.seen("identity", person=MARKUP) if each["track"] not in earlier]
        )
        page.get_by_role("link", name="Live").click()
        expect(page.locator(".box")).to_have_text(MARKUP)
        page.goto(f"{served.url}/#/visits/{named[0]['id']}")
        expect(page.locator(".why h2")).to_have_text(MARKUP)
        assert page.locator(".why .unit.agrees").count() > page.locator(".why .unit.differs").count()

        page.keyboard.press("e")
        page.get_by_label("Name", exact=True).fill("grace")
        page.get_by_role("button", name=re.compile(f"^{GRACE} 1 case")).click()
        expect(page.locator("dialog h2")).to_have_text("The review was refused")


def test_repeat_visits_are_judged_as_a_group_and_a_taken_name_is_queried(browser, settings, tmp_path):
    cast = [scenes.Appearance(photo(EILEEN), start, start + 2, (320, 180)) for start in (1, 7, 13)]
    clip = film(tmp_path / "visits.mkv", 18, *cast)
    with Running(settings.data, clip) as running:
        assert running.finish() == 0
    with serving(settings) as served, opened(browser, served) as page:
        served.api.post("/api/people", params={"name": GRACE}, content=jpeg(GRACE)).raise_for_status()
        eventually(lambda: [group["size"] for group in served.api.get("/api/reviews").json()] == [3])
        page.get_by_role("link", name="Review").click()
        button(page, "New person").click()
        page.get_by_label("Name", exact=True).fill(GRACE.lower())
        page.keyboard.press("Enter")
        expect(page.locator("dialog h2")).to_contain_text("is enrolled already")
        button(page, "Cancel").click()
        page.keyboard.press("a")
        page.keyboard.press("d")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        page.keyboard.press("u")
        expect(page.locator(".group .thumbnail")).to_have_count(3)


def test_people_are_managed_by_touch_on_a_phone(browser, web, web_base):
    one, other = add_person(web_base, "Wolfeschlegelsteinhausenbergerdorff" * 3), add_person(web_base, "Wolf")
    store(web_base, web.settings, identity(one, camera="phone"), noise_face())
    store(web_base, web.settings, identity(near=one, camera="phone"), noise_face())
    with opened(browser, web, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True) as page:
        for tab in ("Visits", "Review", "Live", "People"):
            page.locator(".tab", has_text=tab).tap()
            expect(page.locator("h1")).to_have_text(tab)
            check_screen(page)
        page.get_by_label("Search").fill("wolfesch")
        expect(page.locator(".tile")).to_have_count(1)
        page.locator(".tile").tap()
        button(page, "Edit").tap()
        page.get_by_label("Name", exact=True).fill(MARKUP)
        button(page, "Save").tap()
        expect(page.locator("h1")).to_have_text(MARKUP)
        with page.expect_download() as download:
            page.get_by_role("link", name="Export").tap()
        assert download.value.path().stat().st_size > 1000

        drop(page, "two.jpg", jpeg(*NAMES))
        page.get_by_alt_text("Face 2").tap()
        button(page, "Enrol").tap()
        expect(page.locator(".tile")).to_have_count(2)
        button(page, "Remove").last.tap()
        button(page.locator("dialog"), "Remove").tap()
        expect(page.locator(".tile")).to_have_count(1)

        button(page, "Merge").tap()
        page.get_by_label("Name", exact=True).fill("wolf")
        page.get_by_role("button", name="Wolf 1 case").tap()
        button(page.locator("dialog"), "Merge").tap()
        expect(page.locator("h1")).to_have_text("Wolf")
        page.locator("main").get_by_role("link", name="Visits").tap()
        expect(page.locator(".entry strong")).to_have_text(["Wolf"])
        page.get_by_label("Status").select_option("unknown")
        expect(page.get_by_text("No visits")).to_be_visible()

        page.goto(f"{web.url}/#/people/{other.person_id}")
        button(page, "Forget").tap()
        button(page.locator("dialog"), "Forget").tap()
        button(page, "Close").tap()  # the export above is beyond reach
        expect(page.locator("h1")).to_have_text("People")
        assert web_base.person(other.person_id) is None
        button(page, "More").tap()
        page.get_by_role("link", name="Audit log").tap()
        expect(page.locator(".entry strong").first).to_have_text("Forget · owner")


def test_a_reader_signs_out_and_in_and_is_offered_no_change(browser, web):
    token = Tokens(web.settings).add(Holder("reader", read_only=True))
    with opened(browser, web, token) as page:
        assert token not in page.url
        button(page, "Sign out").click()
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That token is not right.")
        page.get_by_label("Token").fill(f" {token} ")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="People").click()
        expect(page.get_by_label("Search")).to_be_visible()
        expect(page.locator(".drop")).to_be_hidden()
        page.get_by_role("link", name="API").click()
        page.get_by_text("/api/identify").click()
        expect(page.locator("details[open]")).to_contain_text("visible_share")


def test_the_page_aligns_a_face_as_the_library_does(browser, web):
    landmarks = TEMPLATE @ [[1.7, 0.4], [-0.4, 1.7]] + np.random.default_rng(0).normal(30, 3, (5, 2))
    script = "async (points) => (await import('/page/core/units.js')).placement(points).inverse().toJSON()"
    with opened(browser, web) as page:
        matrix = page.evaluate(script, landmarks.tolist())
    assert [matrix[name] for name in "acebdf"] == pytest.approx(similarity(landmarks, TEMPLATE).ravel(), abs=1e-3)
