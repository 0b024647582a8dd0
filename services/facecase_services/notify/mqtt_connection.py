"""A connection to an MQTT broker, on which a publish returns only once the broker has taken it."""

import contextlib
import threading
import time

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from facecase.errors import Unavailable
from facecase.settings.notify import Mqtt
from facecase_services.notify.home_assistant import Topics
from facecase_services.notify.relay import trust

WAIT = 5


class Denied(Unavailable):
    """The broker answered a publish with a refusal. Only MQTT 5 can say so."""


class MqttConnection:
    """`born` is set when Home Assistant announces that it has started."""

    def __init__(self, mqtt: Mqtt) -> None:
        self.born = threading.Event()
        self._mqtt, self._topics = mqtt, Topics(mqtt)
        self._tls = trust(mqtt) if mqtt.tls else None
        self._client: Client | None = None
        self._answers: dict[int, ReasonCode] = {}

    def is_open(self) -> bool:
        return bool(self._client and self._client.is_connected())

    def open(self) -> None:
        """A broker that does not speak MQTT 5 says so, or just hangs up, and is then asked in 3.1.1."""
        answer = self._connect(MQTTProtocolVersion.MQTTv5)
        if answer is None or answer == "Unsupported protocol version":
            answer = self._connect(MQTTProtocolVersion.MQTTv311)
        if not (self._client and self._client.is_connected()):
            raise Unavailable(f"{self._mqtt.host} did not let us in ({answer or 'no answer in MQTT'})")
        self._client.subscribe(self._topics.birth)
        self._client.loop_start()

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        if self._client:
            with contextlib.suppress(RuntimeError, ValueError):
                sent = self._client.publish(topic, payload, qos=1, retain=retain)
                sent.wait_for_publish(WAIT)
                if sent.is_published():
                    if (answer := self._answers.pop(sent.mid)).is_failure:
                        raise Denied(f"{self._mqtt.host} refuses messages to {topic} ({answer})")
                    return
        self._close()
        raise Unavailable(f"lost the connection to {self._mqtt.host}")

    def _connect(self, protocol: MQTTProtocolVersion) -> ReasonCode | None:
        """Makes a new client each time: an old one would resend from memory what may since have been forgotten."""
        self._close()
        mqtt, name = self._mqtt, self._topics.availability
        client = Client(CallbackAPIVersion.VERSION2, name, protocol=protocol, reconnect_on_failure=False)
        client.username_pw_set(mqtt.username, mqtt.password)
        client.will_set(self._topics.availability, b"offline", qos=1, retain=True)
        if self._tls:
            client.tls_set_context(self._tls)
        answers: list[ReasonCode] = []
        client.on_connect = lambda _client, _data, _flags, answer, _properties: answers.append(answer)
        client.on_publish = lambda _client, _data, number, answer, _properties: self._answers.update({number: answer})
        client.on_message = self._hear
        try:
            client.connect(mqtt.host, mqtt.port or (8883 if mqtt.tls else 1883), keepalive=30)
        except (OSError, UnicodeError) as error:
            raise Unavailable(f"cannot reach {mqtt.host} ({error})") from None
        deadline = time.monotonic() + WAIT
        while not answers and time.monotonic() < deadline and not client.loop(0.2):
            pass
        self._client = client
        return answers[0] if answers else None

    def _close(self) -> None:
        if self._client:
            self._client.disconnect()
            self._client.loop_stop()
        self._client = None
        self._answers.clear()

    def _hear(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        if message.payload == b"online":
            self.born.set()
