"""The MQTT topics, and the discovery messages that make each camera a device in Home Assistant."""

import functools
import re
import socket
from importlib.metadata import version

from facecase.settings.notify import Mqtt

Entity = dict[str, object]

_ALERT_ATTRIBUTES = ("event_type", "rule", "summary", "id", "time", "status", "person", "person_id", "ref")
"""Home Assistant would record every field of the payload, pictures too."""


class Topics:
    def __init__(self, mqtt: Mqtt) -> None:
        self._prefix, self._discovery = mqtt.prefix, mqtt.discovery_prefix
        self.site = _slug(mqtt.prefix)
        self.node = mqtt.node or _slug(socket.gethostname())
        self.availability = f"{mqtt.prefix}/hosts/{self.node}"
        self.birth = f"{mqtt.discovery_prefix}/status"

    def camera(self, camera: str, subject: str) -> str:
        return f"{self._prefix}/cameras/{camera}/{subject}"

    def person(self, person_id: str) -> str:
        return f"{self._prefix}/people/{_slug(person_id)}"

    def last_seen(self, person_id: str) -> str:
        """It is not below `people`, whose subscribers expect events."""
        return f"{self._prefix}/last_seen/{_slug(person_id)}"

    def config(self, platform: str, name: str) -> str:
        return f"{self._discovery}/{platform}/{self.site}/{name}/config"

    def person_config(self, person_id: str) -> str:
        return self.config("sensor", f"{_slug(person_id)}_last_seen")


def camera_entities(mqtt: Mqtt, camera: str) -> dict[str, Entity | None]:
    """Each entity's configuration, by the topic that it is retained on. None stands for one that is switched off.

    Only the stream's sensor goes unavailable with its host. The others would change state on coming back, which an
    automation takes for an arrival.
    """
    topics = Topics(mqtt)
    topic = functools.partial(topics.camera, camera)
    attributes = ", ".join(f"'{name}': value_json.get('{name}')" for name in _ALERT_ATTRIBUTES)
    entities: dict[tuple[str, str], Entity] = {
        ("sensor", "last_person"): {
            "name": "Last person",
            "icon": "mdi:face-recognition",
            "state_topic": topic("last_person"),
            "value_template": "{{ value_json.person }}",
            "json_attributes_topic": topic("last_person"),
        },
        ("event", "unknown"): {
            "name": "Unknown person",
            "icon": "mdi:account-question",
            "state_topic": topic("unknown"),
            "event_types": ["unknown", "late"],
        },
        ("event", "alert"): {
            "name": "Alert",
            "icon": "mdi:bell-alert",
            "state_topic": topic("alert"),
            "event_types": ["alert", "late"],
            "value_template": "{{ {" + attributes + "} | to_json }}",
        },
        ("image", "scene"): {"name": "Scene", "image_topic": topic("scene"), "content_type": "image/jpeg"},
        ("binary_sensor", "up"): {
            "name": "Stream",
            "state_topic": topic("up"),
            "availability_topic": topics.availability,
            "device_class": "connectivity",
            "entity_category": "diagnostic",
        },
    }
    return {
        topics.config(platform, f"{camera}_{subject}"): (
            entity | _identity(f"{topics.site}_{camera}", subject, f"facecase {camera}")
            if mqtt.pictures or platform != "image"
            else None
        )
        for (platform, subject), entity in entities.items()
    }


def person_entity(mqtt: Mqtt, person_id: str, name: str) -> Entity:
    topics = Topics(mqtt)
    return {
        "name": f"{name} last seen",
        "default_entity_id": f"sensor.{topics.site}_last_seen_{person_id[:8]}",  # Home Assistant keeps removed ids
        "device_class": "timestamp",
        "state_topic": topics.last_seen(person_id),
        "value_template": "{{ value_json.time }}",
        "json_attributes_topic": topics.last_seen(person_id),
    } | _identity(f"{topics.site}.people", person_id, "facecase people")


def _identity(device: str, subject: str, device_name: str) -> Entity:
    return {
        "unique_id": f"{device}_{subject}",
        "device": {"identifiers": [device], "name": device_name, "manufacturer": "facecase"},
        "origin": {"name": "facecase", "sw_version": _release()},
        "qos": 1,
    }


@functools.cache
def _release() -> str:
    return version("facecase")


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)
