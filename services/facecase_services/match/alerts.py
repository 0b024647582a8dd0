"""Holds each stored event against the rules, in a thread, and raises the alerts."""

import contextlib
import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable

from facecase.alerts.cooldown import Cooldown
from facecase.alerts.records import drop_expired_alerts, list_alert
from facecase.alerts.rulebook import doubts, rules_in_force
from facecase.alerts.triggers import Triggers
from facecase.cases.base import CaseBase
from facecase.errors import Unavailable
from facecase.events import Alert, Event
from facecase.methods import Method
from facecase.settings import Settings
from facecase.settings.rules import Rule
from facecase.visits.journal import Journal
from facecase.visits.replay import stored_events
from facecase_services.match import chores
from facecase_services.notify.messages import MessageRelays

log = logging.getLogger(__name__)

_TIDY_EVERY = 3600


class AlertRaiser:
    """`publish` is given each alert once it is stored. While Redis is away, events and alerts wait in order."""

    def __init__(self, base: CaseBase, settings: Settings, method: Method, publish: Callable[[Alert], None]) -> None:
        self._base, self._settings, self._publish = base, settings, publish
        self._journal, self._cooldown = Journal(base, settings), Cooldown(base, settings, method)
        self._triggers, self._messages = Triggers(), MessageRelays(base, settings)
        self._inbox: queue.SimpleQueue[Event | None] = queue.SimpleQueue()  # None only wakes the thread
        self._events: deque[Event | None] = deque()
        self._fired: deque[tuple[Rule, Alert]] = deque()
        self._stopping, self._finished = threading.Event(), threading.Event()
        self._started, self._next_tidy = False, 0.0
        for rule in settings.rules:
            for doubt in doubts(base, settings, rule):
                log.warning("rule %s: %s", rule.name, doubt)

    def see(self, event: Event) -> None:
        """Takes an event that has been stored. A run that has only recordings never starts the thread."""
        if event.file:
            return
        self._messages.own_cameras.add(event.camera)
        self._inbox.put(event)
        if not self._started:
            self._started = True
            chores.repeat(self._work, self._finished)

    def close(self, patience: float) -> None:
        """Gives the last alerts `patience` seconds to be raised and sent."""
        deadline = time.monotonic() + patience
        self._stopping.set()
        self._inbox.put(None)
        if self._started:
            self._finished.wait(patience)
        self._messages.close(deadline - time.monotonic())

    def _work(self) -> None:
        last_round = self._stopping.is_set()
        with contextlib.suppress(queue.Empty):
            self._events.append(self._inbox.get(timeout=0 if last_round else 0.25 if self._triggers else 1))
            while True:
                self._events.append(self._inbox.get_nowait())
        rules = rules_in_force(self._base, self._settings)
        self._messages.follow(rules)
        while self._events:
            if event := self._events.popleft():
                self._fired += self._triggers.see(event, rules, time.time())
        self._fired += self._triggers.due(rules, time.time())
        while self._fired:
            fired = self._fired.popleft()
            try:
                self._raise(*fired)
            except Unavailable:
                self._fired.appendleft(fired)
                raise
        if last_round:
            self._finished.set()
        elif time.monotonic() >= self._next_tidy:
            drop_expired_alerts(self._base)
            self._next_tidy = time.monotonic() + _TIDY_EVERY

    def _raise(self, rule: Rule, alert: Alert) -> None:
        if not self._cooldown.admits(rule, alert):
            return
        self._journal.append(alert)
        stored = stored_events(self._base, [alert.id]).get(alert.id)
        if isinstance(stored, Alert):  # nothing is stored of someone who has just been forgotten
            list_alert(self._base, stored)
            self._publish(stored)
