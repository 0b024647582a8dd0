"""The pipeline on the test data's videos."""

import json

import av
import pytest

from facecase import Client
from facecase.vision.labels import labelled_photos
from tests.support.cameras import Publisher, mediamtx
from tests.support.running import Running


@pytest.fixture(scope="module")
def gallery(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    with Client(folder) as client:
        client.enroll_all(labelled_photos(shared_data / "faces/gallery"), face="central")
    return folder


def test_the_doorway_over_rtsp_from_mediamtx(gallery, shared_data, program, tmp_path):
    truth = json.loads((shared_data / "video/doorway.json").read_text())
    with mediamtx(program("mediamtx"), tmp_path, "viewer", "canary") as server:
        publisher = Publisher(shared_data / "video/doorway.mp4", f"rtsp://{server}/door")
        publisher.start()
        with Running(gallery, f"door=rtsp://viewer:canary@{server}/door") as run:
            run.wait_for("camera", up=True)
            publisher.go.set()
            publisher.join()
    tracks = {}
    for event in run.seen("identity"):
        tracks.setdefault(event["track"], []).append(event)
    tracks = sorted(
        tracks.values(),
        key=lambda events: (round((events[0]["received"] - publisher.began - 4.5) / 7), events[0]["box"][0]),
    )
    assert len(tracks) == len(truth)
    named = 0
    for visit, events in zip(truth, tracks, strict=True):
        assert {event["person"] for event in events} <= {visit["person"], None}
        named += events[-1]["status"] == "known"
        assert ("mouth" in events[-1]["occlusion"]["hidden"]) == (visit["cover"] == "mask"), events
    assert named >= 10 and "canary" not in run.log


def test_visitors_to_the_room_are_seen_but_not_named_and_cars_are_nobody(gallery, shared_data):
    with Running(gallery, *(f"{name}={shared_data}/video/{name}.mp4" for name in ("room", "cars"))) as run:
        assert run.finish() == 0
    assert not run.seen("identity", camera="cars") and not run.seen("identity", status="known")
    times = [event["media_time"] for event in run.seen("identity")]
    for start, end in ((66, 70), (74, 87), (127, 136)):  # model-labelled: when a face, not the back of a head, shows
        assert any(start <= time <= end for time in times)


def test_each_signer_is_named_in_their_own_clips_only(shared_data, settings):
    clips = []
    with Client(settings.data) as client:
        for folder in sorted((shared_data / "video/signers").iterdir()):
            first, *others = sorted(folder.iterdir())
            with av.open(first) as video:
                client.enroll(folder.name, next(video.decode(video=0)).to_ndarray(format="bgr24"))
            clips += [(f"{folder.name}-{clip.stem}", clip) for clip in others]
    with Running(settings.data, *(f"{camera}={clip}" for camera, clip in clips)) as run:
        assert run.finish() == 0
    for camera, _ in clips:
        assert {event["person"] for event in run.seen("identity", camera=camera)} - {None} == {camera[0]}
        assert [event["person"] for event in run.seen("left", camera=camera)] == [camera[0]]
