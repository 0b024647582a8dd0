import contextlib
import json
import re
import signal
import socket
import threading
import time

import pytest
from msgspec.structs import replace

from facecase.alerts.triggers import Triggers
from facecase.cases import people
from facecase.privacy import forgetting
from facecase.settings.added import save_cameras
from facecase.settings.pipeline import Camera
from facecase.settings.rules import Rule
from facecase_services.notify.pictures import blank_picture
from facecase_services.web.certificate import tls_context
from tests.support.receivers import Mosquitto, payloads
from tests.support.running import Running
from tests.support.stored import add_person, camera_event, identity, noise_face, store
from tests.support.waiting import eventually, free_port

CAMERAS = '[cameras.door]\nurl = "rtsp://127.0.0.1:1/unused"\n[cameras.yesterday]\nurl = "unused.mp4"\n'
ENTITIES = 4
DOOR = "facecase/cameras/door"


@pytest.fixture
def broker(tmp_path, program):
    return Mosquitto(tmp_path, program)


@pytest.fixture
def notify(settings, tmp_path, broker):
    def start(extra="", **login):
        (config := tmp_path / "site.toml").write_text(f"{CAMERAS}{broker.table(**login)}{extra}")
        return Running(settings.data, "notify", "--config", config, command="service")

    return start


def people_at_door(heard):
    return [state["person"] for state in payloads(heard, f"{DOOR}/last_person")]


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
            eventually(lambda: payloads(heard, f"facecase/people/{ada.person_id}") and any(people_at_door(heard)))

            retained = broker.retained()
            entities = {topic: json.loads(text) for topic, text in retained.items() if topic.endswith("/config")}
            by_name = {entity["name"]: entity for entity in entities.values()}
            assert all(re.fullmatch(r"homeassistant/\w+/[\w-]+/door_\w+/config", topic) for topic in entities)
            assert len({entity["unique_id"] for entity in entities.values()}) == ENTITIES
            assert retained[by_name["Stream"]["availability_topic"]] == "online"
            assert retained[by_name["Stream"]["state_topic"]] == "ON"
            assert payloads(heard, by_name["Last person"]["state_topic"])[-1]["person"] == ada.name
            (alarm,) = payloads(heard, by_name["Unknown person"]["state_topic"])
            assert alarm["event_type"] == by_name["Unknown person"]["event_types"][0] == "unknown"

            events = payloads(heard, f"{DOOR}/events")
            assert [event.get("status") for event in events] == [None, "unknown", "unknown", "known"]
            assert not any("candidates" in event or "picture" in event for event in events)
            assert payloads(heard, f"facecase/people/{ada.person_id}") == events[-1:]
            assert not any("Ada" in topic or "another" in topic for topic, _ in heard)
            assert "Ada" not in str(retained)
            assert ada.person_id not in str(retained)

            def last_person():
                return people_at_door(heard)[-1:]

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
        for cameras in ({"porch": Camera("rtsp://127.0.0.1:1/unused")}, {}):
            save_cameras(settings, cameras)
            entities = ENTITIES * (1 + len(cameras))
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
            assert sum(topic.endswith("/config") and bool(text) for topic, text in heard) == ENTITIES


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
    with broker.running(), notify(password="wrong c4nary") as running:
        running.until(lambda: "Not authorized" in running.log)
    assert "c4nary" not in running.log


def test_recordings_and_photos_are_no_last_person_and_no_stranger(base, settings, broker, notify):
    ada, bob = add_person(base, "Ada"), add_person(base, "Bob")
    with broker.running(), broker.listener() as (client, heard), notify() as running:
        running.ready()
        real = store(base, settings, identity(ada))
        store(base, settings, replace(identity(bob), file="old.mp4"))
        store(base, settings, replace(identity(), file="old.mp4"))
        photos = [store(base, settings, replace(identity(who), live=False)) for who in (bob, None)]
        faceless = store(
            base, settings, replace(identity(), status="unclear", reason="no face seen", body=(1, 2, 3, 4))
        )
        eventually(lambda: len(payloads(heard, f"{DOOR}/events")) == 4)
        events = payloads(heard, f"{DOOR}/events")
        assert [event["id"] for event in events] == [event.id for event in (real, *photos, faceless)]
        assert events[-1]["body"] == [1, 2, 3, 4]
        assert set(people_at_door(heard)) - {None} == {"Ada"}
        assert not payloads(heard, f"{DOOR}/unknown")

        taken_in = store(base, settings, identity(bob))
        eventually(lambda: people_at_door(heard)[-1] == "Bob")
        store(base, settings, replace(identity(bob, track=taken_in.track), live=False))
        eventually(lambda: people_at_door(heard)[-1] == "Ada")
        heard.clear()
        client.publish("homeassistant/status", "online")
        assert eventually(lambda: people_at_door(heard)) == ["Ada"]


