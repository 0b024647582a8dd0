"""Finding, trying, editing and zoning a camera on the page."""

import re
import shlex

import cv2
import pytest
from playwright.sync_api import expect

from facecase.settings.added import added_cameras
from facecase.synthetic import filming
from facecase_services.demo import KNOWN
from facecase_services.web.address import sign_in_link
from facecase_services.web.tokens import Tokens
from tests.support.browser import button, check_screen, opened
from tests.support.cameras import Certificate, http_server, snapshots
from tests.support.footage import film, photo, visit
from tests.support.lan import camera_on, lan
from tests.support.running import Running
from tests.support.stored import jpeg


def test_a_camera_is_found_and_names_someone_with_only_its_password_typed(browser, program, settings, tmp_path):
    """facecase and its browser are on one host of a network of their own, and the camera on the other."""
    clip = film(tmp_path / "visit.mkv", 5, filming.Appearance(photo(), 0.5, 3.5, (320, 180)))
    (portrait := tmp_path / f"{KNOWN}.jpg").write_bytes(jpeg(KNOWN))
    with lan(program("ip")) as (here, there), camera_on(there, "s3cret!", clip) as url:
        (chromium := tmp_path / "chromium").write_text(
            f'#!/bin/sh\nexec {shlex.join([*here, program("chromium")])} "$@"'
        )
        chromium.chmod(0o700)
        with (
            Running(settings.data, prefix=here, http=settings.http) as run,
            browser.browser_type.launch(executable_path=chromium) as inside,
        ):
            run.ready()
            page = inside.new_page()
            page.set_default_timeout(90_000)
            page.goto(sign_in_link(settings, Tokens(settings).owner))
            page.locator("input[type=file]").first.set_input_files(portrait)
            button(page, "Enrol").click()
            expect(page.get_by_text("1 person is enrolled.")).to_be_visible()
            button(page, "Add a camera").click()
            button(page, "Find cameras").click()
            expect(page.locator(".found")).to_have_text(f"Front door <b> · DC-1{url}")
            expect(page.get_by_role("status").filter(has_text="Searching")).to_be_hidden()
            page.keyboard.type("s3cret!")
            button(page, "Test").click()
            expect(page.get_by_alt_text("Test picture, 640 by 360")).to_be_visible()
            check_screen(page)
            assert not added_cameras(settings)
            button(page, "Add").click()
            expect(page.locator(".box")).to_contain_text(KNOWN)
            assert run.wait_for("identity", person=KNOWN)["camera"] == "Front-door-b"


@pytest.fixture
def recorder(tmp_path):
    """Snapshots behind a password and a certificate of their own."""
    own = Certificate(tmp_path / "own.pem", "recorder.local")
    jpegs = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in visit((480, 320), 4, end=2.5)]
    with http_server(snapshots(jpegs, password="c4nary"), own) as server:
        yield f"https://{server.place}/picture", own.fingerprint


def test_a_camera_is_trusted_zoned_turned_edited_and_removed(browser, pipeline, recorder):
    url, fingerprint = recorder

    def saved():
        return added_cameras(pipeline.settings)["Front-door"]

    with opened(browser, pipeline, at="cameras") as page:
        button(page, "Add a camera").click()
        for label, text in ("Address", url), ("User name", "admin"), ("Password", "c4nary"):
            page.get_by_label(label).fill(text)
        page.get_by_label("Name", exact=True).fill("Front door")
        expect(page.get_by_text("It will be called Front-door.")).to_be_visible()
        button(page, "Test").click()
        expect(page.locator(".fingerprint")).to_have_text(fingerprint)
        check_screen(page)
        button(page, "Trust this certificate").click()
        button(page, "Add").click()
        expect(page.locator(".entry .badge")).to_have_text("live")
        check_screen(page)

        page.get_by_role("link", name="Front-door").click()
        expect(page.locator(".framed img")).to_be_visible()
        button(page, "Draw a zone").click()
        surface = button(page, "Add a corner")
        box = surface.bounding_box()
        for x, y in (0.2, 0.1), (0.8, 0.1), (0.8, 0.9):
            surface.click(position={"x": x * box["width"], "y": y * box["height"]})
        for key in ["ArrowLeft"] * 12 + ["ArrowDown"] * 16 + ["Enter"]:
            page.keyboard.press(key)
        check_screen(page)
        button(page, "Done").click()
        page.get_by_label("Name", exact=True).fill("<i>Step</i>")
        button(page, "Save").click()
        expect(page.locator(".zone-name")).to_have_text("<i>Step</i>")
        corners = [value for point in saved().zones["<i>Step</i>"] for value in point]
        assert corners == pytest.approx([0.2, 0.1, 0.8, 0.1, 0.8, 0.9, 0.2, 0.9], abs=0.01)
        pipeline.running.wait_for("identity", camera="Front-door", zones=["<i>Step</i>"])

        button(page, "Rotate").click()
        expect(page.get_by_text("320×480 · turned 90°")).to_be_visible()
        assert saved().zones["<i>Step</i>"][0] == pytest.approx((0.9, 0.2), abs=0.01)
        button(page, "Edit").click()
        page.get_by_text("More settings").click()
        page.get_by_label("Rotation").select_option("0")
        button(page, "Test").click()
        expect(page.get_by_alt_text("Test picture, 480 by 320")).to_be_visible()
        check_screen(page)
        button(page, "Save").click()
        expect(page.locator(".setup .reason")).to_have_text(re.compile("480×320$"))
        assert (saved().password, saved().fingerprint, saved().url) == ("c4nary", fingerprint, url)
        expect(page.locator(".advice")).to_contain_text(re.compile("five visits|Sharpness"))
        assert "c4nary" not in page.content()

        button(page, "Remove").click()
        button(page.locator("dialog"), "Remove").click()
        expect(page.get_by_text("No camera is set up here")).to_be_visible()
        page.get_by_role("link", name="Audit log").click()
        expect(page.locator(".entry small")).to_have_text(
            ["Front-door", "Front-door (rotate)", *["Front-door (zones, rotate)"] * 2, "Front-door"]
        )
