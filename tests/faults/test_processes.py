import random
import re
import signal
import stat
import sys
import threading
import time
from pathlib import Path

import pytest
import zmq

from facecase import FacecaseError
from facecase.settings import Settings
from facecase_services.child import Orders
from facecase_services.demo import KNOWN
from facecase_services.demo.rtsp import RtspServer
from facecase_services.supervisor import Supervisor, child
from tests.support.running import Running, alive
from tests.support.waiting import eventually, free_port


@pytest.fixture
def camera(recording):
    with RtspServer(recording(), 999) as server:
        yield server


def test_events_resume_after_any_child_is_killed_or_one_hangs(enrolled, camera):
    with Running(enrolled, camera.url, http=f"127.0.0.1:{free_port()}") as run:
        faults = [(name, signal.SIGKILL) for name in ("capture", "detect", "extract", "match", "web")]
        for name, how in [*faults, ("capture", signal.SIGTERM), ("detect", signal.SIGSTOP)]:
            run.wait_for("identity", time.time(), person=KNOWN)
            victim = run.child(name)
            victim.send_signal(how)
            run.until(lambda victim=victim: not alive([victim]))
        run.wait_for("identity", time.time(), person=KNOWN)
        run.child("web")
        assert run.log.count("Restarting it") == 7 and "detect hangs" in run.log


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_behind(enrolled, camera, how):
    with Running(enrolled, camera.url, http=f"127.0.0.1:{free_port()}") as run:
        run.wait_for("identity")
        family = run.family()
        assert len(family) >= 6
        assert run.stop(how) == (-how if how == signal.SIGKILL else 0)
        eventually(lambda: not alive(family) and not Path(enrolled, "redis.sock").exists())
    assert len(run.seen("left")) == len({event["track"] for event in run.seen("identity")})


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_a_second_run_on_the_same_endpoint_is_refused(enrolled, camera, transport, tmp_path_factory):
    path = tmp_path_factory.mktemp("ipc") / "events"
    with Running(enrolled, camera.url, events=f"ipc://{path}" if transport == "ipc" else None) as first:
        first.ready()
        with Running(enrolled, camera.url, events=first.endpoint) as second:
            assert second.finish() == 3
        assert second.log.count("\n") == 1 and "other facecase run" in second.log
        with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
            subscriber.connect(first.endpoint)
            subscriber.subscribe("identity/")
            assert subscriber.poll(60_000)
        assert transport == "tcp" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_services_run_alone_in_any_order_and_skip_bad_messages(enrolled, camera):
    chance = random.Random(0)
    with (
        Running(enrolled, "capture", camera.url, command="service"),
        Running(enrolled, "match", command="service") as match,
        Running(enrolled, "extract", command="service") as extract,
        Running(enrolled, "detect", command="service") as detect,
        zmq.Context() as context,
    ):
        for name, service in (("detect", detect), ("extract", extract), ("match", match)):
            service.ready()
            with context.socket(zmq.DEALER) as rogue:
                rogue.connect(f"ipc://{enrolled}/links/{name}.sock")
                for _ in range(64):
                    rogue.send_multipart([b"\1" + chance.randbytes(20) for _ in range(chance.randint(1, 3))])
                service.until(lambda service=service: "bad message number 64" in service.log)
        match.wait_for("identity", time.time(), person=KNOWN)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_service_that_runs_alone_stops_in_order(settings, how):
    with Running(settings.data, "notify", command="service", prefix=["env", "--default-signal"]) as service:
        assert service.ready().stop(how) == 0


def test_only_capture_needs_a_cameras_password_file_and_match_makes_the_folder_to_draw_in(settings, cli, tmp_path):
    config = tmp_path / "site.toml"
    camera = f'url = "rtsp://admin@127.0.0.1:{free_port()}/"\npassword_file = "elsewhere"'
    config.write_text(f'draw = "films"\n[cameras.door]\n{camera}')
    assert "password_file" in cli("service", "capture", "--config", config, code=2).stderr
    with Running(settings.data, "match", "--config", config, command="service") as match:
        match.ready()
    assert (tmp_path / "films").is_dir()


def test_a_default_run_connects_only_to_its_camera_and_keeps_its_data_private(enrolled, camera, program, tmp_path):
    trace = tmp_path / "trace"
    strace = [program("strace"), "--seccomp-bpf", "-f", "-s0", "-o", trace, "-etrace=connect,sendto,sendmsg,sendmmsg"]
    env = {"HF_HUB_OFFLINE": "", "ORT_DISABLE_TELEMETRY": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    with Running(enrolled, camera.url, prefix=strace, env=env, http=f"127.0.0.1:{free_port()}") as run:
        run.wait_for("left", person=KNOWN, seconds=240)
        run.family()[1].terminate()
        assert run.finish() == 0
    reached = re.findall(r"AF_INET6?, sin6?_port=htons\((\d+)\).*?\"([^\"]+)\"", trace.read_text())
    own = {(str(camera.server_address[1]), "127.0.0.1"), (run.endpoint.rpartition(":")[2], "127.0.0.1")}
    assert reached and set(reached) <= own
    assert not any(path.stat().st_mode & 0o077 for path in [Path(enrolled), *Path(enrolled).rglob("*")])


def test_a_child_that_crashes_at_every_start_stops_the_run(tmp_path):
    crashing = child.Child("crashing", [sys.executable, "-c", "raise SystemExit(9)"])
    supervisor = Supervisor([crashing], threading.Event())
    with pytest.raises(FacecaseError, match="crashing keeps crashing") as failure:
        supervisor.run(Orders(Settings(), str(tmp_path), as_json=False), pytest.fail)
    assert failure.value.exit_code == 3 and supervisor.stop() is None
