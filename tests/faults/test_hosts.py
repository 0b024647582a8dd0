"""Stages on two hosts, which are network namespaces joined by a virtual cable."""

import shutil
import subprocess
import sys
import time

import pytest

from facecase_services.demo import KNOWN
from facecase_services.demo.clip import write_clip
from tests.support.footage import RATE, visit
from tests.support.lan import ADDRESSES, lan
from tests.support.running import Running

GATE, HALL = ADDRESSES

CAMERA = """
import sys, time
from facecase_services.demo.rtsp import Recording
from tests.support.cameras import RtspCamera
with RtspCamera(Recording.of(sys.argv[1]), 999, port=8554):
    time.sleep(600)
"""
SUBSCRIBER = """
import sys, zmq
from facecase.settings.loading import load_settings
from facecase.pipeline.sockets import Sockets
socket = Sockets(load_settings(sys.argv[1], events=sys.argv[2])).connect("events")
socket.subscribe("")
print("heard" if socket.poll(int(sys.argv[3])) else "nothing")
"""


@pytest.fixture
def hosts(program):
    """For each host, the words that run a command on it."""
    with lan(program("ip")) as both:
        yield both


def test_a_stage_on_another_host_admits_only_listed_keys_and_outlasts_a_partition(hosts, enrolled, cli, tmp_path):
    gate, hall = hosts
    (tmp_path / "allowed").mkdir()
    for name in ("gate", "hall", "outsider"):
        cli("keys", tmp_path / name)
        (tmp_path / f"{name}.toml").write_text(f"""
            [links]
            extract = "tcp://{HALL}:5572"
            match = "tcp://{GATE}:5573"
            elsewhere = ["extract"]
            key = "{name}.key_secret"
            allowed = "allowed"
            listeners = {{ extract = "hall.key", match = "gate.key", events = "gate.key" }}
        """)
        if name != "outsider":
            shutil.copy(tmp_path / f"{name}.key", tmp_path / "allowed")
    events = f"tcp://{GATE}:5570"

    def subscribe(name, milliseconds):
        command = [*hall, sys.executable, "-c", SUBSCRIBER, tmp_path / f"{name}.toml", events, str(milliseconds)]
        return subprocess.check_output(command, text=True).strip()

    camera = subprocess.Popen([*gate, sys.executable, "-c", CAMERA, write_clip(tmp_path / "visit.mkv", visit(), RATE)])
    try:
        with (
            Running(tmp_path / "far", "extract", "--config", tmp_path / "hall.toml", command="service", prefix=hall),
            Running(
                enrolled, "rtsp://127.0.0.1:8554/", "--config", tmp_path / "gate.toml", prefix=gate, events=events
            ) as run,
        ):
            run.wait_for("identity", person=KNOWN)
            assert (subscribe("hall", 60_000), subscribe("outsider", 5000)) == ("heard", "nothing")
            subprocess.run([*hall, "ip", "link", "set", "cable", "down"], check=True)
            parted = time.time()
            time.sleep(12)
            assert not run.seen("identity", parted + 4)
            subprocess.run([*hall, "ip", "link", "set", "cable", "up"], check=True)
            run.wait_for("identity", time.time() + 1, person=KNOWN)
            assert "Restarting" not in run.log
    finally:
        camera.kill()
        camera.wait()


PAUSING = """
import sys, threading, time
from facecase.pipeline.sockets import Sockets
from facecase.settings.loading import load_settings
settings = load_settings(sys.argv[1], events=sys.argv[2])
sockets = Sockets(settings)
publisher, subscriber = sockets.listen("events"), Sockets(settings).connect("events", rcvhwm=10)
subscriber.subscribe("")
said = [b"before"]
def publish():
    while True:
        publisher.send(said[0])
        time.sleep(0.01)
threading.Thread(target=publish, daemon=True).start()
subscriber.recv()
time.sleep(8)
said[0] = b"after"
while subscriber.recv() != b"after":
    pass
print("heard", flush=True)
"""


def test_a_keyed_subscriber_may_pause(hosts, cli, tmp_path):
    cli("keys", tmp_path / "allowed" / "gate")
    (config := tmp_path / "gate.toml").write_text('[links]\nkey = "allowed/gate.key_secret"\nallowed = "allowed"')
    command = [*hosts[0], sys.executable, "-c", PAUSING, config, f"tcp://{GATE}:5570"]
    assert subprocess.run(command, capture_output=True, text=True, timeout=120).stdout == "heard\n"
