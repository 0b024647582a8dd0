import contextlib
import threading
import time

import pytest
from playwright.sync_api import expect

from facecase import Client
from facecase.settings import Settings
from facecase.synthetic import filming
from facecase.synthetic.portraits import NAMES, portrait
from facecase_services.demo.rtsp import Recording, Session
from tests.support.browser import PHONE, button, check_screen, opened
from tests.support.cameras import RtspCamera
from tests.support.footage import film, photo
from tests.support.serving import serving
from tests.support.waiting import eventually

GRACE = NAMES[1]
_flowing = threading.Event()


class Pausing(Session):
    """Sends nothing, with its socket open, while `_flowing` is cleared."""

    def packets(self):
        for item in super().packets():
            _flowing.wait()
            yield item


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    """Someone stands in front of it all the time."""
    standing = filming.Appearance(photo(GRACE), 0, 2, (320, 180))
    clip = film(tmp_path_factory.mktemp("standing") / "standing.mkv", 2, standing, rate=5)
    _flowing.set()
    with RtspCamera(Recording.of(clip), laps=100_000, session=Pausing) as serving_camera:
        yield serving_camera


@pytest.fixture(scope="module")
def watching(tmp_path_factory, models, camera):
    """A pipeline that sees and names that person at the camera `door`."""
    settings = Settings(data=str(tmp_path_factory.mktemp("watching")), models=str(models))
    with Client(settings.data) as client:
        client.enroll(GRACE, portrait(GRACE))
    with serving(settings) as served:
        served.api.post(
            "/api/cameras", json={"name": "door", "url": camera.url, "photo_check": False}
        ).raise_for_status()
        yield served


def expect_live(page):
    expect(page.locator(".camera .badge")).to_have_text("live")
    expect(page.locator(".box")).to_have_text(GRACE)


def test_a_picture_is_marked_stale_three_seconds_after_the_network_goes_silent(browser, watching):
    with opened(browser, watching) as page:
        page.clock.install()
        expect_live(page)
        swallowed = []
        page.route("**/api/**", lambda route: swallowed.append(route))
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3)
        page.clock.run_for(250)
        card = page.locator(".camera")
        assert card.locator(".badge").inner_text() == "stale"
        assert GRACE not in card.inner_text() and "fps" not in card.inner_text()
        page.clock.resume()
        expect(page.locator("#health")).to_contain_text("facecase does not answer")
        page.unroute_all(behavior="ignoreErrors")
        expect_live(page)
        expect(page.locator("#health")).to_be_hidden()


def test_the_list_of_cameras_calls_none_live_while_the_network_is_silent(browser, watching):
    with opened(browser, watching, at="cameras") as page:
        expect(page.locator("main .badge")).to_have_text("live")
        swallowed = []
        page.route("**/api/**", lambda route: swallowed.append(route))
        expect(page.locator("main .badge")).to_have_text("stale")
        page.unroute_all(behavior="ignoreErrors")
        expect(page.locator("main .badge")).to_have_text("live")


def test_numbers_stay_whole_on_a_phone_in_the_menu_and_beside_a_long_name(browser, watching):
    lines = """(one, length) => {
        const range = new Range();
        range.setStart(one.firstChild, 0);
        range.setEnd(one.firstChild, length);
        return range.getClientRects().length;
    }"""
    with opened(browser, watching, **PHONE) as page:
        page.route("**/api/status*", lambda route: route.fulfill(json=route.fetch().json() | {"waiting": 128}))
        expect_live(page)
        assert page.locator("nav .count", has_text="128").first.evaluate(lines, 3) == 1
        lengthened = f"""(size) => {{
            size.parentNode.querySelector("h2").firstChild.data = "Loading-bay-east";
            return ({lines})(size, "640×360".length);
        }}"""
        assert page.locator(".camera footer small").evaluate(lengthened) == 1
        page.unroute_all(behavior="ignoreErrors")


