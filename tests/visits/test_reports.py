import csv
import gc
import io
import json
import time
import tracemalloc
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

from facecase.cases import people
from facecase.client import Client
from facecase.errors import ConfigError
from facecase.events import LeftEvent
from facecase.visits import reports
from facecase.visits.journal import Journal
from facecase.visits.moments import parse_moment
from facecase.visits.reports import VisitFilter
from tests.support.stored import add_person, identity, store

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.fixture
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", BERLIN)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "start", "end"),
    [
        ("2027-01-04", "2027-01-03 23:00", "2027-01-04 22:59:59.999"),
        ("Yesterday", "2027-03-27 23:00", "2027-03-28 21:59:59.999"),  # a day of 23 hours
        ("today", "2027-03-28 22:00", "2027-03-29 21:59:59.999"),
        ("friday", "2027-03-25 23:00", "2027-03-26 22:59:59.999"),
        ("monday 8:30", "2027-03-29 06:30", None),
        ("08:30", "2027-03-29 06:30", None),
        (" 2027-01-04  08:30 ", "2027-01-04 07:30", None),
        ("2027-01-04T08:30:12.480Z", "2027-01-04 08:30:12.480", None),
        ("2027-01-04T08:30-05:00", "2027-01-04 13:30", None),
        ("2h", "2027-03-29 08:00", None),
        ("30s", "2027-03-29 09:59:30", None),
        ("90 mins ago", "2027-03-29 08:30", None),
        ("1.5d", "2027-03-27 22:00", None),
        ("now", "2027-03-29 10:00", None),
    ],
)
def test_times_are_read_as_people_type_them(in_berlin, typed, start, end):
    now = utc("2027-03-29 10:00")
    assert parse_moment(typed, now) == pytest.approx(utc(start), abs=1e-4)
    assert parse_moment(typed, now, end=True) == pytest.approx(utc(end or start), abs=1e-4)


@pytest.mark.parametrize("typed", ["", "04/01/2027", "2027-13-01", "2 months", "tomorrow", "5", "25:00"])
def test_what_could_be_misread_is_refused(typed):
    with pytest.raises(ConfigError, match="is not a time"):
        parse_moment(typed, time.time())


@given(st.text("0123456789-:.+ TZhdms", max_size=30) | st.text(), st.booleans())
def test_any_text_gives_a_time_or_a_clear_error(typed, end):
    try:
        assert isinstance(parse_moment(typed, 1.8e9, end=end), float)
    except ConfigError as error:
        assert str(error).isprintable()


@pytest.fixture
def office(base, settings):
    """Two people and a stranger, around a midnight in Berlin."""
    ada = people.update(base, add_person(base, "=cmd()").person_id, ref="007", groups=["Staff", "night shift"])
    zoe = add_person(base, "Zoë;@x")
    for person, camera, at, zones in [
        (ada, "door", "2027-01-04 07:00", ["lobby"]),
        (None, "yard", "2027-01-04 08:00", ["Lobby", "gate"]),
        (zoe, "door", "2027-01-04 09:00", []),
        (ada, "yard", "2027-01-04 16:00", []),
        (ada, "door", "2027-01-04 23:30", []),
    ]:
        store(base, settings, LeftEvent(**asdict(replace(identity(person, camera, utc(at)), zones=zones)), duration=60))


def test_each_filter_narrows_the_report(office, settings, in_berlin):
    with Client.of(settings) as client:

        def hours(**wanted):
            return [int(visit.time[11:13]) for visit in client.visits(**wanted)]

        assert hours() == [7, 8, 9, 16, 23]
        assert hours(person="007") == hours(group="staff") == [7, 16, 23]
        assert hours(camera="yard") == [8, 16]
        assert hours(zone="lobby") == [7, 8]
        assert hours(status="unknown") == [8]
        assert hours(group="staff", status="unknown") == hours(group="nobody") == []
        assert hours(since="2027-01-04", until="2027-01-04") == [7, 8, 9, 16]
        assert hours(since=date(2027, 1, 4), until=date(2027, 1, 4)) == [7, 8, 9, 16]
        assert hours(since=datetime(2027, 1, 4, 9, tzinfo=UTC).timestamp()) == [9, 16, 23]
        with pytest.raises(ConfigError, match="known, unknown, unclear"):
            hours(status="stranger")
        assert hours(since=datetime(2027, 1, 4, 9, tzinfo=UTC), until="2027-01-04 17:00") == [9, 16]


def test_the_csv_has_local_times_and_no_formula(office, cli):
    def report(*options):
        return list(csv.DictReader(io.StringIO(cli("visits", "--csv", *options, env={"TZ": BERLIN}).stdout)))

    assert [(row["time"], row["person"], row["ref"], row["groups"]) for row in report("--camera", "door")] == [
        ("2027-01-04 08:00:00", "'=cmd()", "007", "night shift, Staff"),
        ("2027-01-04 10:00:00", "Zoë;'@x", "", ""),
        ("2027-01-05 00:30:00", "'=cmd()", "007", "night shift, Staff"),
    ]
    assert [
        (row["day"], row["first"], row["last"], row["visits"], row["last_camera"]) for row in report("--daily")
    ] == [
        ("2027-01-04", "2027-01-04 08:00:00", "2027-01-04 17:01:00", "2", "yard"),
        ("2027-01-04", "2027-01-04 10:00:00", "2027-01-04 10:01:00", "1", "door"),
        ("2027-01-05", "2027-01-05 00:30:00", "2027-01-05 00:31:00", "1", "door"),
    ]
    assert json.loads(cli("visits", "--json", "--person", "007").stdout.splitlines()[0])["person"] == "=cmd()"
    assert "is not a time" in cli("visits", "--since", "soon", code=2).stderr


def test_events_are_replayed_from_a_typed_time(office, cli):
    assert len(cli("events", "--since", "2h", "--json").stdout.splitlines()) == 5
    assert cli("events", "--since", "2999-01-01", "--json").stdout == ""


def test_a_long_report_pages_through_everything_in_constant_memory(base, settings, monkeypatch):
    monkeypatch.setattr(reports, "_PAGE", 20)
    monkeypatch.setattr(reports, "_MOST_READ", 60)
    journal = Journal(base, settings)
    stored = [replace(identity(at=1000 + n // 3), zones=["gate"] * (n % 100 == 0)) for n in range(1200)]
    for event in stored:
        journal.append(event)

    def peak(until):
        gc.freeze()  # so that each collection is quick
        tracemalloc.start()
        rows = most = 0
        for piece in reports.as_csv(reports.visit_lines(base, VisitFilter(until=until)), reports.VISIT_COLUMNS):
            gc.collect()
            rows, most = rows + piece.count("\n"), max(most, tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        gc.unfreeze()
        return rows, most

    (few, small), (many, large) = peak(1099), peak(None)  # memory takes some pages to level off
    assert (few, many) == (301, 1201)
    assert large < 1.3 * small
    found, cursor = [], None
    while cursor or not found:
        page, cursor = reports.timeline_page(base, VisitFilter(zone="gate"), cursor, 2)
        found += [visit.event for visit in page]
    assert found == stored[::100][::-1]
