"""From stored events to stored alerts and messages, as `match` does it."""

import contextlib
import json
import logging
import time

import pytest
from msgspec.structs import replace

from facecase import Client, VisitAlert
from facecase.alerts.cooldown import Cooldown
from facecase.alerts.records import acknowledge, alerts, drop_expired_alerts
from facecase.alerts.rulebook import save_rule, saved_rules
from facecase.alerts.triggers import Triggers
from facecase.cases import people
from facecase.methods.examiner import Examiner
from facecase.privacy import forgetting
from facecase.settings.rules import Rule
from facecase.store import keys
from facecase.vision.finding import choose
from facecase.vision.photos import read_photo
from facecase.visits.journal import BestLook, Journal
from facecase.visits.records import find_visit
from facecase.visits.scenes import Caption, Filing, SceneFolder
from facecase_services.match.alerts import AlertRaiser
from facecase_services.notify import relay
from facecase_services.notify.messages import MessageRelays, MessageService, send_test
from tests.support.receivers import Ntfy
from tests.support.stored import add_person, camera_event, identity, noise_face, store
from tests.support.waiting import eventually


@pytest.fixture
def host(base, settings, looks):
    """One host's raiser. It gives a function that stores an event and shows it to the rules."""

    @contextlib.contextmanager
    def start(*rules):
        raiser = AlertRaiser(base, replace(settings, rules=list(rules)), looks.method, lambda _: None)

        def see(event, face=None):
            raiser.see(store(base, settings, event, face))
            return event

        try:
            yield see
        finally:
            raiser.close(30)

    return start


def causes(base, **filters):
    return {each.alert.event for each in alerts(base, **filters)}


def test_a_cooldown_holds_for_one_person_across_cameras_hosts_and_restarts(base, host):
    ada, bob, now = add_person(base, "Ada"), add_person(base, "Bob"), time.time()
    rule = Rule(name="anyone", cooldown=30)
    with host(rule) as see:
        first = see(identity(ada, at=now - 40))
    with host(rule) as see, host(rule) as see_elsewhere:
        see(identity(ada, camera="yard", at=now - 11))
        both = {see(identity(bob)).id, see_elsewhere(identity(bob, camera="yard")).id}
        again = see(identity(ada, at=now - 9))
        see(replace(identity(ada, at=now + 99), file="old.mp4"))
    assert len(causes(base) & both) == 1
    assert causes(base) - both == {first.id, again.id}
    assert find_visit(base, first.track).event.id == first.id


def test_a_cooldown_holds_for_one_stranger_and_for_no_other(base, settings, shared_data):
    examiner, rule = Examiner(settings), Rule(name="strangers", after=0)
    cooldown, journal = Cooldown(base, settings, examiner.method), Journal(base, settings)

    def is_admitted(path, camera):
        photo, event = read_photo(path), identity(camera=camera)
        face = choose(examiner.faces(photo), photo, "central").face
        journal.append(event, BestLook(face, examiner.describe(face).description, examiner.method.key, None))
        return cooldown.admits(rule, Triggers().see(event, [rule], time.time())[0][1])

    again = sorted((shared_data / "faces/probes/bare").glob("*/*"))[:30]
    first = [next((shared_data / "faces/gallery").glob(f"{path.parent.name}/*")) for path in again]
    assert all(is_admitted(path, "door") for path in first)
    assert sum(is_admitted(path, "yard") for path in again) <= 3


def test_a_dead_service_delays_no_other_and_gets_its_message_late(base, settings, host, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG, "facecase_services")
    with Ntfy(None) as silent, Ntfy(503) as failing, Ntfy() as good:
        addresses = tuple(each.address for each in (silent, failing, good))
        with host(Rule(name="known", status="known", notify=addresses, timezone="Asia/Tokyo")) as see:
            see(identity(add_person(base, "Ada")), noise_face())
            forgotten = add_person(base, "Bob")
            see(identity(forgotten))
            eventually(lambda: len(good.messages) == 2 and failing.tries > 1 and silent.tries)
            forgetting.forget(base, settings, forgotten.person_id, "test")
            monkeypatch.setattr(relay, "LATE", 0)
            failing.status = silent.status = 200
            eventually(lambda: failing.messages)
    assert good.texts()[0].startswith("Ada at door, ")
    assert good.texts()[0].endswith(" JST")
    assert [message.picture and message.picture[:2] for message in good.messages] == [b"\xff\xd8", None]
    assert [text.removeprefix("Late: ") for text in failing.texts()] == good.texts()[:1] != failing.texts()
    assert caplog.text.count("rule known, address 2: it answered 503") == 1
    assert "c4nary" not in caplog.text
    assert "github" not in str(good.messages).lower()


