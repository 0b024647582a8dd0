import re

import cv2
from msgspec.structs import replace
from playwright.sync_api import expect

from facecase.cases.decision import TIED
from facecase.events import Candidate
from facecase.synthetic.portraits import NAMES, portrait
from tests.support.browser import PHONE, button, check_screen, drop, opened, tab_to
from tests.support.stored import add_person, identity, jpeg, noise_face, store

EILEEN, GRACE = NAMES
MARKUP = '<script>alert(1)</script><img src="x"> Zoë'


def test_a_dropped_folder_is_shown_named_and_enrolled(browser, pipeline, office, looks, tmp_path):
    files = {
        f"{GRACE}/IMG_0001.jpg": jpeg(GRACE),
        f"{GRACE}/IMG_0002.jpg": looks.jpeg(GRACE, "mirrored"),
        f"{GRACE}/.DS_Store": b"\0",
        f"{EILEEN}.jpg": jpeg(EILEEN),
        "Skipped.jpg": looks.jpeg(EILEEN, "mirrored"),
        "notes.txt": b"text",
        "Huge.jpg": bytes(33 << 20),
    }
    for name, content in files.items():
        (path := tmp_path / "people" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    with opened(browser, pipeline, at="people") as page:
        drop(page, tmp_path / "people")
        expect(page.locator(".photo")).to_have_count(6)
        expect(page.get_by_label(f"Who is in people/{GRACE}/IMG_0001")).to_have_value(GRACE)
        expect(page.get_by_label("Enrol people/notes.txt")).not_to_be_checked()
        page.wait_for_function("() => document.querySelector('.photo img').naturalWidth")
        page.get_by_label("Enrol people/Skipped.jpg").uncheck()
        check_screen(page)
        button(page, "Enrol").click()
        expect(page.locator("dialog [role=status]")).to_have_text("3 photos enrolled · 1 photo not enrolled")
        expect(page.locator(".photo .problem")).to_have_text("It is larger than the limit of 32 MB.")
        expect(button(page, "Enrol anyway")).to_have_count(0)
        button(page, "Close").click()
        expect(page.locator(".tile strong")).to_have_text([EILEEN, GRACE])


def test_a_folder_of_assorted_faces_does_not_become_a_person(browser, pipeline, office, tmp_path):
    (folder := tmp_path / "unknown").mkdir()
    for number, name in enumerate(NAMES):
        (folder / f"{number}.jpg").write_bytes(jpeg(name))
    with opened(browser, pipeline, at="people") as page:
        drop(page, folder)
        button(page, "Enrol").click()
        expect(page.locator("dialog [role=status]")).to_have_text("2 photos not enrolled")
        expect(page.locator(".photo .problem").first).to_contain_text("show different people")
        assert office.base.people() == []


def test_either_face_of_two_can_be_picked_and_a_doubt_overruled(browser, pipeline, office, tmp_path):
    person = office.enrol(GRACE).person
    large = portrait(GRACE)
    small = cv2.resize(portrait(EILEEN), None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
    small = cv2.copyMakeBorder(small, 0, len(large) - len(small), 0, 0, cv2.BORDER_CONSTANT)
    cv2.imwrite(photo := tmp_path / "two.jpg", cv2.hconcat([large, small]))
    with opened(browser, pipeline, at=f"people/{person.person_id}") as page:
        drop(page, photo)
        expect(page.locator(".face-choice")).to_have_count(2)
        check_screen(page)
        button(page, "Face 2").click()
        expect(page.locator(".photo .problem")).to_contain_text("unlike this person's other photos")
        assert not re.search("force|[0-9a-f]{32}", page.locator("dialog").inner_text())
        assert len(office.base.cases(person.person_id)) == 1
        button(page, "Enrol anyway").click()
        expect(page.locator("dialog [role=status]")).to_have_text("1 photo enrolled")
        button(page, "Close").click()
        expect(page.locator(".cases .tile")).to_have_count(2)
        assert office.decide(EILEEN).person == GRACE


def test_an_import_shows_that_it_is_at_work(browser, pipeline, office, tmp_path):
    office.enrol(GRACE)
    (archive := tmp_path / "staff.facecase").write_bytes(pipeline.api.get("/api/export").content)
    office.base.ask("FLUSHDB")
    with opened(browser, pipeline, at="people") as page:
        held = []
        page.route("**/api/import", lambda route: held.append(route))
        page.get_by_label("Import", exact=True).set_input_files(archive)
        expect(page.locator("dialog")).to_contain_text("Importing staff.facecase")
        check_screen(page)
        held[0].continue_()
        expect(page.locator(".tile strong")).to_have_text([GRACE])
        expect(page.locator("dialog")).to_have_count(0)


def test_a_search_is_lenient_and_outlasts_changes_back_and_a_reload(browser, web, web_base):
    for name in ("Zoë", "Russell Coutts", "Alvaro_Silva_Calderon"):
        add_person(web_base, name)
    with opened(browser, web, at="people") as page:
        search = page.get_by_label("Search")
        for typed, name in (
            ("zoe", "Zoë"),
            ("Coutts Russell", "Russell Coutts"),
            ("Alvaro Sil", "Alvaro_Silva_Calderon"),
        ):
            search.fill(typed)
            expect(page.locator(".tile strong")).to_have_text([name])
        add_person(web_base, "Alvaro Silva")
        expect(page.locator(".tile")).to_have_count(2)
        page.keyboard.type("va Cal")
        expect(page.locator(".tile")).to_have_count(1)
        tab_to(page, page.locator(".tile"))
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Alvaro_Silva_Calderon")
        page.go_back()
        expect(search).to_have_value("Alvaro Silva Cal")
        page.reload()
        expect(page.locator(".tile")).to_have_count(1)


def test_an_edit_keeps_its_day_in_any_time_zone_and_warns_of_a_name_in_use(browser, web, web_base):
    person, _ = add_person(web_base, "Edited"), add_person(web_base, "Taken")
    with opened(
        browser, web, at=f"people/{person.person_id}", timezone_id="Pacific/Kiritimati", locale="en-US"
    ) as page:
        button(page, "Edit").click()
        page.get_by_label("Forget them after").fill("2090-06-30")
        page.get_by_label("Ref").fill("007")
        page.get_by_label("Groups").fill("night shift, staff,")
        check_screen(page)
        button(page, "Save").click()
        expect(page.locator("main")).to_contain_text("ref 007 · 1 case · to be forgotten after Jun 30, 2090")
        expect(button(page, "Edit")).to_be_focused()
        check_screen(page)

        button(page, "Edit").click()
        expect(page.get_by_label("Forget them after")).to_have_value("2090-06-30")
        page.get_by_label("Name", exact=True).fill("taken")
        button(page, "Save").click()
        expect(page.locator("dialog").last).to_contain_text("taken is enrolled already")
        assert web_base.person(person.person_id).name == "Edited"
        button(page, "Keep both").click()
        expect(page.locator("h1")).to_have_text("taken")
        page.get_by_role("link", name="night shift").click()
        expect(page.locator(".tile strong")).to_have_text(["taken"])


def test_people_are_managed_by_touch_on_a_phone(browser, web, web_base):
    one, other = add_person(web_base, "Wolfeschlegelsteinhausenbergerdorff" * 3), add_person(web_base, "Wolf")
    store(web_base, web.settings, identity(one, camera="phone"), noise_face())
    store(web_base, web.settings, identity(near=one, camera="phone"), noise_face())
    both = [Candidate(each.name, each.person_id, 0.7) for each in (one, other)]
    store(web_base, web.settings, replace(identity(), status="unclear", reason=TIED, candidates=both))
    with opened(browser, web, color_scheme="dark", **PHONE) as page:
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
            page.get_by_role("link", name="Export cases").tap()
        assert download.value.path().stat().st_size > 1000
        button(page, "Remove").tap()
        button(page.locator("dialog"), "Remove").tap()
        expect(page.locator(".tile")).to_have_count(0)

        button(page, "Merge").tap()
        page.get_by_label("Name", exact=True).fill("wolf")
        check_screen(page)
        page.get_by_role("button", name="Wolf 1 case").tap()
        button(page.locator("dialog"), "Merge").tap()
        expect(page.locator("h1")).to_have_text("Wolf")
        page.locator("main").get_by_role("link", name="Visits", exact=True).tap()
        expect(page.locator(".entry strong")).to_have_text(["Wolf", "Wolf"])  # the tie between the two is settled
        page.get_by_label("Status").select_option("unknown")
        expect(page.get_by_text("No visits")).to_be_visible()

        button(page, "More").tap()
        check_screen(page)
        page.get_by_role("link", name="Audit log").tap()
        expect(page.locator(".entry").first).to_contain_text("Merge · owner")
        check_screen(page)
        page.locator(".entry").first.get_by_role("link", name="Wolf").tap()
        button(page, "Forget").tap()
        button(page.locator("dialog"), "Forget").tap()
        button(page, "Close").tap()  # the export above is beyond reach
        expect(page.locator("h1")).to_have_text("People")
        assert web_base.person(other.person_id) is None
        page.goto(f"{web.url}/#/audit")
        expect(page.locator(".entry").first).to_contain_text("someone no longer enrolled")
        assert not re.search("Wolf|[0-9a-f]{32}", page.locator("main").inner_text())