def test_a_killed_server_leaves_no_name_on_the_picture_and_is_picked_up_again(browser, watching):
    with opened(browser, watching) as page:
        expect_live(page)
        supervisor = watching.running.family()[0]
        supervisor.suspend()  # or it would restart the server before the page has missed it
        try:
            watching.running.child("web").kill()
            expect(page.locator(".camera .badge")).to_have_text("stale")
            expect(page.locator(".box, .in-view li")).to_have_count(0)
        finally:
            supervisor.resume()
        expect_live(page)


def test_a_frozen_camera_is_stale_before_it_counts_as_down(browser, watching):
    with opened(browser, watching) as page:
        expect_live(page)
        _flowing.clear()
        try:
            expect(page.locator(".camera.stale")).to_contain_text("No new picture for")
            expect(page.locator(".box, .in-view li")).to_have_count(0)
            assert page.locator("#health").is_hidden()  # the server answers: only the camera is silent
        finally:
            _flowing.set()
        expect_live(page)


def test_a_picture_is_sent_once_and_none_is_made_after_the_last_request(watching):
    def preview(**params):
        answer = watching.api.get("/api/preview", params=params).json()
        return answer["cameras"][0] | {"next": answer["next"]}

    eventually(lambda: preview()["state"]["picture"])
    repeated = eventually(lambda: (again := preview(after=preview()["next"]))["unchanged"] and again)
    assert repeated["state"]["picture"] is None

    def after_a_pause():
        time.sleep(3.5)
        return not (late := preview(after=repeated["next"]))["state"]["picture"] and not late["unchanged"]

    eventually(after_a_pause)


def test_more_live_windows_than_connections_starve_no_request(browser, watching):
    with opened(browser, watching) as page, contextlib.ExitStack() as windows:
        for _ in range(6):
            other = windows.enter_context(page.context.new_page())
            other.goto(watching.url)
            expect(other.locator(".screen img[src]")).to_be_visible()
        button(page, "Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        expect(other.get_by_label("Token")).to_be_visible()


def test_on_a_phone_a_camera_is_enlarged_and_its_faces_are_put_into_words(browser, watching):
    with opened(browser, watching, **PHONE) as page:
        expect_live(page)
        check_screen(page)
        small = page.locator(".screen").bounding_box()
        page.get_by_role("link", name="Enlarge door").tap()
        expect(button(page, "Full screen")).to_be_visible()
        assert page.locator(".screen").bounding_box()["width"] > small["width"]

        def masked(route):
            answer = route.fetch().json()
            for face in answer["cameras"][0]["state"]["faces"]:
                face["decision"]["occlusion"]["hidden"] = ["forehead", "nose", "mouth"]
            route.fulfill(json=answer)

        page.route("**/api/preview?*", masked)
        expect(page.locator(".in-view li")).to_have_text(f"{GRACE} · forehead, nose and mouth hidden")
        check_screen(page)
        button(page, "Full screen").tap()
        page.wait_for_function("() => document.fullscreenElement?.matches('.camera')")
        page.unroute_all(behavior="ignoreErrors")


def test_someone_forgotten_in_view_and_a_removed_camera_leave_the_screen(browser, watching):
    (person,) = watching.api.get("/api/people").json()
    with opened(browser, watching) as page:
        expect_live(page)
        expect(page.locator(".latest img").first).to_be_visible()
        tracks = {visit["track"] for visit in watching.api.get("/api/visits").json()["visits"]}
        watching.api.delete(f"/api/people/{person['person_id']}").raise_for_status()
        expect(page.locator("main")).not_to_contain_text(GRACE)
        expect(page.locator(".camera .badge")).to_have_text("live")
        for track in tracks:
            expect(page.locator(f'.latest [href$="{track}"]')).to_have_count(0)
            assert watching.api.get(f"/api/visits/{track}/face").status_code == 404

        watching.api.delete("/api/cameras/door").raise_for_status()
        expect(page.locator(".camera")).to_have_count(0)
    eventually(lambda: watching.running.seen("camera", up=False, reason="stopped"))
    stored = watching.api.get("/api/events?since=0&follow=false").text
    assert GRACE not in stored and person["person_id"] not in stored
