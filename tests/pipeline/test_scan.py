"""`facecase scan`, and the tracker for a program's own frames."""

import csv
import io
import json
from datetime import UTC, datetime

import av
import cv2
import numpy as np
import psutil
import pytest

from facecase import Client, IdentityEvent, LeftEvent, Refused
from facecase.cases.counts import counts
from facecase.synthetic.portraits import portrait
from facecase.vision.labels import labelled_photos
from facecase_services.demo import KNOWN, STRANGER
from facecase_services.demo.clip import write_clip
from tests.support.footage import RATE, visit
from tests.support.running import Running

RECORDED = "2026-12-24T18:00:00Z"


def remuxed(source, target, **metadata):
    with av.open(source) as old, av.open(target, "w") as new:
        new.metadata.update(metadata)
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux(video=0):
            if packet.size:
                packet.stream = stream
                new.mux(packet)
    return target


@pytest.fixture(scope="module")
def recorder(tmp_path_factory):
    """A folder as a recorder leaves it. Each good file shows one visit, from 0.4 to 1.6 s."""
    folder = tmp_path_factory.mktemp("nvr")
    (folder / "day 1").mkdir()
    for name, codec in (("a.mp4", "h264"), ("b.MKV", "hevc"), ("c.ts", "h264"), ("d.h264", "h264"), ("e.h265", "hevc")):
        write_clip(folder / "day 1" / name, visit(), RATE, codec)
    write_clip(folder / "=stranger @2.mp4", visit(name=STRANGER), RATE)
    (folder / "day 1" / "broken.mp4").write_bytes((folder / "day 1" / "a.mp4").read_bytes()[:3000])
    (folder / "day 1" / "index.idx").write_text("not a video")
    return folder


def test_a_recorders_folder_is_listed_past_a_bad_file_and_nothing_is_stored(recorder, enrolled, cli, tmp_path):
    done = cli("scan", recorder, "--json", "--sheet", tmp_path / "sheet.jpg", code=1)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["file"].rpartition("/")[2], line["status"], line["person"]) for line in lines] == [
        ("=stranger @2.mp4", "unknown", None),
        *((name, "known", KNOWN) for name in ("a.mp4", "b.MKV", "c.ts", "d.h264", "e.h265")),
    ]
    assert [(line["start"], line["end"]) for line in lines] == [pytest.approx((0.4, 1.6), abs=0.3)] * 6
    assert done.stderr.count("\n") == 1 and "broken.mp4" in done.stderr
    assert cv2.imread(str(tmp_path / "sheet.jpg")).shape[1] == 6 * 168 + 8
    with Client(enrolled) as client:
        assert (counts(client.base).events, counts(client.base).crops) == (0, 0)
        assert not (client.settings.data_folder / "scenes").exists()


def test_a_name_stays_text_in_the_csv(recorder, settings, cli):
    with Client(settings.data) as client:
        client.enroll("=cmd()", portrait(KNOWN))
    (row,) = csv.DictReader(io.StringIO(cli("scan", recorder / "day 1" / "a.mp4", "--csv").stdout))
    assert (row["person"], row["status"]) == ("'=cmd()", "known")


def test_stored_visits_carry_the_recordings_own_time(recorder, enrolled, cli, tmp_path):
    plain = recorder / "day 1" / "a.mp4"
    dated = remuxed(plain, tmp_path / "dated.mp4", creation_time=RECORDED)
    assert "--began" in cli("scan", plain, "--store", code=1).stderr
    assert KNOWN in cli("scan", dated, "--store", "--camera", "door").stdout
    cli("scan", plain, "--store", "--began", "2026-12-25T09:30:00Z")
    with Client(enrolled) as client:
        found = client.search(portrait(KNOWN)).visits
        stored = [(line.camera, line.time[:18], line.file) for line in client.visits()]
        assert {type(event) for event in client.events("0", follow=False)} == {IdentityEvent, LeftEvent}
    assert stored == [("door", RECORDED[:18], str(dated)), ("recording", "2026-12-25T09:30:0", str(plain))]
    assert len(found) == len(list(client.settings.data_folder.glob("scenes/*.jpg"))) == 2


def test_the_tracker_gives_events_from_frames_and_starts_no_process(enrolled):
    with Client(enrolled) as client:
        before, began = psutil.Process().children(recursive=True), datetime(2027, 1, 2, 9, tzinfo=UTC).timestamp()
        tracker = client.tracker("door")
        events = [event for at, frame in enumerate(visit(end=9)) for event in tracker.feed(frame, began + at / RATE)]
        assert psutil.Process().children(recursive=True) == before
        for frame, when in ((np.zeros((9, 9), np.uint8), None), (np.zeros((9, 9, 3), np.uint8), began), ("x", None)):
            with pytest.raises(Refused):
                tracker.feed(frame, when)
        events += tracker.close()
        assert counts(client.base).events == 0
    assert [(type(event).__name__, getattr(event, "person", None)) for event in events] == [
        ("CameraEvent", None),
        ("IdentityEvent", KNOWN),
        ("LeftEvent", KNOWN),
        ("CameraEvent", None),
    ]
    assert (events[1].camera, events[1].time[:19], tracker.close()) == ("door", "2027-01-02T09:00:00", [])


def test_the_tracker_scan_and_run_agree_on_the_crowd(shared_data, settings, cli):
    crowd = shared_data / "door/crowd.mp4"
    with Client(settings.data) as client, av.open(crowd) as video:
        client.enroll_all(labelled_photos(shared_data / "door/gallery"))
        tracker = client.tracker()
        events = [
            each
            for frame in video.decode(video=0)
            for each in tracker.feed(frame.to_ndarray(format="bgr24"), frame.time)
        ]
        tracked = [event.person or "" for event in events + tracker.close() if isinstance(event, LeftEvent)]
    scanned = [json.loads(line)["person"] or "" for line in cli("scan", crowd, "--json").stdout.splitlines()]
    with Running(settings.data, crowd) as run:
        assert run.finish() == 0
    assert sorted(tracked) == sorted(scanned) == sorted(event["person"] or "" for event in run.seen("left"))
    assert len(set(tracked)) > 5
