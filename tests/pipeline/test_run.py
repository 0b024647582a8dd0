import json
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import zmq

from facecase import Client
from facecase.synthetic import filming
from facecase.synthetic.portraits import portrait
from facecase_services.demo import KNOWN, STRANGER
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.cameras import RtspCamera
from tests.support.footage import RATE, ROOM, film, photo, visit
from tests.support.running import Running
from tests.support.waiting import free_port


def watch(data, *arguments, code=0):
    with Running(data, *arguments) as run:
        assert run.finish() == code, run.log
    return run


@pytest.mark.parametrize("has_models", [True, False])
def test_the_demo_names_one_bare_and_masked_and_not_the_other(tmp_path, has_models):
    env = {} if has_models else {"FACECASE_MODELS": str(tmp_path)}
    with Running(tmp_path / "data", command="demo", env=env, http=f"127.0.0.1:{free_port()}") as run:
        assert run.finish() == 0
    visits = [(each["person"], "mouth" in each["occlusion"]["hidden"], each["method"]) for each in run.seen("left")]
    method = "cells" if has_models else "lbp"
    assert visits == [(KNOWN, False, method), (KNOWN, True, method), (None, False, method)]
    assert ("--method lbp" in run.log) != has_models
    assert not (tmp_path / "data").exists()


def test_events_reach_zeromq_redis_and_standard_output_alike(enrolled, recording, cli):
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber, RtspServer(recording(), 99) as camera:
        subscriber.connect(endpoint)
        subscriber.subscribe("identity/door/")
        with Running(enrolled, f"door={camera.url}", events=endpoint) as run:
            run.wait_for("left", person=KNOWN)
            assert subscriber.poll(10_000)
            topic, body = subscriber.recv_multipart()
            assert run.stop() == 0
    printed = [{key: value for key, value in each.items() if key != "received"} for each in run.events]
    event = json.loads(body)
    assert topic == b"identity/door/" and event in printed
    assert (event["v"], event["status"], event["candidates"][0]["person"]) == (1, "known", KNOWN)
    assert np.shape(event["occlusion"]["visible"]) == (7, 7)
    assert [each["seq"] for each in printed] == list(range(1, len(printed) + 1))
    assert [json.loads(line) for line in cli("events", "--since", 0, "--json").stdout.splitlines()] == printed


@pytest.mark.parametrize("method", ["lbp", "eyestrip"])
def test_the_papers_methods_name_people_over_rtsp_without_models_or_enrolling_again(enrolled, tmp_path, method):
    cast = [filming.Appearance(portrait(name), 0.5, 2.5, (x, 180)) for name, x in ((KNOWN, 160), (STRANGER, 480))]
    clip, env = film(tmp_path / "two.mkv", 4, *cast), {"FACECASE_MODELS": str(tmp_path)}
    with (
        RtspServer(Recording.of(clip), 99) as camera,
        Running(enrolled, camera.url, "--method", method, env=env) as run,
    ):
        run.until(lambda: len(run.seen("left")) >= 2)
    assert {(each["box"][0] < 320, each["person"]) for each in run.seen("left")[:2]} == {(True, KNOWN), (False, None)}


def test_a_face_in_view_for_half_a_second_is_found_at_the_smallest_size_and_any_phase(enrolled, tmp_path):
    starts = [1 + 2.04 * turn for turn in range(5)]
    for (width, height), face in (((1920, 1080), 48), ((960, 540), 24)):
        cast = [filming.Appearance(photo(scale=face / 90), start, start + 0.5, (300, 200), 4) for start in starts]
        film(tmp_path / f"{face}.mkv", 11, *cast, background=filming.backdrop(width, height), rate=25)
    run = watch(enrolled, f"full={tmp_path / '48.mkv'}", f"half={tmp_path / '24.mkv'}")
    for camera in ("full", "half"):
        assert [each["media_time"] for each in run.seen("left", camera=camera)] == pytest.approx(
            [start + 0.4 for start in starts], abs=0.25
        )


@pytest.mark.parametrize("bits", ["100k", "1M"])
def test_a_constant_bit_rate_hides_no_visit_between_key_frames(enrolled, tmp_path, bits):
    cast = [filming.Appearance(photo(scale=0.3), at, at + 0.5, (320, 180), sway=0) for at in (2.7, 7.1, 11.3)]
    steady = {"b": bits, "minrate": bits, "maxrate": bits, "bufsize": bits, "nal-hrd": "cbr"}
    clip = write_clip(tmp_path / "steady.mkv", filming.frames(ROOM, cast, 14, 25), 25, **steady)
    assert len(watch(enrolled, clip).seen("left")) == 3