def test_the_cameras_own_host_sends_the_message_since_it_has_the_scene(base, settings, host, tmp_path):
    ada = add_person(base, "Ada")
    with Ntfy() as ntfy:
        rule = Rule(name="known", status="known", cooldown=0, notify=ntfy.address)
        other = MessageRelays(base, replace(settings, data=str(tmp_path / "elsewhere")))
        other.follow([rule])
        with host(rule) as see:
            for sent in range(1, 5):
                event = identity(ada)
                SceneFolder(settings).file(Filing("scene", (event.track,), Caption(event.time, (1, 1), ()), b"scene"))
                see(event, noise_face())
                eventually(lambda: len(ntfy.messages) == sent)  # noqa: B023
        other.close(30)
    assert [message.picture for message in ntfy.messages] == [b"scene"] * 4


def test_a_name_stays_text_in_a_message(base):
    name = "<b>Zoë</b> [x](http://x) @everyone :smile:"
    with Ntfy() as ntfy:
        rule = Rule(name="a", notify=(ntfy.address, f"{ntfy.address}?format=markdown", f"{ntfy.address}?format=html"))
        for address in rule.notify:
            MessageService(rule, address).send(name, None)
    plain, markdown, html = ntfy.texts()
    assert plain == name.replace("@", "@\u200b")
    assert "[x](" not in markdown
    assert "<b>" not in html


def test_a_test_message_says_what_became_of_it():
    with Ntfy() as good, Ntfy(takes_pictures=False) as text_only, Ntfy(403) as locked:
        trials = send_test(Rule(name="a", notify=(good.address, text_only.address, locked.address)))
    assert [(trial.sent, trial.problem) for trial in trials] == [
        (True, None),
        (True, "it took the text, but refused the picture"),
        (False, "it answered 403"),
    ]
    assert good.messages[0].picture
    assert text_only.texts() == good.texts()


def test_a_rule_from_the_page_follows_its_person_and_never_widens(base, settings, host):
    ada, twin, bob = (add_person(base, name) for name in ("Ada", "Ada again", "Bob"))
    save_rule(base, settings, Rule(name="watched", people="ada again", cooldown=0))
    people.merge(base, twin.person_id, ada.person_id, "test")
    with host() as see:
        seen = see(identity(ada))
        see(identity(bob))
    assert causes(base) == {seen.id}
    forgetting.forget(base, settings, ada.person_id, "test")
    save_rule(base, settings, *saved_rules(base))
    with host() as see:
        see(identity(bob))
    assert not alerts(base)
    assert [json.loads(stored)["people"] for stored in base.ask("HVALS", keys.RULES)] == [[twin.person_id]]


def test_forgetting_erases_a_persons_alerts_and_no_others(base, settings, host):
    ada, bob = add_person(base, "Ada"), add_person(base, "Bob")
    with host(Rule(name="anyone"), Rule(name="down", status="down", after=0)) as see:
        see(identity(ada))
        kept = {see(identity(bob)).id, see(replace(identity(near=ada), status="unclear", camera="yard")).id}
        kept.add(see(replace(camera_event(False), reason="timed out")).id)
        eventually(lambda: len(alerts(base)) == 4)
    bobs = next(each.alert for each in alerts(base) if getattr(each.alert, "person", None) == "Bob")
    acknowledge(base, bobs.id, "Ada")
    assert acknowledge(base, bobs.id, "Eve").acknowledged.by == "Ada"
    forgetting.forget(base, settings, ada.person_id, "test")
    assert base.ask("ZCARD", keys.OPEN_ALERTS) == 2
    assert causes(base) == kept
    assert causes(base, open_only=True) == kept - {bobs.event}
    stored = str([*base.all_entries(keys.EVENTS), base.ask("HVALS", keys.ACKNOWLEDGED)])
    assert "Ada" not in stored
    assert ada.person_id not in stored

    base.ask("XTRIM", keys.EVENTS, "MAXLEN", 0)
    drop_expired_alerts(base)
    assert not base.ask("EXISTS", keys.ALERTS, keys.OPEN_ALERTS, keys.ACKNOWLEDGED)


def test_the_client_and_the_commands_give_alerts_on_request(base, settings, host, cli):
    with host(Rule(name="anyone")) as see:
        seen = see(identity(add_person(base, "Ada"), at=time.time() - 600))
    with Client(settings.data) as client:
        assert list(client.events("0", follow=False)) == [seen]
        _, alert = client.events("0", timeout=1, alerts=True)
    assert isinstance(alert, VisitAlert)
    assert "alert" not in cli("events", "--since", "0").stdout
    assert "late alert anyone: Ada at door" in cli("events", "--since", "0", "--alerts").stdout
    assert json.loads(cli("alerts", "--acknowledge", alert.id, "--json").stdout)["acknowledged"]["by"]
    assert not cli("alerts", "--open").stdout
    assert "no stored alert" in cli("alerts", "--acknowledge", seen.id, code=1).stderr
