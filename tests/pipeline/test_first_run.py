"""The README's steps on real footage: enrol a folder, run on a camera, and subscribe."""

import json

import zmq

from tests.support.cameras import Publisher, mediamtx
from tests.support.running import Running


def test_the_crowd_over_rtsp_reaches_a_plain_subscriber(shared_data, settings, cli, program, tmp_path):
    cli("enroll", shared_data / "door/gallery")
    enrolled = {json.loads(line)["person"] for line in cli("people", "--json").stdout.splitlines()}
    with (
        zmq.Context() as context,
        context.socket(zmq.SUB) as socket,
        mediamtx(program("mediamtx"), tmp_path, "viewer", "canary") as server,
    ):
        socket.linger = 0
        socket.connect(cli("events-url").stdout.strip())
        socket.subscribe(b"identity/")
        publisher = Publisher(shared_data / "door/crowd.mp4", f"rtsp://{server}/door")
        publisher.start()
        with Running(settings.data, f"door=rtsp://viewer:canary@{server}/door", events="") as run:
            run.wait_for("camera", up=True)
            publisher.go.set()
            publisher.join()
        heard = []
        while socket.poll(1000):
            heard.append(json.loads(socket.recv_multipart()[1]))
    named = {event["person"] for event in heard} - {None}
    assert [event["id"] for event in heard] == [event["id"] for event in run.seen("identity")]
    assert named <= enrolled and len(named) >= 4
