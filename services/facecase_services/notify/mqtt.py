"""Publishes this host's cameras to an MQTT broker.

Nothing about a person is ever retained, so the broker has nothing to forget, even while facecase is stopped.
"""

import contextlib
import threading
import time
from collections import deque

import msgspec
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from facecase.cases.base import CaseBase
from facecase.cases.records import Person
from facecase.errors import ConfigError, Unavailable
from facecase.events import CameraEvent, Event, IdentityEvent, TrackEvent
from facecase.settings.added import added_cameras
from facecase.settings.notify import Mqtt
from facecase.visits.records import cameras, visits
from facecase_services.context import Context
from facecase_services.notify.home_assistant import Topics, discovery
from facecase_services.notify.relay import trust

_WAIT = 5


class Broker:
    timeout = 3.0 * _WAIT

    def __init__(self, mqtt: Mqtt, context: Context, base: CaseBase) -> None:
        self.settings = mqtt
        self._host, self._base, self._topics = context.settings, base, Topics(mqtt)
        self._alone = not context.processes()
        self._tls = trust(mqtt) if mqtt.tls else None
        self._client: Client | None = None
        self._stale = threading.Event()
        self._cameras = set(context.settings.cameras)
        self._announced: set[str] = set()
        self._up: dict[str, bool] = {}
        self._last: dict[str, Person] = {}
        self._strangers: deque[str] = deque(maxlen=1000)

    def tend(self) -> None:
        if not (self._client and self._client.is_connected()):
            self._connect()
        self._read_cameras()
        if self._stale.is_set():
            self._stale.clear()
            self._publish(self._topics.availability, b"online", retain=True)
            self._announced -= self._cameras
        for camera in self._announced - self._cameras:
            self._withdraw(camera)
        for camera in self._cameras - self._announced:
            self._announce(camera)
        living = self._base.persons(person.person_id for person in self._last.values())
        for camera, person in list(self._last.items()):
            if living.get(person.person_id) != person:  # forgotten, renamed or merged
                self._recall_last_person(camera)

    def wants(self, event: Event) -> bool:
        if event.camera not in self._cameras:
            self._read_cameras()
        return event.camera in self._cameras

    def deliver(self, event: Event, body: bytes) -> None:
        self._publish(self._topics.camera(event.camera, "events"), body)
        if isinstance(event, CameraEvent):
            self._up[event.camera] = event.up
            self._publish_up(event.camera)
            return
        if event.person_id:
            self._publish(self._topics.person(event.person_id), body)
        if not isinstance(event, IdentityEvent):
            return
        if event.person_id and (person := self._base.person(event.person_id)):
            self._publish_last_person(event.camera, person, event)
        elif event.status == "unknown" and event.track not in self._strangers:
            alert = {"event_type": "unknown"} | _attributes(event)
            self._publish(self._topics.camera(event.camera, "unknown"), msgspec.json.encode(alert))
            self._strangers.append(event.track)

    def _read_cameras(self) -> None:
        """This host's. A `facecase service notify` that is told of none speaks for all."""
        with contextlib.suppress(ConfigError):  # capture reports a damaged file, and keeps its cameras too
            own = {*self._host.cameras, *added_cameras(self._host)}
            self._cameras = set(cameras(self._base)) if self._alone and not own else own

    def _announce(self, camera: str) -> None:
        if self.settings.discovery:
            for topic, entity in discovery(self.settings, camera).items():
                self._publish(topic, msgspec.json.encode(entity), retain=True)
        self._publish_up(camera)
        self._recall_last_person(camera)
        self._announced.add(camera)

    def _withdraw(self, camera: str) -> None:
        for topic in [*discovery(self.settings, camera), self._topics.camera(camera, "up")]:
            self._publish(topic, b"", retain=True)
        self._announced.discard(camera)
        self._last.pop(camera, None)

    def _publish_up(self, camera: str) -> None:
        if camera in self._up:
            self._publish(self._topics.camera(camera, "up"), b"ON" if self._up[camera] else b"OFF", retain=True)

    def _recall_last_person(self, camera: str) -> None:
        visit = next(iter(visits(self._base, camera=camera, status="known", limit=1)), None)
        self._publish_last_person(camera, *((visit.person, visit.event) if visit else (None, None)))

    def _publish_last_person(self, camera: str, person: Person | None, event: TrackEvent | None) -> None:
        state: dict[str, object] = {"person": None, "person_id": None}
        if person and event:
            state = {"person": person.name, "person_id": person.person_id} | _attributes(event)
        self._publish(self._topics.camera(camera, "last_person"), msgspec.json.encode(state))
        if person:
            self._last[camera] = person
        else:
            self._last.pop(camera, None)

    def _connect(self) -> None:
        """Makes a new client each time: an old one would resend from memory what may since have been forgotten."""
        self._disconnect()
        mqtt = self.settings
        client = Client(CallbackAPIVersion.VERSION2, self._topics.availability, reconnect_on_failure=False)
        client.username_pw_set(mqtt.username, mqtt.password)
        client.will_set(self._topics.availability, b"offline", qos=1, retain=True)
        if self._tls:
            client.tls_set_context(self._tls)
        answers: list[ReasonCode] = []
        client.on_connect = lambda _client, _data, _flags, answer, _properties: answers.append(answer)
        client.on_message = self._hear
        try:
            client.connect(mqtt.host, mqtt.port or (8883 if mqtt.tls else 1883), keepalive=30)
        except (OSError, UnicodeError) as error:
            raise Unavailable(f"cannot reach {mqtt.host} ({error})") from None
        deadline = time.monotonic() + _WAIT
        while not answers and time.monotonic() < deadline and not client.loop(0.2):
            pass
        self._client = client
        if not client.is_connected():
            raise Unavailable(f"{mqtt.host} did not let us in ({answers[0] if answers else 'no answer in MQTT'})")
        client.subscribe(self._topics.birth)
        client.loop_start()
        self._stale.set()

    def _disconnect(self) -> None:
        if self._client:
            self._client.disconnect()
            self._client.loop_stop()
        self._client = None

    def _hear(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        if message.payload == b"online":  # Home Assistant has started, and knows no last person yet
            self._stale.set()

    def _publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        if self._client:
            with contextlib.suppress(RuntimeError, ValueError):
                sent = self._client.publish(topic, payload, qos=1, retain=retain)
                sent.wait_for_publish(_WAIT)
                if sent.is_published():
                    return
        self._disconnect()
        raise Unavailable(f"lost the connection to {self.settings.host}")


def _attributes(event: TrackEvent) -> dict[str, object]:
    return {"event": event.id, "time": event.time, "hidden": event.occlusion.hidden}
