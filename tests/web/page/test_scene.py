from playwright.sync_api import expect

from facecase.synthetic import filming
from tests.support.browser import check_screen, opened
from tests.support.footage import film, photo
from tests.support.running import Running
from tests.support.serving import serving


def test_a_visit_shows_its_scene_with_the_box_and_plays_its_clip(browser, settings, tmp_path):
    clip = film(tmp_path / "door.mp4", 4, filming.Appearance(photo(scale=0.8), 1, 2.5, (440, 180)))
    (config := tmp_path / "site.toml").write_text(f'[cameras.door]\nurl = "{clip}"\nclips = true')
    with Running(settings.data, "--config", config) as run:
        assert run.finish() == 0
    (left,) = run.seen("left")
    with serving(settings, "web", command="service") as web, opened(browser, web, at=f"visits/{left['id']}") as page:
        assert page.locator(".scene img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 640
        frame, box = page.locator(".scene").bounding_box(), page.locator(".scene .box").bounding_box()
        assert abs((box["x"] + box["width"] / 2 - frame["x"]) * 640 / frame["width"] - 440) < 30
        page.locator("video").evaluate("video => { video.muted = true; return video.play() }")
        expect(page.locator("video")).to_have_js_property("videoWidth", 640)
        check_screen(page)
