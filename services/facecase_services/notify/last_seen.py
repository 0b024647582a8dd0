"""A sensor in Home Assistant for each person, with when they were last seen.

Its discovery message holds a name, so it is not retained, and is sent again whenever Home Assistant starts.
"""

import time

import msgspec

from facecase.cases.base import CaseBase
from facecase.events import TrackEvent
from facecase.settings.notify import Mqtt
from facecase.store import keys
from facecase.visits.records import visits
from facecase_services.notify.camera_states import Publish
from facecase_services.notify.home_assistant import Topics, person_entity

_SUBSCRIBES_WITHIN = 3
"""Seconds that Home Assistant is given to make a sensor before its first state is sent."""
_TURN = 0.25
"""Seconds of publishing after which events get their turn, since there may be thousands of people."""


class LastSeen:
    """`memory` is the key of a set of the people who have a sensor. It lets a later run remove those who are gone."""

    def __init__(self, base: CaseBase, mqtt: Mqtt, memory: str, publish: Publish) -> None:
        self._base, self._mqtt, self._memory, self._publish = base, mqtt, memory, publish
        self._topics = Topics(mqtt)
        self.start_over()

    def start_over(self) -> None:
        self._head: bytes | None = b"unread"
        self._names: dict[str, str] = {}
        self._unannounced: list[str] = []
        self._states_due: dict[str, float] = {}

    def see(self, event: TrackEvent) -> None:
        if self._mqtt.last_seen and event.person_id:
            self._send_state(event.person_id)

    def refresh(self) -> None:
        if (head := self._base.ask("GET", keys.HEAD)) != self._head:
            self._read_people()
            self._head = head
        deadline = time.monotonic() + _TURN
        while self._unannounced and time.monotonic() < deadline:
            person_id = self._unannounced.pop()
            if self._mqtt.discovery and (name := self._names.get(person_id)):
                entity = msgspec.json.encode(person_entity(self._mqtt, person_id, name))
                self._publish(self._topics.person_config(person_id), entity)
            self._states_due[person_id] = time.monotonic() + _SUBSCRIBES_WITHIN
        for person_id, due in list(self._states_due.items()):
            if due <= time.monotonic() < deadline:
                self._send_state(person_id)
                del self._states_due[person_id]

    def _read_people(self) -> None:
        names = {person.person_id: person.name for person in self._base.people()} if self._mqtt.last_seen else {}
        noted = set(self._base.texts("SMEMBERS", self._memory))
        for person_id in noted - names.keys():
            # Home Assistant keeps a removed entity's last state on its disk, with the name that it then had.
            for entity in (msgspec.json.encode(person_entity(self._mqtt, person_id, "Nobody")), b""):
                self._publish(self._topics.person_config(person_id), entity)
            self._base.ask("SREM", self._memory, person_id)
        if new := names.keys() - noted:
            self._base.ask("SADD", self._memory, *new)
        self._unannounced += [person_id for person_id, name in names.items() if self._names.get(person_id) != name]
        self._names = names

    def _send_state(self, person_id: str) -> None:
        for visit in visits(self._base, person_id=person_id, limit=10):
            event = visit.event
            if event.live is not False and not event.file and event.camera in (self._mqtt.cameras or [event.camera]):
                state = msgspec.json.encode({"time": event.time, "camera": event.camera})
                self._publish(self._topics.last_seen(person_id), state)
                return