def test_someone_who_stands_still_is_one_visit(enrolled, tmp_path):
    run = watch(enrolled, film(tmp_path / "still.mkv", 50, filming.Appearance(photo(), 1, 41, (320, 180), sway=0)))
    assert [(each["type"], each["person"]) for each in run.events[1:-1]] == [("identity", KNOWN), ("left", KNOWN)]
    assert run.seen("left")[0]["duration"] == pytest.approx(40, abs=0.4)


@pytest.mark.parametrize("gap", [0, 0.6])
def test_whoever_takes_someones_place_is_another_visit(enrolled, tmp_path, gap):
    turns = ((KNOWN, 0), (STRANGER, 3), (KNOWN, 6))
    cast = [filming.Appearance(photo(name), at, at + 3 - gap, (320, 180), sway=0) for name, at in turns]
    run = watch(enrolled, film(tmp_path / "swap.mkv", 10, *cast))
    identities = [(each["person"], each["media_time"] // 1) for each in run.seen("identity")]
    assert identities == [(KNOWN, 0), (None, 3), (KNOWN, 6)]
    assert len({each["track"] for each in run.seen("left")}) == 3


@pytest.mark.parametrize(("codec", "rate"), [("mjpeg", 5), ("h264", 2)])
def test_a_slow_camera_misses_no_short_visit(enrolled, tmp_path, codec, rate):
    cast = [filming.Appearance(photo(), 1 + 2.6 * turn, 1.5 + 2.6 * turn, (320, 180), 4) for turn in range(5)]
    clip = write_clip(tmp_path / "slow.mkv", filming.frames(ROOM, cast, 14, rate), rate, codec)
    assert [each["person"] for each in watch(enrolled, clip).seen("left")] == [KNOWN] * 5


def test_thirty_faces_in_a_frame_are_thirty_visits_and_one_name(enrolled, tmp_path):
    places = [(80 + 160 * column, 90 + 180 * row) for column in range(10) for row in range(3)]
    cast = [filming.Appearance(photo(scale=0.55), 0.5, 3, place, 5) for place in places]
    run = watch(enrolled, film(tmp_path / "crowd.mkv", 3, *cast, background=filming.backdrop(1600, 540)))
    assert Counter(each["person"] for each in run.seen("left")) == {KNOWN: 1, None: 29}


def test_mjpeg_over_http_is_timed_by_its_arrival(enrolled):
    pictures = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in list(visit(seconds=4, end=2))[::3]]

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=next\r\n\r\n")
            with suppress(OSError):
                for jpeg in pictures * 30:
                    head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    self.wfile.write(head + jpeg + b"\r\n")
                    time.sleep(0.2)

    with HTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with Running(enrolled, f"http://127.0.0.1:{server.server_port}/video") as run:
            run.until(lambda: len(run.seen("left", person=KNOWN)) >= 2)
    assert run.seen("left")[1]["duration"] > 0.8


def test_a_damaged_list_of_added_cameras_stops_no_other(enrolled, recording):
    (Path(enrolled) / "cameras.json").write_text("{")
    with RtspServer(recording(), 99) as camera, Running(enrolled, camera.url) as run:
        run.wait_for("left", person=KNOWN)
    assert run.log.count("cameras.json is damaged") == 1


def test_someone_enrolled_while_in_view_is_named(settings, tmp_path):
    clip = film(tmp_path / "still.mkv", 2, filming.Appearance(photo(), 0, 2, (320, 180), sway=0))
    with RtspServer(Recording.of(clip), 999) as camera, Running(settings.data, camera.url) as run:
        unknown = run.wait_for("identity", status="unknown")
        with Client(settings.data) as client:
            client.enroll(KNOWN, portrait(KNOWN))
        assert run.wait_for("identity", person=KNOWN)["track"] == unknown["track"]
    assert "facecase enroll" in run.log


def test_only_faces_in_a_zone_count(enrolled, tmp_path):
    cast = [filming.Appearance(photo(name), 0, 2, (x, 180)) for name, x in ((KNOWN, 160), (STRANGER, 480))]
    config, clip = tmp_path / "site.toml", film(tmp_path / "two.mkv", 2, *cast)
    config.write_text(f'[cameras.door]\nurl = "{clip}"\nzones = [[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]]')
    assert [each["person"] for each in watch(enrolled, "--config", config).seen("identity")] == [KNOWN]


def test_odd_video_is_read(enrolled, tmp_path):
    def grey(frames):
        return (frame.mean(axis=2, keepdims=True).astype(np.uint8).repeat(3, axis=2) for frame in frames)

    def dusk(frames):
        return (frame if number < 12 else next(grey([frame // 3])) for number, frame in enumerate(frames))

    clips = {
        "odd": (visit((641, 361)), "h264", "yuv444p"),
        "portrait": (visit((360, 640)), "h264", ""),
        "uhd": (visit((3840, 2160), 1, start=0), "h264", ""),
        "infrared": (grey(visit()), "h264", "gray"),
        "deep": (visit(), "hevc", "yuv420p10le"),
        "jpeg": (visit(), "mjpeg", "yuvj422p"),
        "dusk": (dusk(visit(end=2.5)), "h264", ""),
    }
    for name, (frames, codec, pixels) in clips.items():
        write_clip(tmp_path / f"{name}.mkv", frames, RATE, codec, pixels)
    run = watch(enrolled, *(f"{name}={tmp_path / name}.mkv" for name in clips))
    assert sorted((each["camera"], each["person"]) for each in run.seen("left")) == [(x, KNOWN) for x in sorted(clips)]


def test_a_substream_wakes_the_main_stream(enrolled, recording, tmp_path):
    with RtspServer(recording(size=(1280, 720)), 99) as main, RtspCamera(recording(), 99) as small:
        (tmp_path / "site.toml").write_text(f'[cameras.door]\nurl = "{main.url}"\nsubstream = "{small.url}"')
        with Running(enrolled, "--config", tmp_path / "site.toml") as run:
            run.until(lambda: len(run.seen("left", person=KNOWN)) >= 3)
    assert small.began and run.seen("left")[-1]["box"][2] > 120


def test_draw_writes_video_with_names(enrolled, tmp_path):
    clip = write_clip(tmp_path / "visit.mkv", visit(), RATE)
    watch(enrolled, clip, "--draw", tmp_path / "out.mp4")
    with av.open(tmp_path / "out.mp4") as drawn:
        frames = [(frame.time, frame.to_ndarray(format="bgr24").astype(int)) for frame in drawn.decode(video=0)]
    green = [time for time, image in frames if (np.abs(image - (70, 140, 20)).max(axis=2) < 25).sum() > 500]
    assert frames[-1][0] > 2.5 and 0.4 < green[0] < 1 < green[-1] < 1.8


def test_an_unreadable_file_is_refused_and_the_rest_are_watched(enrolled, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    run = watch(
        enrolled, tmp_path / "gone.mp4", tmp_path / "notes.mp4", write_clip(tmp_path / "a.mkv", visit(), RATE), code=1
    )
    assert "gone.mp4: No such file" in run.log and "notes.mp4" in run.log
    assert run.seen("identity", camera="cam3", person=KNOWN)


def test_what_keeps_it_from_starting_is_one_line(enrolled, cli, tmp_path):
    (tmp_path / "typo.toml").write_text("metod = 'lbp'")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = f"127.0.0.1:{taken.getsockname()[1]}"
        for arguments, env, code, words in [
            (["--config", tmp_path / "typo.toml"], {}, 2, "Did you mean method"),
            (["a b=rtsp://127.0.0.1/"], {}, 2, "NAME=SOURCE"),
            (["--events", "5570"], {}, 2, "tcp://HOST:PORT"),
            (["--events", "tcp://0.0.0.0:5570"], {}, 2, "facecase keys"),
            (["--events", f"tcp://{busy}"], {}, 3, "--events"),
            (["--http", busy], {}, 3, "--http"),
            (["--redis", f"redis://:canary@127.0.0.1:{free_port()}"], {}, 3, "cannot reach Redis"),
            ([], {"FACECASE_MODELS": str(tmp_path)}, 3, "--method lbp"),
        ]:
            defaults = ["--events", f"tcp://127.0.0.1:{free_port()}", "--http", "off"]
            done = cli("run", f"rtsp://127.0.0.1:{free_port()}/", *defaults, *arguments, code=code, env=env)
            (line,) = done.stderr.splitlines()
            assert words in line and "canary" not in line and not done.stdout