def test_a_restart_does_not_look_like_an_arrival(base, settings, broker, notify):
    ada = add_person(base, "Ada")
    with broker.running(), broker.listener() as (_, heard):
        with notify("pictures = true") as running:
            running.ready()
            came = store(base, settings, identity(ada), noise_face())
            eventually(lambda: f"{DOOR}/scene" in dict(heard))
            store(base, settings, replace(identity(ada, track=came.track), status="known", live=True))
            eventually(
                lambda: len({state.get("event") for state in payloads(heard, f"{DOOR}/last_person")} - {None}) == 2
            )
        before = payloads(heard, f"{DOOR}/last_person")[-1]
        heard.clear()
        store(base, settings, identity(at=time.time() - 3600))
        with notify("pictures = true"):
            (alarm,) = eventually(lambda: payloads(heard, f"{DOOR}/unknown"))
        assert alarm["event_type"] == "late"
        assert payloads(heard, f"{DOOR}/last_person") == [before]
        assert f"{DOOR}/scene" not in dict(heard)
        entities = [json.loads(text) for topic, text in broker.retained().items() if topic.endswith("/config")]
        assert [entity["name"] for entity in entities if "availability_topic" in entity] == ["Stream"]


def test_someone_forgotten_while_facecase_is_stopped_leaves_home_assistant(base, settings, broker, notify):
    ada, bob = add_person(base, "Ada"), add_person(base, "Bob")
    sensor = {who: f"homeassistant/sensor/facecase/{who.person_id}_last_seen/config" for who in (ada, bob)}
    with broker.running(), broker.listener() as (_, heard):
        with notify("pictures = true\nlast_seen = true") as running:
            running.ready()
            (entity,) = eventually(lambda: payloads(heard, sensor[ada]))
            seen = store(base, settings, identity(ada), noise_face())
            assert eventually(lambda: payloads(heard, entity["state_topic"]))[0] == {
                "time": seen.time,
                "camera": "door",
            }
            assert eventually(lambda: dict(heard).get(f"{DOOR}/scene")).startswith(b"\xff\xd8")
        assert entity["name"] == "Ada last seen"
        assert not re.search(f"Ada|{ada.person_id}", str(broker.retained()))
        forgetting.forget(base, settings, ada.person_id, "test")
        heard.clear()
        with notify("pictures = true\nlast_seen = true"):
            assert eventually(lambda: payloads(heard, sensor[bob]))[0]["name"] == "Bob last seen"
        assert [entity and entity["name"] for entity in payloads(heard, sensor[ada])] == ["Nobody last seen", None]
        assert dict(heard)[f"{DOOR}/scene"] == blank_picture()
        assert people_at_door(heard) == [None]


def test_alerts_have_a_topic_of_their_own_and_can_be_limited(base, settings, broker, notify):
    rules = [Rule(name="barred"), Rule(name="other")]
    cause = identity(add_person(base, "Ada"))
    for extra, wanted, types in (
        ("", ["barred", "other"], ["identity", "camera"]),
        ('rules = ["other"]', ["other"], ["alert"]),
    ):
        with broker.running(), broker.listener() as (_, heard), notify(extra) as running:
            running.ready()
            cause = store(base, settings, replace(cause, id=f"event{len(extra)}", track=f"track{len(extra)}"))
            for _, alert in Triggers().see(cause, rules, time.time()):
                store(base, settings, alert)
            store(base, settings, camera_event(True))
            eventually(lambda: f"{DOOR}/up" in dict(heard))
            alerts = payloads(heard, f"{DOOR}/alert")
            assert [alert["rule"] for alert in alerts] == wanted
            assert {(each["event_type"], each["summary"], each["event"]) for each in alerts} == {
                ("alert", "Ada at door", cause.id)
            }
            assert [event["type"] for event in payloads(heard, f"{DOOR}/events")] == types


def test_what_the_brokers_acl_denies_waits_until_it_is_allowed(base, settings, broker, notify, tmp_path):
    (acl := tmp_path / "acl").write_text("user house\ntopic #\nuser guest\ntopic facecase/hosts/#\n")
    with broker.config.open("a") as config:
        config.write(f"acl_file {acl}\n")
    with broker.running() as process, broker.listener() as (_, heard), notify(user="guest") as running:
        running.ready()
        ids = [store(base, settings, identity()).id for _ in range(3)]
        running.until(lambda: f"refuses messages to {DOOR}/events (Not authorized); its events wait" in running.log)
        acl.write_text(acl.read_text() + "topic facecase/#\n")  # Home Assistant's topics stay denied
        process.send_signal(signal.SIGHUP)
        eventually(lambda: [event["id"] for event in payloads(heard, f"{DOOR}/events")] == ids)
    assert running.log.count("refuses messages to homeassistant/event") == 1


@pytest.mark.parametrize("answer", [b"\x20\x02\x00\x01", b""], ids=["says so", "hangs up"])
def test_a_broker_without_mqtt_5_gets_its_events(base, settings, broker, notify, answer):
    def forward(source, target):
        with contextlib.suppress(OSError), target:
            while data := source.recv(65536):
                target.sendall(data)

    def turn_away_version_5(server):
        with contextlib.suppress(OSError):
            while True:
                client, _ = server.accept()
                if b"MQTT\x05" in client.recv(20, socket.MSG_PEEK):
                    with client:
                        client.recv(65536)
                        client.sendall(answer)
                    continue
                upstream = socket.create_connection(("127.0.0.1", broker.port))
                for ends in ((client, upstream), (upstream, client)):
                    threading.Thread(target=forward, args=ends, daemon=True).start()

    with broker.running(), broker.listener() as (_, heard), socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=turn_away_version_5, args=(server,), daemon=True).start()
        with notify(port=server.getsockname()[1]) as running:
            running.ready()
            event = store(base, settings, identity())
            assert eventually(lambda: payloads(heard, f"{DOOR}/events"))[0]["id"] == event.id
    assert "events wait" not in running.log
