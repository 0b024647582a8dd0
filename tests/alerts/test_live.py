"""A rule in a real run, from an RTSP camera to a phone."""

import base64
import json

import cv2
import numpy as np
import zmq

from facecase_services.demo import KNOWN
from tests.support.cameras import RtspCamera
from tests.support.receivers import Mosquitto, Ntfy, payloads
from tests.support.running import Running
from tests.support.stored import jpeg
from tests.support.waiting import eventually


def test_a_barred_persons_walks_bring_one_message_with_the_scene(settings, recording, program, tmp_path, cli):
    (tmp_path / "007.jpg").write_bytes(jpeg(KNOWN))
    (roster := tmp_path / "people.csv").write_text(f"ref,name,groups,photo\n007,{KNOWN},Barred,007.jpg\n")
    cli("roster", roster)
    broker, config = Mosquitto(tmp_path, program), tmp_path / "site.toml"
    with Ntfy() as ntfy, broker.running(), broker.listener() as (_, heard), RtspCamera(recording(), 99) as camera:
        rules = f'[[rules]]\nname = "barred"\ngroups = ["barred"]\nnotify = ["{ntfy.address}"]\n'
        rules += '[[rules]]\nname = "typo"\ncameras = "dor"\n'
        config.write_text(f'[cameras.door]\nurl = "{camera.url}"\n{broker.table()}pictures = true\n{rules}')
        with (
            Running(settings.data, "--config", config) as running,
            zmq.Context() as context,
            context.socket(zmq.SUB) as socket,
        ):
            socket.connect(running.endpoint)
            socket.subscribe("alert/door/")
            running.until(lambda: len(running.seen("left", person=KNOWN)) >= 2)
            assert socket.poll(60_000)
            published = json.loads(socket.recv_multipart()[1])
            eventually(lambda: ntfy.messages and payloads(heard, "facecase/cameras/door/alert"))
        (message,), (on_broker,) = ntfy.messages, payloads(heard, "facecase/cameras/door/alert")
        assert "address 1 (ntfy): sent" in cli("rules", "--test", "barred", "--config", config).stdout

    (printed,), cause = running.seen("alert"), running.seen("identity", person=KNOWN)[0]
    assert published["id"] == printed["id"] == on_broker["id"]
    assert (published["rule"], published["event"], published["groups"]) == ("barred", cause["id"], ["Barred"])
    assert on_broker["ref"] == "007"
    assert message.text.startswith(f"{KNOWN} at door")
    for picture in (message.picture, base64.b64decode(on_broker["scene"]), dict(heard)["facecase/cameras/door/scene"]):
        assert cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR).shape == (360, 640, 3)
    assert "rule typo: there is no camera named dor" in running.log
    assert "c4nary" not in running.log + cli("rules", "--config", config).stdout


def test_an_address_that_cannot_be_right_stops_the_run_at_its_start(cli, tmp_path):
    config = tmp_path / "site.toml"
    config.write_text('[cameras.door]\nurl = "rtsp://127.0.0.1:1/"\n[[rules]]\nname = "a"\nnotify = "ntfi://c4nary"')
    told = cli("run", "--config", config, "--http", "off", code=2).stderr
    assert "rule a: address 1 is not one that Apprise knows" in told
    assert "c4nary" not in told
