"""One run that spreads its cameras over several workers."""

import time

import pytest

from facecase.errors import ConfigError
from facecase.host.parallel import cores
from facecase.settings import Settings
from facecase.settings.links import Links
from facecase.settings.pipeline import Camera
from facecase_services.demo import KNOWN
from facecase_services.demo.rtsp import RtspServer
from facecase_services.supervisor.pipeline import count_workers
from tests.support.running import Running


@pytest.mark.parametrize(("cores", "cameras", "workers"), [(2, 16, 1), (16, 1, 1), (16, 5, 3), (16, 64, 8), (1, 0, 1)])
def test_workers_follow_the_cores_and_the_cameras(tmp_path, cores, cameras, workers):
    settings = Settings(data=str(tmp_path), cameras={f"c{number}": Camera("0") for number in range(cameras)})
    assert count_workers(settings, cores) == workers


def test_several_workers_do_not_go_with_a_stage_elsewhere():
    with pytest.raises(ConfigError, match="workers"):
        count_workers(Settings(workers=2, links=Links(elsewhere=["extract"])), 8)


def test_a_stopped_or_killed_worker_holds_up_only_its_own_cameras(enrolled, recording, tmp_path):
    names = [f"door{number}" for number in range(min(cores(), 2) + 1)]
    (config := tmp_path / "site.toml").write_text(f"workers = {len(names)}")
    with (
        RtspServer(recording(), 999) as camera,
        Running(enrolled, "--config", config, *(f"{name}={camera.url}" for name in names)) as run,
    ):
        for name in names:
            run.wait_for("identity", camera=name, person=KNOWN)
        victim = run.child("detect-2")
        victim.suspend()
        stopped = time.time() + 2
        run.wait_for("identity", stopped, camera=names[0], person=KNOWN)
        assert not run.seen("identity", stopped, camera=names[1])
        victim.kill()
        for name in names:
            run.wait_for("identity", time.time(), camera=name, person=KNOWN)
        assert sum("match" in each.cmdline() for each in run.family()) == 1
