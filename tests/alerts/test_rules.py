"""The pure logic: what a rule may say, what it selects, and when it fires."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from facecase import events
from facecase.alerts.conditions import in_force, selects
from facecase.alerts.triggers import Triggers
from facecase.cases.records import Person
from facecase.errors import ConfigError
from facecase.events import LeftEvent
from facecase.settings.loading import load_settings
from facecase.settings.rules import Rule
from tests.support.stored import camera_event, identity

NOW = 1_800_000_000
ADA = Person("a" * 32, "Ada Lovelace", "")
VISITS = {
    "ada": replace(identity(ADA, at=NOW), ref="007", groups=["Staff"], zones=["step"]),
    "ada's photo": replace(identity(ADA, at=NOW), ref="007", groups=["Staff"], live=False),
    "stranger": replace(identity(near=ADA, at=NOW, camera="back"), live=True),
    "poster": replace(identity(at=NOW), live=False),
    "blurred": replace(identity(at=NOW), status="unclear", reason="blurred"),
    "faceless": replace(identity(at=NOW, camera="back"), status="unclear", reason="no face seen"),
    "recorded": replace(identity(ADA, at=NOW), groups=["Staff"], file="old.mp4"),
    "outage": replace(camera_event(False), reason="timed out"),
    "shutdown": replace(camera_event(False), reason="stopped"),
}


def rule(**conditions):
    return Rule(name="rule", **conditions)


def left(event):
    return LeftEvent(**asdict(event) | {"id": events.new_id()}, duration=1)


@pytest.mark.parametrize(
    ("conditions", "selected"),
    [
        ({}, ["ada", "ada's photo", "stranger", "blurred", "faceless"]),
        ({"people": "ada  LOVELACE"}, ["ada", "ada's photo"]),
        ({"people": ("Bob", "007"), "live": True}, ["ada"]),
        ({"people": ADA.person_id, "zones": "step"}, ["ada"]),
        ({"people": "7"}, []),
        ({"people": "Bob", "groups": "staff"}, ["ada", "ada's photo"]),
        ({"groups": "barred"}, []),
        ({"status": "unknown"}, ["stranger"]),
        ({"status": "unclear"}, ["blurred", "faceless"]),
        ({"status": ("unknown", "faceless"), "cameras": "back"}, ["stranger", "faceless"]),
        ({"live": False}, ["ada's photo", "poster"]),
        ({"status": "down"}, ["outage"]),
        ({"status": "down", "cameras": "back"}, []),
    ],
)
def test_what_a_rule_selects(conditions, selected):
    assert [name for name, event in VISITS.items() if selects(rule(**conditions), event, NOW)] == selected


def hours_in_force(rule, first, count):
    """Which of `count` half hours from a UTC time are in force, as the rule's wall clock shows them."""
    moments = (datetime.fromisoformat(first).replace(tzinfo=UTC) + timedelta(minutes=30 * n) for n in range(count))
    return [f"{each.astimezone(rule.local_zone()):%a %H:%M}" for each in moments if in_force(rule, each.timestamp())]


def test_a_night_belongs_to_the_day_on_which_it_starts():
    nights = rule(hours="23:00-01:00", days="fri, Sunday", timezone="Asia/Kolkata")
    assert hours_in_force(nights, "2027-01-05", 7 * 48) == [
        *("Fri 23:00", "Fri 23:30", "Sat 00:00", "Sat 00:30"),
        *("Sun 23:00", "Sun 23:30", "Mon 00:00", "Mon 00:30"),
    ]


@pytest.mark.parametrize(("evening", "half_hours", "at_two"), [("2027-03-27", 18, 0), ("2027-10-30", 22, 4)])
def test_hours_follow_the_wall_clock_when_it_changes(evening, half_hours, at_two):
    night = hours_in_force(rule(hours="20:00–06:00", timezone="Europe/Berlin"), f"{evening}T12:00", 48)
    assert (night[0], night[-1], len(night)) == ("Sat 20:00", "Sun 05:30", half_hours)
    assert len(hours_in_force(rule(hours="2:00-3:00", timezone="Europe/Berlin"), f"{evening}T12:00", 48)) == at_two


@given(st.integers(0, 1439), st.integers(1, 1439), st.integers(0, 6), st.integers(0, 6), st.integers(0, 10_079))
def test_a_schedule_covers_just_the_minutes_that_follow_each_start(start, length, first_day, more_days, minute):
    names, end = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"], (start + length) % 1440
    hours = f"{start // 60}:{start % 60:02}-{end // 60}:{end % 60:02}"
    weekly = rule(hours=hours, days=f"{names[first_day]}-{names[(first_day + more_days) % 7]}", timezone="UTC")
    starts = [1440 * (first_day + day) + start for day in range(more_days + 1)]
    monday = datetime(2027, 1, 4, tzinfo=ZoneInfo("UTC")).timestamp()
    assert in_force(weekly, monday + 60 * minute) == any((minute - each) % 10_080 < length for each in starts)


