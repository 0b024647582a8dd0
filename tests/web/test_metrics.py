import json
import re
import signal
import subprocess

import pytest
from msgspec.structs import replace

from facecase.pipeline.sockets import Sockets
from facecase.pipeline.views import FrameCounts, View, picture_topic
from facecase.settings import Settings
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from facecase_services.web.metrics import PipelineMetrics
from tests.deploy.test_deploy import DEPLOY
from tests.support.footage import RATE, visit
from tests.support.servers import OwnServer
from tests.support.serving import serving
from tests.support.waiting import eventually, free_port


@pytest.fixture(scope="module")
def watching(tmp_path_factory, models):
    """A whole run: one camera with a stranger in view most of the time, one that is down, and a dead webhook."""
    folder = tmp_path_factory.mktemp("watching")
    nobody = f"admin:c4nary@127.0.0.1:{free_port()}"
    (config := folder / "site.toml").write_text(f'[[webhooks]]\nurl = "http://{nobody}"\nsecret = "{"c4nary" * 4}"')
    settings = Settings(data=str(folder / "data"), models=str(models))
    recording = Recording.of(write_clip(folder / "visit.mkv", visit(seconds=6, end=5), RATE))
    with (
        RtspServer(recording, laps=1000) as server,
        serving(settings, f"door={server.url}", f"dead=rtsp://{nobody}/x", "--config", config) as served,
    ):
        # The page may subscribe after a camera's first view, so each camera is waited for.
        eventually(lambda: served.metrics().get('facecase_decisions_total{camera="door",status="unknown"}'))
        eventually(lambda: served.metrics().get('facecase_camera_outages_total{camera="dead"}'))
        yield served


def test_metrics_tell_of_every_camera_and_process(watching, program):
    eventually(lambda: watching.metrics()["facecase_review_queue_length"])
    values = watching.metrics()
    assert (values['facecase_camera_up{camera="door"}'], values['facecase_camera_up{camera="dead"}']) == (1, 0)
    assert values['facecase_camera_outages_total{camera="dead"}'] == 1
    assert (
        values['facecase_frames_read_total{camera="door"}']
        >= values['facecase_frames_analysed_total{camera="door"}']
        > 0
    )
    assert values['facecase_receiver_delay_seconds{receiver="webhook1"}'] > 0
    for name in ("capture", "detect", "extract", "match", "notify", "web"):
        assert values[f'facecase_process_resident_memory_bytes{{process="{name}"}}'] > 1e7
    assert all(name.startswith("facecase_") for name in values)
    text = watching.anyone.get("/metrics").text
    subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True, check=True)
    assert "c4nary" not in text + watching.api.get("/api/cameras").text + watching.running.log


def test_the_dashboard_the_alerts_and_the_docs_name_metrics_that_exist(watching):
    def named(path):
        return set(re.findall(r"facecase_\w+", path.read_text()))

    series = {name.partition("{")[0] for name in watching.metrics()}
    assert set() < named(DEPLOY / "grafana/dashboard.json") <= series
    assert set() < named(DEPLOY / "prometheus/alerts.yml") <= series
    assert named(DEPLOY.parent / "docs/metrics.md") == {re.sub(r"_(bucket|count|sum)$", "", name) for name in series}


def test_who_is_in_view_and_the_preview(watching):
    (face,) = eventually(lambda: watching.api.get("/api/present").json())
    assert (face["camera"], face["status"]) == ("door", "unknown")
    with watching.api.stream("GET", "/api/live") as stream:
        states = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
        pictured = next(state for state in states if state["picture"] and state["faces"])
    assert (pictured["size"], pictured["picture"][:4]) == ([640, 360], "/9j/")


def test_health_fails_while_a_stage_hangs_and_passes_after_its_restart(watching):
    assert watching.anyone.get("/healthz").status_code == 200
    watching.running.child("detect").send_signal(signal.SIGSTOP)
    eventually(lambda: watching.anyone.get("/healthz").status_code == 503)
    eventually(lambda: watching.anyone.get("/healthz").status_code == 200)
    assert watching.metrics()['facecase_process_restarts_total{process="detect"}'] == 1


def test_pictures_are_asked_for_only_while_someone_looks(web):
    match = Sockets(web.settings).listen("views", rcvtimeo=60_000)
    web.api.post("/api/cameras", json={"name": "gate", "url": "rtsp://127.0.0.1:1/"}).raise_for_status()
    assert match.recv() == b"\1view/"
    with web.api.stream("GET", "/api/live"):
        assert match.recv() == b"\1" + picture_topic("gate")
    assert match.recv() == b"\0" + picture_topic("gate")
    match.send_multipart([b"view/gate/", b"not a view"])
    eventually(lambda: web.metrics()['facecase_bad_messages_total{stage="web"}'] == 1)
    web.api.delete("/api/cameras/gate")
    match.close()


def test_the_live_stream_tells_of_a_camera_that_is_removed_and_of_its_return(web):
    yard = {"name": "yard", "url": "rtsp://127.0.0.1:1/"}
    web.api.post("/api/cameras", json=yard).raise_for_status()
    with web.api.stream("GET", "/api/live") as stream:
        states = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
        reasons = (state["reason"] for state in states if state["camera"] == "yard")
        assert next(reasons) is None
        web.api.delete("/api/cameras/yard").raise_for_status()
        assert next(reasons) == "removed"
        web.api.post("/api/cameras", json=yard).raise_for_status()
        assert next(reasons) is None
    web.api.delete("/api/cameras/yard")


def test_health_fails_and_the_api_says_why_while_redis_is_away(settings, program, tmp_path):
    server = OwnServer(program("redis-server"), tmp_path / "redis", "--requirepass", "c4nary")
    try:
        with serving(settings, "web", "--redis", server.url.replace("//", "//:c4nary@"), command="service") as served:
            assert served.anyone.get("/healthz").status_code == 200
            server.kill()
            paths = "/healthz", "/api/people", "/api/events", "/api/status", "/metrics"
            answers = [served.api.get(path) for path in paths]
            assert [answer.status_code for answer in answers] == [503, 503, 503, 200, 200]
            assert "cannot reach" in answers[1].json()["detail"]
            assert served.metrics()["facecase_redis_up"] == 0
            assert not any("c4nary" in answer.text for answer in answers)
            server.start()
            eventually(lambda: served.anyone.get("/healthz").status_code == 200)
    finally:
        server.kill()


def test_counters_go_on_when_capture_starts_again():
    metrics, last = PipelineMetrics(), None
    start = View("door", True, None, 0, (1, 1), [], (0, 0, 1, 1), FrameCounts(), {}, None, {})
    for read, reason in ((10, None), (25, None), (25, "lost"), (25, "refused"), (4, None), (4, "lost")):
        view = replace(start, counts=FrameCounts(read), up=not reason, reason=reason)
        metrics.observe(view, last)
        last = view
    assert metrics.registry.get_sample_value("facecase_frames_read_total", {"camera": "door"}) == 29
    assert metrics.registry.get_sample_value("facecase_camera_outages_total", {"camera": "door"}) == 2
