"""An index of the event stream: which entries name each person, and which belong to each track.

It follows the stream from a stored position, so it also covers entries that an earlier release wrote.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from facecase.store import keys
from facecase.store.store import Entry, Pipe, Store, batches, entry_order

_PAGE = 2000
_PERSON = re.compile(rb'"person_id": ?"([0-9a-f]{32})"')
_TRACK = re.compile(rb'"track": ?"([^"]{1,200})"')

_TRIM = """
for _, key in ipairs(KEYS) do
    while true do
        local ms, seq = string.match(redis.call('LINDEX', key, 0) or '', '(%d+)-(%d+)')
        if not ms or (tonumber(ms) - ARGV[1]) * 1e6 + (tonumber(seq) - ARGV[2]) > 0 then break end
        redis.call('LPOP', key)
    end
end
"""


def index_next_events(base: Store) -> bool:
    """Adds the next page of the stream to the index. False once there was nothing left to add."""

    def work(pipe: Pipe) -> bool:
        reached = base.ask("GET", keys.INDEXED)
        if not (entries := base.entries(keys.EVENTS, (reached or b"0").decode(), _PAGE)):
            return False
        people, tracks = _mentioned(entries)
        for person_id, ids in people.items():
            pipe.rpush(keys.mentions(person_id), *ids)
        earlier = _entries_by_track(base, tracks)
        _save_tracks(pipe, {track: earlier.get(track, []) + ids for track, ids in tracks.items()})
        if not reached:  # an earlier release noted erased tracks in this one place
            pipe.zunionstore(keys.ERASING, [keys.ERASING, keys.ERASED_TRACKS])
        pipe.set(keys.INDEXED, entries[-1][0])
        return True

    return base.transact(work, keys.INDEXED)


def entries_about(base: Store, people: Iterable[str], tracks: Iterable[str]) -> list[str]:
    """The ids of the indexed entries that name one of these people or belong to one of these tracks, in order."""
    found = {entry for person_id in people for entry in base.texts("LRANGE", keys.mentions(person_id), 0, -1)}
    for batch in batches(tracks, _PAGE):
        found.update(*_entries_by_track(base, batch).values())
    return sorted(found, key=entry_order)


def unindex_oldest(base: Store, pipe: Pipe, entries: list[Entry]) -> None:
    """Queues the writes that take the stream's first entries out of the index. The transaction must watch `INDEXED`."""
    people, tracks = _mentioned(entries)
    last = entry_order(entries[-1][0])
    pipe.eval(_TRIM, len(people), *map(keys.mentions, people), *last)
    held = _entries_by_track(base, tracks)
    _save_tracks(pipe, {track: [entry for entry in ids if entry_order(entry) > last] for track, ids in held.items()})


def unindex(pipe: Pipe, people: Iterable[str], tracks: Iterable[str]) -> None:
    """Queues the writes that take people and tracks out of the index, once no entry mentions them."""
    for person_id in people:
        pipe.delete(keys.mentions(person_id))
    _save_tracks(pipe, {track: [] for track in tracks})


def _mentioned(entries: list[Entry]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Entry ids by person and by track. The JSON is not parsed, so damaged and unknown events count too."""
    people: dict[str, list[str]] = defaultdict(list)
    tracks: dict[str, list[str]] = defaultdict(list)
    for entry, fields in entries:
        text = b" ".join(fields.values())
        for person_id in set(_PERSON.findall(text)):
            people[person_id.decode()].append(entry)
        if track := _TRACK.search(text):
            tracks[track[1].decode(errors="replace")].append(entry)
    return people, tracks


def _entries_by_track(base: Store, tracks: Collection[str]) -> dict[str, list[str]]:
    return {track: ids.decode().split() for track, ids in base.fields(keys.TRACK_EVENTS, tracks).items()}


def _save_tracks(pipe: Pipe, tracks: dict[str, list[str]]) -> None:
    if kept := {track: " ".join(ids) for track, ids in tracks.items() if ids}:
        pipe.hset(keys.TRACK_EVENTS, mapping=kept)
    if gone := tracks.keys() - kept.keys():
        pipe.hdel(keys.TRACK_EVENTS, *gone)
