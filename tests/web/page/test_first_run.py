import re

from playwright.sync_api import expect

from facecase.synthetic import filming
from facecase.synthetic.portraits import NAMES
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.browser import button, drop, opened, press
from tests.support.footage import film, photo
from tests.support.serving import serving
from tests.support.stored import jpeg

EILEEN, GRACE = NAMES
MARKUP = '<script>alert(1)</script><img src="x"> Zoë'


def test_a_first_run_from_an_unknown_visit_through_review_to_a_named_one(browser, settings, tmp_path):
    clip = film(tmp_path / "visit.mkv", 6, filming.Appearance(photo(EILEEN), 0.5, 3, (320, 180)))
    with (
        RtspServer(Recording.of(clip), laps=1000) as camera,
        serving(settings) as served,
        opened(browser, served) as page,
    ):
        expect(page.locator("h1")).to_have_text("Welcome to facecase")
        (portrait := tmp_path / f"{GRACE}.jpg").write_bytes(jpeg(GRACE))
        drop(page, portrait)
        button(page, "Enrol").click()
        expect(page.get_by_text("1 person is enrolled.")).to_be_visible()
        button(page, "Add a camera").click()
        page.get_by_label("Name", exact=True).fill("door")
        page.get_by_label("Address").fill(camera.url)
        page.keyboard.press("Enter")
        button(page, "Add").click()
        expect(page.locator(".box")).to_have_text("Unknown")
        assert page.locator(".screen img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0

        page.get_by_role("link", name="Review").click()
        expect(page.locator(".why h2")).to_have_text("Unknown")
        expect(page.locator(".why figcaption a")).to_have_text(GRACE)
        expect(page.locator(".why .unit")).to_have_count(49)
        press(page, "s")
        expect(page.locator(".toast")).to_have_text("Marked as a stranger")
        press(page, "u")
        expect(page.locator(".toast")).to_contain_text("Undone")
        expect(button(page, "Undo")).to_be_disabled()
        press(page, "n")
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

        press(page, "e")
        page.get_by_label("Name", exact=True).fill("grace")
        page.get_by_role("button", name=re.compile(f"^{GRACE} 1 case")).click()
        expect(page.locator("dialog h2")).to_have_text("The review was refused")
