"""The case base under real pipelines."""

import time

from msgspec.structs import replace

from facecase.cases.base import open_base
from facecase.reviews import records as reviews
from facecase.store import keys
from facecase.synthetic import filming
from facecase.visits import replay
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.footage import photo
from tests.support.running import Running
from tests.support.servers import files_holding
from tests.support.site import GRACE
from tests.support.waiting import eventually


def test_two_hosts_learn_from_one_review_and_forget_a_face_that_is_still_in_view(settings, own_server, cli, tmp_path):
    standing = filming.Appearance(photo(GRACE, 0.6), -60, 60, (160, 120))
    clip = write_clip(
        tmp_path / "standing.mkv", filming.frames(filming.backdrop(320, 240), [standing], 1, 10), 10, "h264"
    )
    server = own_server("--appendonly", "yes", "--rdbcompression", "no")
    shared = "--redis", server.url
    with (
        RtspServer(Recording.of(clip), 9999) as camera,
        Running(tmp_path / "north", f"north={camera.url}", *shared) as north,
        Running(tmp_path / "south", f"south={camera.url}", *shared) as south,
        open_base(replace(settings, redis=server.url)) as base,
    ):
        unknown = [host.wait_for("identity", seconds=180, status="unknown") for host in (north, south)]
        eventually(lambda: (base.ask("ZCARD", keys.WAITING), base.ask("ZCARD", keys.QUEUE)) == (2, 1))
        review = server.ask("XADD", keys.REVIEWS, "*", "person", GRACE, "event", unknown[0]["id"]).decode()
        assert reviews.result(base, review, wait=60).new_person
        named = [host.wait_for("identity", person=GRACE) for host in (north, south)]
        assert [event["track"] for event in named] == [event["track"] for event in unknown]
        assert base.ask("XLEN", keys.RESULTS) == 1

        began = time.time()
        assert "Not erased" not in cli("forget", GRACE, "--yes", *shared).stdout
        for host in (north, south):
            host.wait_for("identity", began, status="unknown")
            assert host.stop() == 0
            assert "Hopper" not in str(host.seen("left")) + host.log
        assert {type(event).__name__ for _, event in replay.events_after(base, "0")[1]} == {"CameraEvent"}
        assert not files_holding(server.folder, b"Hopper", b"JFIF")
