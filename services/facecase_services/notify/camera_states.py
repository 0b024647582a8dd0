"""Each camera's last person and latest scene on MQTT.

Both are worked out from stored events, whose ids are noted in Redis. So they are the same after a restart, which then
does not look like an arrival, and they change when someone is renamed, merged or forgotten.
"""

import hashlib
import time
from collections.abc import Callable, Iterable

import msgspec

from facecase.cases.base import CaseBase
from facecase.events import IdentityEvent, TrackEvent
from facecase.settings.notify import Mqtt
from facecase.store import keys
from facecase.visits.records import find_visit, visits
from facecase.visits.replay import stored_events
from facecase_services.notify.home_assistant import Topics
from facecase_services.notify.pictures import Pictures, blank_picture

Publish = Callable[[str, bytes], None]

_CHECK_EVERY = 10


class CameraStates:
    """`memory` is the key of a hash that this class keeps."""

    def __init__(self, base: CaseBase, mqtt: Mqtt, pictures: Pictures, memory: str, publish: Publish) -> None:
        self._base, self._memory, self._publish = base, memory, publish
        self._topics, self._pictures, self._shows_scenes = Topics(mqtt), pictures, mqtt.pictures
        self._sent: dict[str, bytes] = {}
        self._scenes_due: set[str] = set()
        self._head, self._next_check = None, 0.0

    def see(self, event: TrackEvent) -> None:
        if isinstance(event, IdentityEvent) and event.person_id and event.live is not False:
            self._note(f"person/{event.camera}", event.id)
        self._send_person(event.camera)
        if self._shows_scenes and self._pictures.scene(event):
            self._note(f"scene/{event.camera}", event.id)
            self._send_scene(event.camera)

    def resend(self, camera: str) -> None:
        self._sent.pop(camera, None)
        self._send_person(camera)

    def resend_scenes(self) -> None:
        """For a Home Assistant that has just started. To one that has the picture, it would look like a new one."""
        self._scenes_due, self._next_check = set(self._sent), 0.0

    def refresh(self, cameras: Iterable[str]) -> None:
        """Looks again when the case base has changed, and now and then for what has expired."""
        head = self._base.ask("GET", keys.HEAD)
        if head != self._head or time.monotonic() >= self._next_check:
            for camera in cameras:
                self._send_person(camera)
                if self._shows_scenes:
                    self._send_scene(camera)
            self._head, self._next_check = head, time.monotonic() + _CHECK_EVERY

    def _send_person(self, camera: str) -> None:
        state = msgspec.json.encode(self._last_person(camera))
        if state != self._sent.get(camera):
            self._publish(self._topics.camera(camera, "last_person"), state)
            self._sent[camera] = state

    def _last_person(self, camera: str) -> dict[str, object]:
        """Where the noted visit is gone or has turned out to be a photo, the latest other one counts."""
        event = self._noted(f"person/{camera}")
        visit = event and find_visit(self._base, event.track)
        if not (event and visit and visit.person and visit.event.live is not False):
            known = visits(self._base, camera=camera, status="known")
            real = (each for each in known if each.person and each.event.live is not False and not each.event.file)
            if not (visit := next(real, None)) or not visit.person:
                return {"person": None, "person_id": None}
            event = visit.event
        return {"person": visit.person.name, "person_id": visit.person.person_id} | visit_attributes(event)

    def _send_scene(self, camera: str) -> None:
        """Home Assistant holds on to a picture, so one that is no longer kept is replaced with a grey one."""
        sent = self._base.fields(self._memory, [f"sent/{camera}"]).get(f"sent/{camera}")
        event = self._noted(f"scene/{camera}")
        forgotten = event and event.person_id and not self._base.person(event.person_id)
        scene = self._pictures.scene(event) if event and not forgotten else None
        digest = hashlib.sha256(scene).hexdigest() if scene else ""
        if digest.encode() != (sent or b"") or (scene and camera in self._scenes_due):
            self._publish(self._topics.camera(camera, "scene"), scene or blank_picture())
            self._note(f"sent/{camera}", digest)
        self._scenes_due.discard(camera)

    def _note(self, field: str, value: str) -> None:
        self._base.ask("HSET", self._memory, field, value)

    def _noted(self, field: str) -> TrackEvent | None:
        ids = [event_id.decode() for event_id in self._base.fields(self._memory, [field]).values()]
        return next((event for event in stored_events(self._base, ids).values() if isinstance(event, TrackEvent)), None)


def visit_attributes(event: TrackEvent) -> dict[str, object]:
    return {"event": event.id, "time": event.time, "hidden": event.occlusion.hidden}
