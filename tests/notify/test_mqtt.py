import contextlib
import json
import re
import signal
import subprocess

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from facecase.cases import people
from facecase.privacy import forgetting
from facecase.settings.added import save_cameras
from facecase.settings.pipeline import Camera
from facecase_services.web.certificate import tls_context
from tests.support.running import Running
from tests.support.stored import add_person, camera_event, identity, noise_face, store
from tests.support.waiting import eventually, free_port, wait_until_listening

PASSWORD = "c4nary p@ss"
DOOR = "facecase/cameras/door"


class Mosquitto:
    def __init__(self, folder, program):
        self.port, self._program, self.config = free_port(), program("mosquitto"), folder / "mosquitto.conf"
        users = folder / "users"
        subprocess.run([program("mosquitto_passwd"), "-c", "-b", users, "house", PASSWORD], check=True)
        self.config.write_text(f"user root\nlistener {self.port} 127.0.0.1\npassword_file {users}\n")

    @contextlib.contextmanager
    def running(self):
        with subprocess.Popen([self._program, "-c", self.config], stderr=subprocess.DEVNULL) as process:
            try:
                wait_until_listening(process, self.port)
                yield
            finally:
                process.kill()

    @contextlib.contextmanager
    def listener(self):
        """A client, and every message that it has heard. The retained ones are all there from the start."""
        heard = []
        client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set("house", PASSWORD)
        client.on_message = lambda _client, _data, message: heard.append((message.topic, message.payload.decode()))
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()
        client.publish("marker", "", qos=1)
        eventually(lambda: ("marker", "") in heard)
        heard.remove(("marker", ""))
        yield client, heard
        client.disconnect()
        client.loop_stop()

    def retained(self):
        with self.listener() as (_, heard):
            return dict(heard)


@pytest.fixture
def broker(tmp_path, program):
    return Mosquitto(tmp_path, program)


@pytest.fixture
def notify(settings, tmp_path, broker):
    def start(password=PASSWORD, port=broker.port, extra=""):
        (config := tmp_path / "site.toml").write_text(
            f'[cameras.door]\nurl = "unused.mp4"\n[mqtt]\nhost = "127.0.0.1"\nport = {port}\n'
            f'username = "house"\npassword = "{password}"\nnode = "attic"\n{extra}'
        )
        return Running(settings.data, "notify", "--config", config, command="service")

    return start


def payloads(heard, topic):
    return [json.loads(payload) for each, payload in heard if each == topic]


def test_home_assistant_gets_entities_whose_topics_are_fed(base, settings, broker, notify):
    ada = add_person(base, "a/b+# Ada")
    with broker.running(), broker.listener() as (client, heard):
        with notify() as running:
            running.ready()
            store(base, settings, camera_event(True))
            store(base, settings, identity(camera="another-hosts"))
            stranger = store(base, settings, identity(near=ada), noise_face())
            store(base, settings, identity(near=ada, track=stranger.track))
            store(base, settings, identity(ada), noise_face())
            eventually(lambda: any(state["person"] for state in payloads(heard, f"{DOOR}/last_person")))

            retained = broker.retained()
            entities = {topic: json.loads(text) for topic, text in retained.items() if topic.endswith("/config")}
            by_platform = {
                re.fullmatch(r"homeassistant/(\w+)/[\w-]+/[\w-]+/config", t)[1]: e for t, e in entities.items()
            }
            assert len({entity["unique_id"] for entity in entities.values()}) == 3
            assert {retained[entity["availability_topic"]] for entity in entities.values()} == {"online"}
            assert retained[by_platform["binary_sensor"]["state_topic"]] == "ON"
            assert payloads(heard, by_platform["sensor"]["state_topic"])[-1]["person"] == ada.name
            alerts = payloads(heard, by_platform["event"]["state_topic"])
            assert [alert["event_type"] for alert in alerts] == by_platform["event"]["event_types"]

            events = payloads(heard, f"{DOOR}/events")
            assert [event.get("status") for event in events] == [None, "unknown", "unknown", "known"]
            assert not any("candidates" in event or "picture" in event for event in events)
            assert payloads(heard, f"facecase/people/{ada.person_id}") == events[-1:]
            assert not any("Ada" in topic or "another" in topic for topic, _ in heard)
            assert "Ada" not in str(retained)
            assert ada.person_id not in str(retained)

            def last_person():
                return [state["person"] for state in payloads(heard, f"{DOOR}/last_person")][-1:]

            heard.clear()
            client.publish("homeassistant/status", "online")
            eventually(lambda: last_person() == [ada.name])
            people.rename(base, ada.person_id, "Ada L", "test")
            eventually(lambda: last_person() == ["Ada L"])
            forgetting.forget(base, settings, ada.person_id, "test")
            eventually(lambda: last_person() == [None])
        eventually(lambda: broker.retained()["facecase/hosts/attic"] == "offline")


def test_a_camera_from_the_page_comes_and_goes(settings, broker, notify):
    with broker.running(), notify():
        for cameras in ({"porch": Camera("unused.mp4")}, {}):
            save_cameras(settings, cameras)
            entities = 3 + 3 * len(cameras)
            eventually(lambda: sum(topic.endswith("/config") for topic in broker.retained()) == entities)  # noqa: B023


def test_events_wait_for_a_broker_that_is_away(base, settings, broker, notify):
    with notify() as running:
        with broker.running():
            eventually(lambda: "facecase/hosts/attic" in broker.retained())
        running.until(lambda: "events wait" in running.log)
        running.process.send_signal(signal.SIGSTOP)  # so that the listener is there first
        ids = [store(base, settings, identity()).id for _ in range(20)]
        with broker.running(), broker.listener() as (_, heard):
            running.process.send_signal(signal.SIGCONT)
            eventually(lambda: [event["id"] for event in payloads(heard, f"{DOOR}/events")] == ids)
            assert sum(topic.endswith("/config") for topic, _ in heard) == 3


def test_tls_checks_the_brokers_certificate(settings, broker, notify):
    tls_context(settings, "127.0.0.1")
    pem, port = settings.data_folder / "web.pem", free_port()
    with broker.config.open("a") as config:
        config.write(f"listener {port} 127.0.0.1\ncertfile {pem}\nkeyfile {pem}\n")
    with broker.running():
        with notify(port=port, extra="tls = true") as running:
            running.until(lambda: "certificate verify failed" in running.log)
        with notify(port=port, extra=f'tls = true\nca = "{pem}"'):
            eventually(lambda: broker.retained().get("facecase/hosts/attic") == "online")


def test_a_refused_password_is_told_without_it(broker, notify):
    with broker.running(), notify("wrong c4nary") as running:
        running.until(lambda: "Not authorized" in running.log)
    assert "c4nary" not in running.log
