"""Stored events: reading them back, and taking forgotten people out of one."""

from collections.abc import Iterable

import msgspec

from facecase import events
from facecase.errors import Refused
from facecase.events import Event, TrackEvent
from facecase.store import keys
from facecase.store.store import Store, is_entry_id


def position(base: Store, since: str | None) -> str:
    """The stream position of `since`: "0", a stream id, an event's `id`, or None for the newest event."""
    if since is None:
        return base.last_entry(keys.EVENTS)
    if is_entry_id(since):
        return since
    if since.isascii() and (entry := base.ask("GET", keys.event(since))):
        return entry.decode()
    raise Refused("no stored event has that id; it may have expired: start from 0 for all that are kept")


def events_after(base: Store, after: str, count: int = 500, block: float = 0) -> tuple[str, list[tuple[str, Event]]]:
    """The position to ask for next, and the events that follow position `after`, each with its own position.

    The end is reached when the position stays the same. Entries that are not events are counted and skipped.
    """
    entries = base.entries(keys.EVENTS, after, count, block)
    found = [(entry, event) for entry, fields in entries if (event := parse_event(base, fields))]
    return entries[-1][0] if entries else after, found


def stored_events(base: Store, ids: Iterable[str]) -> dict[str, Event]:
    """Those of the events with these ids that are still kept."""
    entries = base.ask_all(("GET", keys.event(event_id)) for event_id in ids if event_id.isascii())
    found = base.ask_all(("XRANGE", keys.EVENTS, entry, entry) for entry in entries if entry)
    return {event.id: event for each in found for _, fields in each if (event := parse_event(base, fields))}


def parse_event(base: Store, fields: dict[bytes, bytes]) -> Event | None:
    try:
        return events.decode(fields.get(b"json", b""))
    except (ValueError, RecursionError):
        base.skip("event")
        return None


def without(event: TrackEvent, people: set[str]) -> TrackEvent:
    """The event as if these people had never been enrolled."""
    candidates = [candidate for candidate in event.candidates if candidate.person_id not in people]
    if event.person_id in people:
        event = event.unnamed()
    elif len(candidates) == len(event.candidates):
        return event
    score = event.score if event.person_id else candidates[0].score if candidates else 0.0
    return msgspec.structs.replace(event, candidates=candidates, score=score)
