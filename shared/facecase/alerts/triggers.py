"""Follows visits and camera outages, and says when a rule fires for one. It has no clock and no storage."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict

from facecase.alerts.conditions import is_fault, selects
from facecase.cases.records import seconds
from facecase.events import Alert, CameraAlert, CameraEvent, Event, LeftEvent, VisitAlert
from facecase.settings.rules import Rule

LATE = 60
"""Seconds after which news is no longer of the present."""
_DOWN_FOR = 60
_NAMELESS_FOR = 2
"""Seconds that a visit without a name is given to get one. A colleague's first looks are often poor."""


@dataclass
class _Followed:
    """The latest event of a visit or an outage. `since` holds when each rule began to select it."""

    event: Event
    since: dict[str, float] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)


class Triggers:
    """Each rule fires at most once for a visit, and once for an outage."""

    def __init__(self) -> None:
        self._followed: dict[tuple[str, str], _Followed] = {}

    def __len__(self) -> int:
        return len(self._followed)

    def see(self, event: Event, rules: list[Rule], now: float) -> list[tuple[Rule, Alert]]:
        """Takes in an event, and returns what fires for it at once."""
        if isinstance(event, CameraEvent):
            subject, over = (event.camera, ""), not is_fault(event)
        else:
            subject, over = (event.camera, event.track), isinstance(event, LeftEvent)
        followed = self._followed.setdefault(subject, _Followed(event))
        followed.event = event
        if over:
            del self._followed[subject]
        return _fire(followed, rules, now)

    def due(self, rules: list[Rule], now: float) -> list[tuple[Rule, Alert]]:
        """What fires because time has passed, or because the rules have changed."""
        return [fired for followed in self._followed.values() for fired in _fire(followed, rules, now)]


def _fire(followed: _Followed, rules: list[Rule], now: float) -> list[tuple[Rule, Alert]]:
    event, fired = followed.event, []
    for rule in rules:
        if rule.name in followed.fired or not selects(rule, event, now):
            followed.since.pop(rule.name, None)
        elif (waited := now - followed.since.setdefault(rule.name, now)) >= _wait(rule, event):
            followed.fired.add(rule.name)
            fired.append((rule, _alert(rule, event, noticed=now - waited)))
    return fired


def _wait(rule: Rule, event: Event) -> float:
    if rule.after is not None:
        return rule.after
    if isinstance(event, CameraEvent):
        return _DOWN_FOR
    return 0 if event.person_id or isinstance(event, LeftEvent) else _NAMELESS_FOR


def _alert(rule: Rule, event: Event, noticed: float) -> Alert:
    """Its id follows from the rule and the visit, so storing it twice stores it once."""
    subject = event.id if isinstance(event, CameraEvent) else event.track
    alert_id = hashlib.sha256(f"{rule.name}/{subject}".encode()).hexdigest()[:32]
    fields: dict[str, Any] = asdict(event) | {"id": alert_id, "rule": rule.name, "event": event.id}
    if isinstance(event, CameraEvent):
        return CameraAlert(**fields)
    return VisitAlert(**fields, late=noticed - seconds(event.time) > LATE)
