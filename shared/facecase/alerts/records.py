"""The list of alerts, and who has acknowledged each. An alert itself is an event, and goes when its visit does."""

from collections.abc import Callable

import msgspec

from facecase.cases.records import local_user, now, seconds
from facecase.errors import Refused
from facecase.events import Alert
from facecase.store import keys
from facecase.store.store import Pipe, Store
from facecase.visits.replay import stored_events


class Acknowledgement(msgspec.Struct, frozen=True):
    by: str
    time: str


class StoredAlert(msgspec.Struct, frozen=True):
    """`cursor` is its place in the list."""

    alert: Alert
    acknowledged: Acknowledgement | None
    cursor: str


def list_alert(base: Store, alert: Alert) -> None:
    """Puts an alert on the list, once its event is stored."""
    base.ask_all((("ZADD", key, 0, _cursor(alert)) for key in (keys.ALERTS, keys.OPEN_ALERTS)), at_once=True)


def unlist_alert(pipe: Pipe, alert: Alert) -> None:
    """Queues the writes that take an erased alert off the list."""
    pipe.zrem(keys.ALERTS, _cursor(alert))
    pipe.zrem(keys.OPEN_ALERTS, _cursor(alert))
    pipe.hdel(keys.ACKNOWLEDGED, alert.id)


def alerts(base: Store, *, open_only: bool = False, before: str | None = None, limit: int = 50) -> list[StoredAlert]:
    """Alerts, newest first. For the next page, pass the last one's `cursor` as `before`."""
    key, found = keys.OPEN_ALERTS if open_only else keys.ALERTS, list[StoredAlert]()
    newest = f"({before}" if before else "+"
    while len(found) < limit and (page := base.texts("ZREVRANGEBYLEX", key, newest, "-", "LIMIT", 0, limit)):
        found += _stored(base, page)
        newest = f"({page[-1]}"
    return found[:limit]


def acknowledge(base: Store, alert_id: str, by: str | None = None) -> StoredAlert:
    """Notes that someone has seen an alert. The first to do so stays on record."""
    alert = stored_events(base, [alert_id]).get(alert_id)
    if isinstance(alert, Alert):
        note = msgspec.json.encode(Acknowledgement(by or local_user(), now()))
        commands = [("HSETNX", keys.ACKNOWLEDGED, alert.id, note), ("ZREM", keys.OPEN_ALERTS, _cursor(alert))]
        base.ask_all(commands, at_once=True)
        for stored in _stored(base, [_cursor(alert)]):
            return stored
    raise Refused("no stored alert has that id; it may have expired: `facecase alerts` lists them")


def drop_expired_alerts(base: Store) -> None:
    """Takes the oldest entries off the list where retention has removed their events."""
    while (page := base.texts("ZRANGE", keys.ALERTS, 0, 99)) and not _stored(base, page):
        pass


def amend_signatures(base: Store, signature: Callable[[str], str]) -> None:
    """Replaces the name on each acknowledgement with `signature(name)`, for when an operator is forgotten."""
    with base.redis() as client:
        for alert_id, raw in client.hscan_iter(keys.ACKNOWLEDGED, count=1000):
            if (note := base.parse(raw, Acknowledgement)) and (by := signature(note.by)) != note.by:
                client.hset(keys.ACKNOWLEDGED, alert_id, msgspec.json.encode(Acknowledgement(by, note.time)))


def _stored(base: Store, cursors: list[str]) -> list[StoredAlert]:
    """The alerts at these places. A place whose event is gone is taken off the list."""
    ids = {cursor: cursor.partition(":")[2] for cursor in cursors}
    events, notes = stored_events(base, ids.values()), base.records(keys.ACKNOWLEDGED, ids.values(), Acknowledgement)
    if gone := [cursor for cursor, alert_id in ids.items() if alert_id not in events]:
        lists = [("ZREM", key, *gone) for key in (keys.ALERTS, keys.OPEN_ALERTS)]
        base.ask_all([*lists, ("HDEL", keys.ACKNOWLEDGED, *(ids[cursor] for cursor in gone))])
    return [
        StoredAlert(alert, notes.get(alert_id), cursor)
        for cursor, alert_id in ids.items()
        if isinstance(alert := events.get(alert_id), Alert)
    ]


def _cursor(alert: Alert) -> str:
    return f"{round(1000 * seconds(alert.time)):014d}:{alert.id}"
