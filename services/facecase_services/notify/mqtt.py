"""Publishes this host's cameras to an MQTT broker.

Nothing about a person is ever retained, so the broker has nothing to forget, even while facecase is stopped.
"""

import contextlib
import logging
import time
from collections import deque

import msgspec

from facecase.alerts.triggers import LATE
from facecase.alerts.wording import alert_summary
from facecase.cases.base import CaseBase
from facecase.cases.records import seconds
from facecase.errors import ConfigError
from facecase.events import Alert, CameraEvent, Event, IdentityEvent, TrackEvent
from facecase.settings.added import live_cameras
from facecase.settings.notify import Mqtt
from facecase.visits.records import cameras
from facecase_services.context import Context
from facecase_services.notify.bookmarks import mqtt_bookmark
from facecase_services.notify.camera_states import CameraStates, visit_attributes
from facecase_services.notify.home_assistant import Topics, camera_entities
from facecase_services.notify.last_seen import LastSeen
from facecase_services.notify.mqtt_connection import WAIT, Denied, MqttConnection
from facecase_services.notify.payload import is_asked_for, is_within_limits, payload
from facecase_services.notify.pictures import Pictures

log = logging.getLogger(__name__)


class Broker:
    """An event is delivered once the broker has taken it on its own topic. The other topics derive from that."""

    timeout = 3.0 * WAIT

    def __init__(self, mqtt: Mqtt, context: Context, base: CaseBase) -> None:
        self._mqtt, self._host, self._base, self._topics = mqtt, context.settings, base, Topics(mqtt)
        self._alone = not context.processes()
        self._connection = MqttConnection(mqtt)
        self._pictures = Pictures(base, context.settings)
        memory = mqtt_bookmark(mqtt).key
        self._states = CameraStates(base, mqtt, self._pictures, f"{memory}:shown", self._offer)
        self._last_seen = LastSeen(base, mqtt, f"{memory}:people", self._offer)
        self._stale = True
        self._cameras: set[str] = set()
        self._announced: set[str] = set()
        self._up: dict[str, bool] = {}
        self._strangers: deque[str] = deque(maxlen=1000)
        self._denied: set[str] = set()

    def tend(self) -> None:
        if not self._connection.is_open():
            self._connection.open()
            self._stale = True
        if self._connection.born.is_set():
            self._connection.born.clear()
            self._states.resend_scenes()
            self._stale = True
        self._read_cameras()
        if self._stale:
            self._offer(self._topics.availability, b"online", retain=True)
            self._announced -= self._cameras
            self._last_seen.start_over()
            self._stale = False
        for camera in self._announced - self._cameras:
            self._withdraw(camera)
        for camera in self._cameras - self._announced:
            self._announce(camera)
        self._states.refresh(self._cameras)
        self._last_seen.refresh()

    def wants(self, event: Event) -> bool:
        if event.camera not in self._cameras:
            self._read_cameras()
        return event.camera in self._cameras and is_within_limits(self._mqtt, event)

    def deliver(self, event: Event) -> None:
        asked = is_asked_for(self._mqtt, event)
        if isinstance(event, Alert):
            self._publish_alert(event)
        if asked:
            body = payload(self._pictures, self._mqtt, event)
            publish = self._offer if isinstance(event, Alert) else self._connection.publish
            publish(self._topics.camera(event.camera, "events"), body)
            if isinstance(event, TrackEvent) and event.person_id:
                self._offer(self._topics.person(event.person_id), body)
        if isinstance(event, CameraEvent):
            if not isinstance(event, Alert):
                self._up[event.camera] = event.up
                self._publish_up(event.camera)
        elif asked or isinstance(event, Alert):
            self._states.see(event)
            self._last_seen.see(event)
            self._publish_stranger(event)

    def _publish_alert(self, alert: Alert) -> None:
        extra = {"event_type": "late" if alert.late else "alert", "summary": alert_summary(alert)}
        body = payload(self._pictures, self._mqtt, alert, **extra)
        self._connection.publish(self._topics.camera(alert.camera, "alert"), body)

    def _publish_stranger(self, event: TrackEvent) -> None:
        stranger = isinstance(event, IdentityEvent) and event.status == "unknown" and event.live is not False
        if stranger and event.track not in self._strangers:
            alarm = {"event_type": "late" if time.time() - seconds(event.time) > LATE else "unknown"}
            body = msgspec.json.encode(alarm | visit_attributes(event))
            self._offer(self._topics.camera(event.camera, "unknown"), body)
            self._strangers.append(event.track)

    def _read_cameras(self) -> None:
        """This run's. A `facecase service notify` that is told of none speaks for all."""
        with contextlib.suppress(ConfigError):  # capture reports a damaged file, and keeps its cameras too
            own = live_cameras(self._host)
            found = set(cameras(self._base)) if self._alone and not own and not self._host.cameras else own
            self._cameras = found & set(self._mqtt.cameras or found)

    def _announce(self, camera: str) -> None:
        if self._mqtt.discovery:
            for topic, entity in camera_entities(self._mqtt, camera).items():
                self._offer(topic, msgspec.json.encode(entity) if entity else b"", retain=True)
        self._publish_up(camera)
        self._states.resend(camera)
        self._announced.add(camera)

    def _withdraw(self, camera: str) -> None:
        for topic in [*camera_entities(self._mqtt, camera), self._topics.camera(camera, "up")]:
            self._offer(topic, b"", retain=True)
        self._announced.discard(camera)

    def _publish_up(self, camera: str) -> None:
        if camera in self._up:
            self._offer(self._topics.camera(camera, "up"), b"ON" if self._up[camera] else b"OFF", retain=True)

    def _offer(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """Publishes what the events need not wait for. A refusal is logged once for each branch of topics."""
        try:
            self._connection.publish(topic, payload, retain)
        except Denied as denial:
            branch = "/".join(topic.split("/")[:2])
            if branch not in self._denied:
                self._denied.add(branch)
                log.warning("mqtt: %s; allow that in the broker's ACL", denial)
