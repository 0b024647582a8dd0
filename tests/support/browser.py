"""One Chromium for all tests of the page, and the checks that every screen must pass."""

import contextlib

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}

_CONTROLS = """[...(document.querySelector("dialog") ?? document)
    .querySelectorAll("a, button, input, select, textarea, summary")]"""

_SMALL_TARGETS = f"""() => {_CONTROLS}
    .filter((one) => one.checkVisibility() && getComputedStyle(one).display !== "inline")
    .map((one) => [one, (one.closest("label") ?? one).getBoundingClientRect()])
    .filter(([, box]) => Math.min(box.width, box.height) < 30)
    .map(([one]) => one.outerHTML.slice(0, 200))"""

_BEYOND_KEYBOARD = f"""() => {_CONTROLS}
    .filter((one) => one.checkVisibility() && one.tabIndex < 0)
    .map((one) => one.outerHTML.slice(0, 200))"""

_OVERFLOW = """(width) => Math.max(document.documentElement.scrollWidth - width,
    ...[...document.querySelectorAll("dialog")].map((one) => one.scrollWidth - one.clientWidth))"""

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@contextlib.contextmanager
def opened(browser, served, token=None, at="live", **device):
    """A signed-in page that must throw nothing, break no rule of its policy, and ask no other site for anything."""
    faults = []
    with browser.new_context(**device) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        own = (served.url, "data:", f"blob:{served.url}")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        context.request.post(f"{served.url}/api/session", headers={"authorization": f"Bearer {token or served.token}"})
        page.goto(f"{served.url}/#/{at}")
        expect(page.locator("main h1")).to_be_visible()
        yield page
    assert not faults, faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def check_screen(page):
    """What is shown fits 390 px, can be tapped and tabbed to, and has no serious finding from axe-core."""
    size = page.viewport_size
    page.set_viewport_size(PHONE["viewport"])
    assert page.evaluate(_OVERFLOW, PHONE["viewport"]["width"]) <= 0, "the screen is wider than a phone"
    assert not (small := page.evaluate(_SMALL_TARGETS)), f"targets under 30 px: {small}"
    assert not (beyond := page.evaluate(_BEYOND_KEYBOARD)), f"Tab does not reach: {beyond}"
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    serious = [
        (finding["id"], [(node["html"][:200], node["failureSummary"]) for node in finding["nodes"]])
        for finding in found
        if finding["impact"] in ("serious", "critical")
    ]
    assert not serious, serious
    page.set_viewport_size(size)


def drop(page, *paths):
    """Drags files or folders from the disk onto the drop zone."""
    page.locator(".drop").scroll_into_view_if_needed()
    zone, session = page.locator(".drop").bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": zone["x"] + 20, "y": zone["y"] + 20, "data": data})


def tab_to(page, target):
    """Moves the focus to an element by the Tab key alone."""
    expect(target).to_be_visible()
    for _ in range(100):
        if target.evaluate("one => one === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def press(page, key):
    """Presses the key of a button, once that can be used."""
    expect(page.locator(f'[aria-keyshortcuts="{key}"]')).to_be_enabled()
    page.keyboard.press(key)
