import csv
import io
import json
import zipfile

import pytest
from playwright.sync_api import expect

from facecase.cases import people
from facecase.cases.base import open_base
from facecase.cases.changes import audit
from facecase.settings import Settings
from facecase.visits import records as visits
from facecase_services.web.tokens import Holder, Tokens
from tests.support.browser import button, check_screen, opened
from tests.support.serving import serving
from tests.support.site import EILEEN, GRACE, Site
from tests.support.stored import add_person, identity, jpeg, store
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def served(tmp_path_factory, models):
    with serving(Settings(data=str(tmp_path_factory.mktemp("search")), models=str(models))) as running:
        yield running


@pytest.fixture
def site(served, looks):
    with open_base(served.settings) as base:
        yield Site(base, served.settings, looks)


def upload(page, content, name="photo.jpg"):
    page.locator("main .drop input").set_input_files({"name": name, "mimeType": "image/jpeg", "buffer": content})


def test_a_stranger_is_found_exported_and_erased(browser, served, site):
    hers = [site.visit(GRACE), site.visit(GRACE, "masked")]
    other = site.visit(EILEEN)
    with opened(browser, served, at=f"visits/{hers[0].track}") as page:
        page.get_by_role("link", name="Find this face").click()
        expect(page.get_by_role("heading", name="Seen 2 times")).to_be_visible()
        expect(page.get_by_text("Faces are kept for 72 hours")).to_be_visible()
        check_screen(page)

        upload(page, jpeg(GRACE, EILEEN))
        page.get_by_alt_text("Face 1").click()
        button(page, "Search").click()
        button(page, "Export their data").click()
        expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
        check_screen(page)
        with page.expect_download() as download:
            button(page, "Download").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            lines = archive.read("visits.jsonl").splitlines()
        assert {json.loads(line)["track"] for line in lines} == {event.track for event in hers}

        button(page, "Erase their data").click()
        page.get_by_role("checkbox").last.uncheck()
        button(page, "Erase").click()
        expect(page.get_by_text("1 visit and 0 photos erased")).to_be_visible()

        extra = site.visit(EILEEN)
        upload(page, site.looks.jpeg(EILEEN))
        expect(page.locator("a.tile")).to_have_count(2)
        served.api.post("/api/subjects/erase", json={"visits": [extra.track]}).raise_for_status()
        expect(page.locator("a.tile")).to_have_count(1)
    left = visits.visit_records(site.base, [event.track for event in (*hers, other)])
    assert [visit.track for visit in left] == [hers[1].track, other.track]
    assert {change.action for _, change in audit(site.base)} == {"search", "export", "forget"}


def test_enrolling_offers_earlier_visits_and_forgetting_says_what_went(browser, served, site):
    earlier = site.visit(EILEEN, "mirrored")
    with opened(browser, served, at="people") as page:
        upload(page, site.looks.jpeg(EILEEN), f"{EILEEN}.jpg")
        button(page, "Enrol").click()
        expect(page.get_by_role("heading", name=f"Is this {EILEEN}?")).to_be_visible()
        button(page, "Confirm").click()
        eventually(lambda: visits.find_visit(site.base, earlier.id).person)
        expect(page.locator("dialog")).to_have_count(0)
        page.goto(f"{served.url}/#/people/{site.base.find(EILEEN).person_id}")
        button(page, "Forget").click()
        page.locator("dialog").get_by_role("button", name="Forget").click()
        expect(page.get_by_text("Forgotten: ")).to_be_visible()
    assert not visits.find_visit(site.base, earlier.id)


def test_the_timeline_is_filtered_by_group_and_exported(browser, served, site):
    zoe = people.update(site.base, add_person(site.base, "=Zoë").person_id, groups=["staff"])
    for person in (zoe, add_person(site.base, "Guest")):
        store(site.base, site.settings, identity(person, "gate"))
    with opened(browser, served, at="visits?camera=gate") as page:
        expect(page.locator("a.entry")).to_have_count(2)
        page.get_by_label("Group").fill("Staff")
        page.keyboard.press("Enter")
        expect(page.locator("a.entry")).to_have_count(1)
        check_screen(page)
        for link in ("Visits as CSV", "Days as CSV"):
            with page.expect_download() as download:
                page.get_by_role("link", name=link).click()
            rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
            assert [row["person"] for row in rows] == ["'=Zoë"]


def test_a_read_only_token_cannot_search_and_bad_requests_are_explained(served, looks):
    reader = {"authorization": f"Bearer {Tokens(served.settings).add(Holder('reader', read_only=True))}"}
    for path in ("search", "subjects/find", "subjects/export", "subjects/erase"):
        assert served.anyone.post(f"/api/{path}", content=looks.jpeg(GRACE), headers=reader).status_code == 403
    for request, reason in [
        ({"url": "/api/search"}, "give one of"),
        ({"url": "/api/search?event=x", "content": looks.jpeg(GRACE)}, "give one of"),
        ({"url": "/api/search?event=ü"}, "no stored visit"),
        ({"url": "/api/subjects/erase", "json": {}}, "give person_id"),
    ]:
        answer = served.api.post(**request)
        assert (answer.status_code, reason in answer.json()["detail"]) == (422, True)
