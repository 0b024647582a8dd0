"""Forgetting where the event stream is too long to rebuild each time."""

import pytest
from msgspec.structs import replace

from facecase import events
from facecase.cases.base import open_base
from facecase.cases.counts import counts
from facecase.events import Candidate
from facecase.privacy import event_stream, scrubbing
from facecase.privacy.forgetting import forget
from facecase.privacy.retention import expire
from facecase.settings.retention import Retention
from facecase.store import keys
from facecase.visits import records as visits
from facecase.visits import replay
from facecase.visits.journal import Journal
from facecase.visits.mentions import index_next_events
from tests.support.servers import files_holding
from tests.support.stored import add_person, identity


@pytest.fixture(autouse=True)
def every_stream_is_long(monkeypatch):
    monkeypatch.setattr(event_stream, "SHORT_STREAM", 0)


def fill(base, settings, rounds=4):
    """Ada and Bob come by in turn, and are each other's runner-up. The newest event is Bob's."""
    ada, bob, journal = add_person(base, "Ada Lovelace"), add_person(base, "Bob Babbage"), Journal(base, settings)
    both = [Candidate(person.name, person.person_id, 0.5) for person in (ada, bob)]
    for _ in range(rounds):
        for event in (identity(), replace(identity(ada), candidates=both), replace(identity(bob), candidates=both)):
            journal.append(event)
    stored = replay.events_after(base, "0")[1]
    return [(entry, replay.without(event, {*ada.ids})) for entry, event in stored if event.person != ada.name]


def in_the_stream(base):
    return [(entry, events.decode(fields[b"json"])) for entry, fields in base.all_entries(keys.EVENTS)]


def read_in_pages(base, size):
    found, after = [], "0"
    while (page := replay.events_after(base, after, size))[1]:
        found, after = found + page[1], page[0]
    return found


def test_forgetting_neither_reads_nor_copies_other_peoples_events(base, settings, monkeypatch):
    def traffic():
        stats = base.client.info("stats")
        return stats["total_net_input_bytes"] + stats["total_net_output_bytes"]

    with base.client.pipeline() as pipe:
        for _ in range(5000):
            pipe.xadd(keys.EVENTS, {"json": events.encode(identity())})
        pipe.execute()
    fill(base, settings, 1)
    while index_next_events(base):
        pass
    monkeypatch.setattr(scrubbing, "rewrite_files", lambda _: [])  # waiting for it is traffic too
    before = traffic()
    forget(base, settings, "Ada Lovelace")
    assert traffic() - before < 0.05 * 5000 * len(events.encode(identity()))
    assert counts(base).events == 5002


@pytest.mark.parametrize("server", ["embedded", "one entry a node", "packed"])
def test_everyone_elses_events_stay_readable_and_no_byte_of_the_name_does(settings, own_server, server):
    folder = settings.data_folder
    if server != "embedded":
        nodes = "1" if server == "one entry a node" else "100"
        own = own_server("--appendonly", "yes", "--rdbcompression", "no", "--stream-node-max-entries", nodes)
        folder, settings = own.folder, replace(settings, redis=own.url)
    with open_base(settings) as base:
        expected = fill(base, settings)
        base.client.save()

        forget(base, settings, "Ada Lovelace")

        assert not files_holding(folder, b"Lovelace")
        assert base.ask("ZCARD", keys.AMENDED) == (0 if server == "packed" else 4)
        assert read_in_pages(base, 1) == read_in_pages(base, 3) == read_in_pages(base, 500) == expected
        assert {v.event.id: v.event for v in visits.visits(base)} == {event.id: event for _, event in expected}
        assert (replay.position(base, None), counts(base).events) == (expected[-1][0], 8)
        if server != "packed":
            event_stream.restore_amended(base)
            assert len(in_the_stream(base)) == 4
        base.client.delete(keys.AMENDED_LATELY)
        event_stream.restore_amended(base)
        assert in_the_stream(base) == read_in_pages(base, 3) == expected
        assert not base.ask("EXISTS", keys.AMENDED)


def test_an_amended_event_is_erased_and_expires_like_any_other(base, settings):
    expected = fill(base, settings)
    forget(base, settings, "Ada Lovelace")
    expire(base, replace(settings, retention=Retention(max_events=5)), 0)
    assert read_in_pages(base, 2) == expected[3:]
    assert len(visits.visits(base)) == 5
    forget(base, settings, "Bob Babbage")
    assert read_in_pages(base, 2) == expected[4::2]
    assert not files_holding(settings.data_folder, b"Babbage")
    assert not base.client.keys(keys.mentions("*"))
    assert base.ask("HLEN", keys.TRACK_EVENTS) == 2


def test_a_consumer_group_that_is_behind_misses_nothing(base, settings):
    expected = fill(base, settings)
    base.client.xgroup_create(keys.EVENTS, "theirs", "0")
    forget(base, settings, "Ada Lovelace")
    ((_, unread),) = base.client.xreadgroup("theirs", "reader", {keys.EVENTS: ">"})
    assert [(entry.decode(), events.decode(fields[b"json"])) for entry, fields in unread] == expected
