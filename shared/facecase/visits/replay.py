"""Stored events: reading them back, and taking forgotten people out of one.

Redis cannot edit a stream's entry. An event that has lost a forgotten candidate waits in the sorted set `AMENDED`,
under its old stream id, until the stream is next rebuilt. The readers here merge the two.
"""

import time
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from facecase import events
from facecase.errors import ConfigError, Refused
from facecase.events import Event, TrackEvent
from facecase.store import keys
from facecase.store.store import Entry, Pipe, Store, entry_order, is_entry_id
from facecase.visits.moments import parse_moment

E = TypeVar("E", bound=TrackEvent)

_LAST_SEQUENCE = 10**18


def position(base: Store, since: str | None) -> str:
    """The stream position of `since`: "0", a stream id, an event's `id`, a typed time, or None for now."""
    if since is None:
        amended = [entry for entry, _ in _amended(base.ask("ZRANGE", keys.AMENDED, -1, -1))]
        return max([base.last_entry(keys.EVENTS), *amended], key=entry_order)
    if is_entry_id(since):
        return since
    if since.isascii() and (entry := base.ask("GET", keys.event(since))):
        return entry.decode()
    try:
        milliseconds = round(parse_moment(since, time.time()) * 1000)
    except ConfigError:
        raise Refused(
            "no stored event has that id; it may have expired: start from 0 for all that are kept, "
            "or from a time such as 2027-01-04, yesterday or 2h"
        ) from None
    return f"{milliseconds - 1}-{_LAST_SEQUENCE}" if milliseconds > 0 else "0"


def events_after(base: Store, after: str, count: int = 500, block: float = 0) -> tuple[str, list[tuple[str, Event]]]:
    """The position to ask for next, and the events that follow position `after`, each with its own position.

    The end is reached when the position stays the same. Entries that are not events are counted and skipped.
    """
    entries = entries_after(base, after, count, block)
    found = [(entry, event) for entry, fields in entries if (event := parse_event(base, fields))]
    return entries[-1][0] if entries else after, found


def stored_events(base: Store, ids: Iterable[str]) -> dict[str, Event]:
    """Those of the events with these ids that are still kept."""
    entries = base.ask_all(("GET", keys.event(event_id)) for event_id in ids if event_id.isascii())
    found = entries_at(base, (entry.decode() for entry in entries if entry))
    return {event.id: event for _, fields in found if (event := parse_event(base, fields))}


def entries_after(base: Store, after: str, count: int, block: float = 0) -> list[Entry]:
    """The next entries of the event stream, waiting up to `block` seconds for the first."""
    waiting = ("ZRANGE", keys.AMENDED, f"({_label(after)};", "+", "BYLEX", "LIMIT", 0, count)
    stream, amended = base.ask_all([("XRANGE", keys.EVENTS, f"({after}", "+", "COUNT", count), waiting], at_once=True)
    if not stream and not amended:
        return base.entries(keys.EVENTS, after, count, block) if block else []
    return _merged(stream, amended)[:count]


def entries_at(base: Store, ids: Iterable[str]) -> list[Entry]:
    """Those of the event stream's entries with these ids that exist, oldest first."""
    ids = list(ids)
    *found, any_amended = base.ask_all([*(("XRANGE", keys.EVENTS, at, at) for at in ids), ("EXISTS", keys.AMENDED)])
    stream = [entry for each in found for entry in each]
    if not any_amended and len(stream) == len(ids):
        return _merged(stream, [])
    wanted = [(("XRANGE", keys.EVENTS, at, at), ("ZRANGE", keys.AMENDED, *_span(at), "BYLEX")) for at in ids]
    found = base.ask_all((command for pair in wanted for command in pair), at_once=True)
    return _merged([entry for each in found[::2] for entry in each], [text for each in found[1::2] for text in each])


def amend_entry(pipe: Pipe, entry: str, event: Event | None) -> None:
    """Queues the writes that make `event` stand for a stream entry, or that drop what stood for it."""
    pipe.zremrangebylex(keys.AMENDED, *_span(entry))
    if event:
        pipe.zadd(keys.AMENDED, {f"{_label(entry)}:".encode() + events.encode(event): 0})


def drop_entries_until(pipe: Pipe, last: str) -> None:
    """Queues the writes that drop an entry and all before it."""
    pipe.xtrim(keys.EVENTS, minid=last, approximate=False)
    pipe.xdel(keys.EVENTS, last)
    pipe.zremrangebylex(keys.AMENDED, "-", _span(last)[1])


def _label(entry: str) -> str:
    return "{:020d}-{:020d}".format(*entry_order(entry))


def _span(entry: str) -> tuple[str, str]:
    return f"[{_label(entry)}:", f"({_label(entry)};"


def _amended(members: list[bytes]) -> list[Entry]:
    parts = (member.partition(b":") for member in members)
    return [("{}-{}".format(*entry_order(label.decode())), {b"json": text}) for label, _, text in parts]


def _merged(stream: list[tuple[bytes, dict[bytes, bytes]]], amended: list[bytes]) -> list[Entry]:
    entries = {entry.decode(): fields for entry, fields in stream} | dict(_amended(amended))
    return sorted(entries.items(), key=lambda entry: entry_order(entry[0]))


def parse_event(base: Store, fields: dict[bytes, bytes]) -> Event | None:
    try:
        return events.decode(fields.get(b"json", b""))
    except (ValueError, RecursionError):
        base.skip("event")
        return None


def without(event: E, people: set[str]) -> E:
    """The event as if these people had never been enrolled."""
    candidates = [candidate for candidate in event.candidates if candidate.person_id not in people]
    if event.person_id in people:
        event = event.unnamed()
    elif len(candidates) == len(event.candidates):
        return event
    score = event.score if event.person_id else candidates[0].score if candidates else 0.0
    return msgspec.structs.replace(event, candidates=candidates, score=score)
