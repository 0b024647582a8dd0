"""The MQTT topics, and the discovery messages that make each camera a device in Home Assistant."""

import re
import socket
from importlib.metadata import version

from facecase.settings.notify import Mqtt


class Topics:
    def __init__(self, mqtt: Mqtt) -> None:
        self._prefix = mqtt.prefix
        self.node = mqtt.node or _slug(socket.gethostname())
        self.availability = f"{mqtt.prefix}/hosts/{self.node}"
        self.birth = f"{mqtt.discovery_prefix}/status"

    def camera(self, camera: str, subject: str) -> str:
        return f"{self._prefix}/cameras/{camera}/{subject}"

    def person(self, person_id: str) -> str:
        return f"{self._prefix}/people/{_slug(person_id)}"


def discovery(mqtt: Mqtt, camera: str) -> dict[str, dict[str, object]]:
    """Each entity's configuration, by the topic that it is retained on."""
    topics = Topics(mqtt)
    site = _slug(mqtt.prefix)
    entities: dict[tuple[str, str], dict[str, object]] = {
        ("sensor", "last_person"): {
            "name": "Last person",
            "icon": "mdi:face-recognition",
            "value_template": "{{ value_json.person }}",
            "json_attributes_topic": topics.camera(camera, "last_person"),
        },
        ("event", "unknown"): {"name": "Unknown person", "icon": "mdi:account-question", "event_types": ["unknown"]},
        ("binary_sensor", "up"): {"name": "Stream", "device_class": "connectivity", "entity_category": "diagnostic"},
    }
    shared = {
        "availability_topic": topics.availability,
        "device": {"identifiers": [f"{site}_{camera}"], "name": f"facecase {camera}", "manufacturer": "facecase"},
        "origin": {"name": "facecase", "sw_version": version("facecase")},
        "qos": 1,
    }
    return {
        f"{mqtt.discovery_prefix}/{platform}/{site}/{camera}_{subject}/config": {
            "unique_id": f"{site}_{camera}_{subject}",
            "state_topic": topics.camera(camera, subject),
            **entity,
            **shared,
        }
        for (platform, subject), entity in entities.items()
    }


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)