def test_a_rule_fires_once_a_visit_with_the_fields_of_its_cause():
    triggers, rules, ada = Triggers(), [rule(groups="staff")], VISITS["ada"]
    ((_, alert),) = triggers.see(ada, rules, NOW)
    assert asdict(alert) == asdict(ada) | {
        "id": alert.id,
        "rule": "rule",
        "event": ada.id,
        "late": False,
        "duration": None,
    }
    assert (alert.id != ada.id, events.topic(alert)) == (True, b"alert/door/")
    assert events.decode(events.encode(alert)) == alert
    assert not triggers.see(replace(ada, id="again"), rules, NOW) + triggers.due(rules, NOW + 9)
    assert not triggers.see(left(ada), rules, NOW + 9)
    assert not triggers
    assert triggers.see(replace(ada, track="next"), rules, NOW + 61)[0][1].late


def test_a_visit_without_a_name_is_given_a_moment_to_get_one():
    triggers, rules = Triggers(), [rule(status="unknown")]
    colleague, passing, staying = (identity(at=NOW) for _ in range(3))
    assert not any(triggers.see(event, rules, NOW) for event in (colleague, passing, staying))
    assert not triggers.see(identity(ADA, track=colleague.track, at=NOW), rules, NOW + 1)
    assert [alert.track for _, alert in triggers.see(left(passing), rules, NOW + 1)] == [passing.track]
    assert [alert.track for _, alert in triggers.due(rules, NOW + 3)] == [staying.track]


def test_after_asks_that_a_visit_stays():
    triggers, rules = Triggers(), [rule(after=100)]
    passing, staying = identity(at=NOW), identity(at=NOW)
    assert not any(triggers.see(event, rules, NOW) for event in (passing, staying, left(passing)))
    assert not triggers.due(rules, NOW + 99)
    assert [(alert.track, alert.late) for _, alert in triggers.due(rules, NOW + 100)] == [(staying.track, False)]


def test_only_a_camera_that_stays_down_fires_and_its_hours_may_begin_later():
    always, later = rule(status="down"), Rule(name="later", status="down", hours="09:00-10:00", timezone="UTC")
    triggers, rules, outage = Triggers(), [always, later], VISITS["outage"]
    assert not triggers.see(outage, rules, NOW) + triggers.see(camera_event(True), rules, NOW + 59)  # at 08:00
    assert not triggers.see(outage, rules, NOW + 100) + triggers.due(rules, NOW + 159)
    ((fired, alert),) = triggers.due(rules, NOW + 160)
    assert (fired, alert.up, alert.reason, alert.event) == (always, False, "timed out", outage.id)
    assert events.decode(events.encode(alert)) == alert
    assert not triggers.due(rules, NOW + 3600)
    assert [fired for fired, _ in triggers.due(rules, NOW + 3660)] == [later]


def test_a_rules_name_may_be_in_any_script_however_it_was_saved():
    assert [Rule(name=name).name for name in ("Tu\u0308r\u00a0& Hof", "पिछला दरवाज़ा")] == ["Tür & Hof", "पिछला दरवाज़ा"]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('hours = ["20:00", "06:00"]', "such as .20:00-06:00"),
        ('hours = "8:00-24:30"', "such as .20:00-06:00"),
        ('hours = "08:00-8:00"', "leave them out"),
        ('days = "weekend"', "such as .sat"),
        ('status = "stranger"', "known, unknown"),
        ('status = "unknown"\ngroups = "staff"', "a rule of their own"),
        ('status = ["down", "unknown"]', "no other"),
        ('timezone = "../Berlin"', "Europe/Berlin"),
        ('group = "barred"', "Did you mean groups"),
        ('[[rules]]\nname = "in/out"', "without a slash"),
        ("cooldown = -1", "cooldown"),
        ('[[rules]]\nname = "a"', "two rules are named 'a'"),
    ],
)
def test_a_wrong_rule_is_refused_with_the_remedy_and_without_its_address(tmp_path, line, told):
    (config := tmp_path / "site.toml").write_text(f'[[rules]]\nname = "a"\nnotify = "ntfy://c4nary"\n{line}')
    with pytest.raises(ConfigError, match=told) as refusal:
        load_settings(config)
    assert "c4nary" not in str(refusal.value) + repr(rule(notify="ntfy://c4nary"))
