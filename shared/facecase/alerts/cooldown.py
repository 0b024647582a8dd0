"""Keeps a rule from firing again for the same person, stranger or camera. It is kept in Redis, for all hosts."""

import hashlib
import math

from facecase.cases.records import seconds
from facecase.events import Alert, CameraAlert
from facecase.methods import Method, scores
from facecase.settings import Settings
from facecase.settings.rules import Rule
from facecase.store import keys
from facecase.store.store import Pipe, Store
from facecase.visits.index import VisitIndex

_COMPARED = 100
"""A stranger is compared with this many of the latest who raised the rule's alert."""


class Cooldown:
    def __init__(self, base: Store, settings: Settings, method: Method) -> None:
        self._base, self._settings, self._index = base, settings, VisitIndex(base, method)

    def admits(self, rule: Rule, alert: Alert) -> bool:
        """Starts the cooldown, unless one is running. Asking again about the same alert gives the same answer."""
        if not rule.cooldown:
            return True
        subject, member = _subject(alert), alert.id if isinstance(alert, CameraAlert) else alert.track
        key = keys.cooldown(hashlib.sha256(f"{rule.name}/{subject}".encode()).hexdigest()[:32])
        moment = seconds(alert.time)
        span = f"({moment + rule.cooldown}", f"({moment - rule.cooldown}"

        def work(pipe: Pipe) -> bool:
            recent = self._base.texts("ZREVRANGEBYSCORE", key, *span, "LIMIT", 0, _COMPARED)
            if member in recent:
                return True
            if self._shows_one_of(member, recent) if subject == "strangers" else recent:
                return False
            pipe.zadd(key, {member: moment})
            pipe.zremrangebyscore(key, "-inf", moment - rule.cooldown)
            pipe.expire(key, math.ceil(rule.cooldown) + 60)
            return True

        return self._base.transact(work, key)

    def _shows_one_of(self, track: str, others: list[str]) -> bool:
        """It takes as much evidence as a name does, since a mistake would keep a second stranger's alert back."""
        faces = list(self._index.descriptions([track]).values()) if others else []
        needed = scores.needed_strength(self._settings, self._index.method, len(others))
        return bool(faces) and any(match.strength >= needed for match in self._index.compare(faces, others))


def _subject(alert: Alert) -> str:
    """Visits without a usable face cannot be told apart, so those at one camera count as one."""
    if isinstance(alert, CameraAlert) or alert.status == "unclear":
        return f"camera {alert.camera}"
    return alert.person_id or "strangers"
