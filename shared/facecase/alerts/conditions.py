"""Whether an event meets a rule's conditions."""

from collections.abc import Iterable
from datetime import datetime

from facecase.events import NO_FACE, CameraEvent, Event, TrackEvent
from facecase.names import name_key
from facecase.settings.rules import Rule, listed


def selects(rule: Rule, event: Event, now: float) -> bool:
    """A visit is held against the rule's hours at the time of its event, and a camera that is down at `now`."""
    if event.file or (rule.cameras and event.camera not in listed(rule.cameras)):
        return False
    if isinstance(event, CameraEvent):
        return "down" in listed(rule.status) and is_fault(event) and in_force(rule, now)
    return (
        _has_status(rule, event)
        and _is_wanted_person(rule, event)
        and _has_liveness(rule, event)
        and (not rule.zones or _overlap(listed(rule.zones), event.zones))
        and in_force(rule, datetime.fromisoformat(event.time).timestamp())
    )


def in_force(rule: Rule, moment: float) -> bool:
    """Goes by the clock on the wall. A range of hours that crosses midnight belongs to the day on which it starts."""
    local = datetime.fromtimestamp(moment, rule.local_zone())
    minute, days = 60 * local.hour + local.minute, rule.weekdays()
    today, yesterday = local.weekday() in days, (local.weekday() - 1) % 7 in days
    return any(
        today and start <= minute < end if start < end else (today and minute >= start) or (yesterday and minute < end)
        for start, end in rule.minutes()
    )


def is_fault(event: CameraEvent) -> bool:
    return not event.up and event.reason not in ("stopped", "end of file")


def is_faceless(event: TrackEvent) -> bool:
    return event.status == "unclear" and event.reason == NO_FACE


def _has_status(rule: Rule, event: TrackEvent) -> bool:
    wanted = listed(rule.status)
    return not wanted or event.status in wanted or ("faceless" in wanted and is_faceless(event))


def _is_wanted_person(rule: Rule, event: TrackEvent) -> bool:
    if not rule.people and not rule.groups:
        return True
    known_as = filter(None, (event.person, event.person_id, event.ref))
    return _overlap(listed(rule.people), known_as) or _overlap(listed(rule.groups), event.groups)


def _has_liveness(rule: Rule, event: TrackEvent) -> bool:
    """A poster of nobody raises no alarm unless asked for. A named visit does, since the photo check can be wrong."""
    photo = event.live is False
    if rule.live is None:
        return not photo or event.status == "known"
    return photo != rule.live


def _overlap(wanted: Iterable[str], present: Iterable[str]) -> bool:
    keys = set(map(name_key, present))
    return bool(keys) and any(name_key(name) in keys for name in wanted)
