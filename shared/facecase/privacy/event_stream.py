"""Takes forgotten people and erased tracks out of the event stream, at a cost that follows their own events."""

from collections.abc import Callable, Collection

from facecase.events import Event
from facecase.store import keys
from facecase.store.store import Pipe, Store, batches, entry_order
from facecase.store.streams import Rebuilder
from facecase.visits.mentions import entries_about, unindex
from facecase.visits.replay import amend_entry, entries_after, entries_at, parse_event

_PAGE = 1000
SHORT_STREAM = 20_000
"""A stream of up to this many events is rebuilt at once, which takes a moment."""

_QUIET_SECONDS = 600
"""A longer one is rebuilt in the background, once nobody has been forgotten for this long."""


def erase_events(
    base: Store,
    rebuilder: Rebuilder,
    people: Collection[str],
    tracks: Collection[str],
    cleaned: Callable[[Pipe, Event], Event | None],
) -> None:
    """Replaces each event about these people and tracks with what `cleaned` leaves of it, if anything."""
    about = entries_about(base, people, tracks)
    in_place = _can_delete_in_place(base, about)

    def work(pipe: Pipe, ids: list[str]) -> None:
        for entry, fields in entries_at(base, ids):
            event = parse_event(base, fields)
            kept = cleaned(pipe, event) if event else None
            if kept and kept == event and not in_place:
                continue
            amend_entry(pipe, entry, kept)
            if in_place or not kept:
                pipe.xdel(keys.EVENTS, entry)
            if event and not kept:
                pipe.delete(keys.event(event.id))
        pipe.set(keys.AMENDED_LATELY, 1, ex=_QUIET_SECONDS)

    for ids in batches(about, _PAGE):
        rebuilder.write(lambda pipe: work(pipe, ids))  # noqa: B023 (it runs at once)
    if not in_place:
        _rebuild(base, rebuilder)

    def finish(pipe: Pipe) -> None:
        unindex(pipe, people, tracks)
        if tracks:
            pipe.zrem(keys.ERASING, *tracks)

    rebuilder.write(finish)


def restore_amended(base: Store) -> None:
    """Puts amended events back into the stream, for the programs that read it without facecase."""
    if base.ask("EXISTS", keys.AMENDED) and not base.ask("EXISTS", keys.AMENDED_LATELY):
        rebuilder = Rebuilder(base)
        with rebuilder.leased():
            if base.ask("EXISTS", keys.AMENDED):  # another host may have been first
                _rebuild(base, rebuilder)


def _rebuild(base: Store, rebuilder: Rebuilder) -> None:
    rebuilder.refill(
        keys.EVENTS, lambda after: entries_after(base, after, _PAGE), lambda _, page: page, _PAGE, keys.AMENDED
    )


def _can_delete_in_place(base: Store, about: list[str]) -> bool:
    """Deleting frees an entry's bytes only if it has a node to itself. And no consumer group may miss an event."""
    if base.ask("XLEN", keys.EVENTS) <= SHORT_STREAM:
        return False
    with base.redis() as client:
        stream, groups = client.xinfo_stream(keys.EVENTS), client.xinfo_groups(keys.EVENTS)
    newest = entry_order(about[-1] if about else "0")
    lagging = any(group["pending"] or entry_order(group["last-delivered-id"].decode()) < newest for group in groups)
    return stream["radix-tree-keys"] == stream["length"] and not lagging
