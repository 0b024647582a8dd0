"""How quickly `run` recovers from a killed or hung process, and how it bears overload and a long run."""

import signal
import time
from contextlib import ExitStack

import numpy as np
import zmq

from benchmarks.footage import Footage, work_option
from benchmarks.site import Site, gallery_folder
from benchmarks.timing import parser, print_table
from facecase.pipeline import framing
from facecase.pipeline.views import View, view_topic
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.cameras import RtspCamera


def recovery(site: Site, footage: Footage) -> None:
    """From the signal to the next identity event whose frame came after it, in a scene with an arrival every 0.7 s."""
    rows = []
    with RtspServer(Recording.of(footage.clip("busy")), 999) as camera, site.watching(door=camera.url):
        for name in ("capture", "detect", "extract", "match"):
            rows.append([name])
            for how in (signal.SIGKILL, signal.SIGSTOP):
                time.sleep(3)
                site.child(name).send_signal(how)
                struck = time.time()
                rows[-1].append(site.wait_for("identity", struck + 0.3)["received"] - struck)
    print_table(["process", "s after SIGKILL", "s after SIGSTOP"], rows)


def overload(site: Site, footage: Footage, cameras: int = 12, seconds: float = 40) -> None:
    """Many cameras with thirty faces each, watched through the views that feed the page."""
    delays, tallies, memory = [], {}, []
    with ExitStack() as stack:
        camera = stack.enter_context(RtspServer(Recording.of(footage.clip("thirty faces")), 999))
        views = stack.enter_context(stack.enter_context(zmq.Context()).socket(zmq.SUB))
        views.connect(f"ipc://{_views_socket(site)}")
        stack.enter_context(site.watching(**{f"cam{n}": camera.url for n in range(cameras)}))
        time.sleep(10)
        views.subscribe(view_topic())
        for _ in range(2):
            until = time.monotonic() + seconds / 2
            while time.monotonic() < until and views.poll(5000):
                view = framing.unpack(views.recv_multipart()[1], View)
                tallies.setdefault(view.camera, []).append(view.counts)
                delays += [view.delay] if view.delay else []
            memory.append(_without_redis(site.memory()))
    rates = [(each[-1].analysed - each[0].analysed) / seconds for each in tallies.values()]
    dropped = sum(each[-1].dropped - each[0].dropped for each in tallies.values())
    print_table(
        [
            "cameras",
            "samples/s, least",
            "most",
            "dropped",
            "delay s, median",
            "most",
            "PSS MB without Redis, half way",
            "at the end",
        ],
        [(len(rates), min(rates), max(rates), dropped, np.median(delays), max(delays), *memory)],
    )


def _without_redis(memory: dict[str, float]) -> int:
    """Redis grows with the events and crops that it keeps, up to the limits of [retention]."""
    return round(sum(megabytes for name, megabytes in memory.items() if "Redis" not in name))


def _views_socket(site: Site) -> str:
    return next(each.laddr for each in site.child("match").net_connections("unix") if each.laddr.endswith("views.sock"))


def soak(site: Site, footage: Footage, minutes: float = 60, speed: float = 12) -> None:
    """Eight small cameras, each played for `minutes` at `speed` times its pace."""
    rows, began = [], time.time()
    with (
        RtspCamera(Recording.of(footage.clip("small")), 9999, speed=speed) as camera,
        site.watching(**{f"cam{n}": camera.url for n in range(8)}),
    ):
        for step in range(1, 7):
            time.sleep(minutes * 10 / speed)
            ours = _without_redis(memory := site.memory())
            files = sum(each.num_fds() for each in site.processes().values())
            rows.append((minutes * step / 6, len(site.seen("left", began)), ours, sum(memory.values()) - ours, files))
    print_table(["minutes of video", "tracks", "PSS MB, without Redis", "Redis", "open files"], rows)
    print("restarts:", site.log.count("Restarting"))


def main() -> None:
    trials = {each.__name__: each for each in (recovery, overload, soak)}
    options = work_option(parser(__doc__))
    options.add_argument("--trials", nargs="+", choices=trials, default=list(trials))
    given = options.parse_args()
    with gallery_folder(given.data) as folder:
        for name in given.trials:
            with Site(folder) as site:
                trials[name](site.ready(), Footage(given.data, given.work))


if __name__ == "__main__":
    main()
