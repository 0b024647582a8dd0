import ssl

import numpy as np
import pytest
from playwright.sync_api import expect

from facecase.vision.face import TEMPLATE, similarity
from facecase_services.web.certificate import tls_context
from facecase_services.web.tokens import Holder, Tokens
from tests.support.browser import PHONE, button, check_screen, opened, tab_to
from tests.support.serving import serving

REDRAWS = """async () => {
    const { draw, h } = await import("/page/core/dom.js");
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const item = (key, depth) =>
        h(["p", "b.one"][below(2)], { key, title: [null, "a", "b"][below(3)], hidden: !below(4) }, children(depth));
    const child = (key, depth) =>
        [false, "<i>", `${key}`, depth && item(key, depth - 1), depth && [item(null, 0)]][below(5)];
    const children = (depth) =>
        [1, 2, 3, 4, 5].sort(() => below(3) - 1).slice(below(4)).map((key) => child(key, depth));
    const kept = document.body.appendChild(document.createElement("div"));
    const elements = () => new Map([...kept.children].map((one) => [`${one.tagName} ${one.dataset.key}`, one]));
    let [reused, faults] = [0, 0];
    for (let turn = 0; turn < 500; turn++) {
        const [described, fresh, before] = [children(3), document.createElement("div"), elements()];
        draw(kept, described);
        draw(fresh, described);
        faults += !kept.isEqualNode(fresh) || Boolean(kept.querySelector("i"));
        for (const [name, one] of elements()) {
            if (one.dataset.key && before.has(name)) before.get(name) === one ? reused++ : faults++;
        }
    }
    return { reused, faults };
}"""


@pytest.fixture(scope="module")
def page(browser, web):
    with opened(browser, web) as signed_in:
        yield signed_in


def test_a_redraw_gives_what_a_first_drawing_would_and_keeps_keyed_elements(page):
    result = page.evaluate(REDRAWS)
    assert result["faults"] == 0 and result["reused"] > 20


def test_the_page_aligns_a_face_as_the_library_does(page):
    landmarks = TEMPLATE @ [[1.7, 0.4], [-0.4, 1.7]] + np.random.default_rng(0).normal(30, 3, (5, 2))
    script = "async (points) => (await import('/page/core/units.js')).placement(points).inverse().toJSON()"
    matrix = page.evaluate(script, landmarks.tolist())
    assert [matrix[name] for name in "acebdf"] == pytest.approx(similarity(landmarks, TEMPLATE).ravel(), abs=1e-3)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("rtsp://camera/stream does not answer", "rtsp://camera/stream does not answer."),
        ("facecase does not answer.", "facecase does not answer."),
        (f"the face is plainly Ada ({'0f' * 16}), who is known", "The face is plainly Ada, who is known."),
        ("undo that one first (1799000000000-0)", "Undo that one first."),
        ("someone gave it the verdict `not`", "Someone gave it the verdict “not”."),
    ],
)
def test_a_message_is_shown_as_a_sentence_without_ids(page, message, shown):
    assert page.evaluate("async (text) => (await import('/page/core/words.js')).sentence(text)", message) == shown


def test_refused_input_is_explained_without_patterns_and_with_the_limit(web):
    answer = web.api.post("/api/cameras", json={"name": "front door", "url": "rtsp://127.0.0.1:1"})
    assert answer.status_code == 422 and not set("^[$") & set(answer.json()["detail"])
    answer = web.api.post("/api/reviews", json={"person": "a" * 100_000})
    assert (answer.status_code, answer.json()) == (413, {"detail": "it is larger than the limit of 64 kB"})


def test_a_reader_follows_a_link_signs_in_and_is_offered_no_change(browser, web):
    token = Tokens(web.settings).add(Holder("lobby", read_only=True))
    with opened(browser, web, token) as page:
        button(page, "Sign out").click()
        expect(page.locator("form")).to_contain_text("--data")
        page.goto(f"{web.url}/#/people?search=nobody")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That token is not right.")
        check_screen(page)
        page.get_by_label("Token").fill(f" {token} ")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Search")).to_have_value("nobody")
        expect(page.locator(".you")).to_have_text("Signed in as lobbyread-only")
        expect(page.locator(".drop")).to_be_hidden()
        page.get_by_role("link", name="API").click()
        page.get_by_text("/api/identify").click()
        expect(page.locator("details[open]")).to_contain_text("visible_share")
        check_screen(page)


def test_every_screen_of_the_menu_is_reached_by_keyboard_on_a_dark_phone(browser, web):
    with opened(browser, web, color_scheme="dark", **PHONE) as page:
        tabs = page.locator("nav a.tab").all()
        assert len(tabs) >= 8
        for tab in tabs:
            if tab.is_hidden():
                tab_to(page, button(page, "More"))
                page.keyboard.press("Enter")
            tab_to(page, tab)
            page.keyboard.press("Enter")
            expect(tab).to_have_attribute("aria-current", "page")
            expect(page.locator(f'main > [data-key="{tab.get_attribute("href")[2:]}"] h1')).to_be_visible()
            assert "This cannot be shown" not in page.locator("main").inner_text()
            check_screen(page)


def test_a_link_signs_in_over_tls_and_a_stopped_server_is_noticed(browser, settings, tmp_path):
    tls_context(settings, "127.0.0.1")
    certificate = settings.data_folder / "web.pem"
    (config := tmp_path / "site.toml").write_text(f'[web]\ncertificate = "{certificate}"')
    trust = ssl.create_default_context(cafile=certificate)
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        with serving(settings, "web", "--config", config, command="service", scheme="https", verify=trust) as served:
            page.goto(f"{served.url}/sign-in#{served.token}")
            expect(page.locator(".you")).to_have_text("Signed in as owner")
            assert served.token not in page.url
            assert [(cookie["secure"], cookie["httpOnly"]) for cookie in context.cookies()] == [(True, True)]
        expect(page.locator("#health")).to_have_text("facecase does not answer. What you see may be out of date.")
