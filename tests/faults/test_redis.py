import json
import time

import pytest
import zmq

from facecase import Client
from facecase.synthetic.portraits import portrait
from facecase_services.demo import KNOWN
from facecase_services.demo.rtsp import RtspServer
from tests.support.cameras import RtspCamera
from tests.support.running import Running
from tests.support.servers import OwnServer, server_process


@pytest.fixture
def server(program, tmp_path):
    server = OwnServer(program("redis-server"), tmp_path / "redis", "--appendonly", "yes", "--appendfsync", "always")
    with Client(tmp_path / "data", redis=server.url) as client:
        client.enroll(KNOWN, portrait(KNOWN))
    yield server
    server.kill()


def stored(server):
    return [json.loads(fields[b"json"]) for _, fields in server.ask("XRANGE", "facecase:events", "-", "+")]


def test_recognition_goes_on_without_redis_and_the_events_arrive_once_and_in_order(server, recording, tmp_path):
    with RtspServer(recording(), 999) as camera, Running(tmp_path / "data", camera.url, "--redis", server.url) as run:
        run.wait_for("left", person=KNOWN)
        server.kill()
        away = time.time()
        run.until(lambda: len(run.seen("left", away, person=KNOWN)) >= 3)
        server.start()
        run.until(lambda: "Redis is back" in run.log)
        assert run.stop() == 0
    assert [event["id"] for event in stored(server)] == [event["id"] for event in run.events]
    assert run.log.count("cannot reach") == 1


def test_events_that_cannot_be_stored_before_the_end_are_reported(server, recording, tmp_path):
    with RtspServer(recording(), 999) as camera, Running(tmp_path / "data", camera.url, "--redis", server.url) as run:
        run.ready()
        server.kill()
        run.wait_for("identity", time.time())
        assert run.stop() == 3
    assert "events did not reach Redis" in run.log


def test_a_killed_embedded_server_returns(enrolled, recording):
    with RtspServer(recording(), 999) as camera, Running(enrolled, camera.url) as run, Client(enrolled) as client:
        run.wait_for("identity")
        server_process(client.base).kill()
        run.wait_for("left", time.time(), person=KNOWN)
        assert run.stop() == 0
    with Client(enrolled) as client:
        assert [event.id for event in client.events("0", follow=False)] == [event["id"] for event in run.events]


def test_two_hosts_share_a_base_and_a_stream_and_a_deaf_subscriber_delays_neither(server, recording, tmp_path):
    with (
        RtspCamera(recording(), 999, speed=2) as camera,
        Running(tmp_path / "a", f"north={camera.url}", "--redis", server.url) as north,
        Running(tmp_path / "b", f"south={camera.url}", "--redis", server.url) as south,
        zmq.Context() as context,
        context.socket(zmq.SUB) as deaf,
    ):
        deaf.rcvhwm = deaf.rcvbuf = 1
        deaf.connect(north.endpoint)
        deaf.subscribe("")
        for run in (north, south):
            run.until(lambda run=run: len(run.seen("left", person=KNOWN)) >= 4)
    for name, run in (("north", north), ("south", south)):
        assert [each["id"] for each in stored(server) if each["camera"] == name] == [each["id"] for each in run.events]
