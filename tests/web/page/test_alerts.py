"""Rules and alerts through the API and on the page."""

import time

import httpx
import pytest
from playwright.sync_api import expect

from facecase.alerts.records import list_alert
from facecase.alerts.rulebook import saved_rules
from facecase.alerts.triggers import Triggers
from facecase.settings.rules import Rule
from facecase_services.web.tokens import Holder, Tokens
from tests.support.browser import button, check_screen, opened
from tests.support.receivers import Ntfy
from tests.support.stored import add_person, identity, noise_face, store


def raise_alert(web, base, person):
    cause = store(base, web.settings, identity(person), noise_face())
    ((_, alert),) = Triggers().see(cause, [Rule(name="watched", after=0)], time.time())
    list_alert(base, store(base, web.settings, alert))
    return alert


def test_an_operator_makes_tests_edits_and_removes_a_rule(browser, web, web_base):
    ada = add_person(web_base, "<i>Ada</i>")
    with Ntfy() as ntfy, opened(browser, web, at="alerts", timezone_id="Europe/Berlin") as page:
        page.get_by_role("link", name="Rules").click()
        button(page, "Add a rule").click()
        page.get_by_label("Name", exact=True).fill("at night")
        page.get_by_label("Someone enrolled", exact=True).check()
        page.get_by_label("Hours").fill("8 pm")
        page.get_by_label("Apprise addresses").fill(ntfy.address)
        button(page, "Add a person").click()
        page.get_by_role("button", name=ada.name).click()
        button(page, "Save").click()
        expect(page.locator("dialog [role=alert]")).to_contain_text("20:00-06:00")
        check_screen(page)
        page.get_by_label("Hours").fill("20:00-06:00")
        button(page, "Save").click()
        expect(page.locator("main section")).to_contain_text(f"{ada.name} · 20:00-06:00 · Europe/Berlin")
        check_screen(page)
        (before,) = saved_rules(web_base)

        button(page, "Edit").click()
        page.get_by_label("Or these groups").fill("bared")
        button(page, "Save").click()
        expect(page.locator("main section")).to_contain_text("Nobody is in the group bared.")
        (after,) = saved_rules(web_base)
        assert {name for name in Rule.__struct_fields__ if getattr(before, name) != getattr(after, name)} == {"groups"}

        button(page, "Send a test").click()
        expect(page.get_by_role("heading", name="Test sent")).to_be_visible()
        assert len(ntfy.messages) == 1
        assert '{receiver="rule at night, address 1"}' in web.api.get("/metrics").text
        assert "c4nary" not in page.content() + web.api.get("/api/rules").text + web.running.log
        button(page, "Close").click()
        button(page, "Remove").click()
        page.locator("dialog").get_by_role("button", name="Remove").click()
        expect(page.get_by_text("No rules yet")).to_be_visible()


def test_an_alert_appears_and_a_second_operator_sees_who_acknowledged_it(browser, web, web_base):
    guard = Tokens(web.settings).add(Holder("Night guard", read_only=False))
    with opened(browser, web, at="alerts") as watching, opened(browser, web, guard, at="alerts?open=true") as page:
        alert = raise_alert(web, web_base, add_person(web_base, "<b>Bob</b>"))
        expect(page.get_by_role("link", name="<b>Bob</b> at door")).to_have_attribute("href", f"#/visits/{alert.track}")
        expect(page.locator("nav a[href^='#/alerts'] .count")).to_have_text("1")
        check_screen(page)
        button(page, "Acknowledge").click()
        expect(page.get_by_text("Every alert has been acknowledged")).to_be_visible()
        expect(watching.locator("main")).to_contain_text("acknowledged by Night guard")
    stream = [
        web.api.get("/api/events", params={"since": 0, "follow": False, "alerts": asked}).text for asked in (0, 1)
    ]
    assert [alert.id in text for text in stream] == [False, True]


@pytest.mark.parametrize(
    ("name", "rule", "told"),
    [
        ("a", {"notify": ["c4nary://c4nary"]}, "address 1 is not one that Apprise knows"),
        ("a", {"notify": ["c4nary" * 500]}, "length"),
        ("a", {"people": ["Nobody"]}, "nobody has"),
        ("a", {"days": ["mo"]}, "mon-fri"),
        ("a%0Ab", {}, "a rule's name"),
    ],
)
def test_a_wrong_rule_is_refused_and_not_stored(web, web_base, name, rule, told):
    answer = web.api.put(f"/api/rules/{name}", json=rule)
    assert (answer.status_code, saved_rules(web_base)) == (422, [])
    assert told in answer.json()["detail"]
    assert "c4nary" not in answer.text + web.running.log


def test_a_read_only_token_changes_no_rule_and_sends_no_test(web):
    headers = {"authorization": f"Bearer {Tokens(web.settings).add(Holder('wall', read_only=True))}"}
    with httpx.Client(base_url=f"{web.url}/api/", headers=headers, trust_env=False) as wall:
        assert wall.get("rules").status_code == wall.get("alerts").status_code == 200
        tries = wall.put("rules/a", json={}), wall.post("rules/a/test"), wall.post("alerts/a/acknowledge")
        assert {answer.status_code for answer in tries} == {403}
