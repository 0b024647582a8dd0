"""Live 1080p cameras over RTSP: CPU when still, how many two cores can watch, the delay to an event, and memory."""

import itertools
import json
import time
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np

from benchmarks.footage import Footage, work_option
from benchmarks.site import Site, gallery_folder
from benchmarks.timing import parser, print_table
from facecase_services.demo.rtsp import Recording, RtspServer
from tests.support.cameras import RtspCamera


def still_camera(site: Site, clip: Path, seconds: float = 20) -> tuple[float, float, float]:
    """Milliseconds of CPU a second: reading and decoding the stream in a plain loop, ours, and ours with no camera."""
    idle = site.cpu_rate(5)
    with RtspServer(Recording.of(clip), 999) as camera:
        with av.open(camera.url, options={"rtsp_transport": "tcp"}) as stream:
            stream.streams.video[0].codec_context.thread_count = 1
            frames = stream.decode(video=0)
            next(frames)
            began, spent = time.monotonic(), time.thread_time()
            while time.monotonic() - began < seconds:
                next(frames)
            decoding = (time.thread_time() - spent) / seconds
        with site.watching(still=camera.url):
            time.sleep(3)
            return 1000 * decoding, 1000 * site.cpu_rate(seconds), 1000 * idle


def many_cameras(site: Site, clip: Path, count: int, visits: list[dict]) -> tuple[object, ...]:
    """Each camera joins the clip at another point, and plays on for as long as it lasts."""
    recording = Recording.of(clip)
    keys = round(recording.seconds / 2)
    with ExitStack() as stack:
        shifts = {f"cam{n}": 2 * (n * 3 % keys) for n in range(count)}
        servers = {
            name: stack.enter_context(RtspCamera(_turned(recording, shift), 99)) for name, shift in shifts.items()
        }
        with site.watching(**{name: server.url for name, server in servers.items()}):
            time.sleep(4)
            began, cpu = time.time(), site.cpu_rate(recording.seconds)
            time.sleep(2)
            memory = site.memory()
    to_name, to_other, missed = [], [], 0
    for name, server in servers.items():
        tracks = {}
        for event in site.seen("identity", server.began, camera=name):
            tracks.setdefault(event["track"], []).append(event)
        for lap, visit in itertools.product(range(3), visits):
            due = server.began - shifts[name] + lap * recording.seconds + visit["start"]
            if not began < due < began + recording.seconds:
                continue
            theirs = (each for each in tracks.values() if due < each[0]["received"] < due + 4.5)
            events = next((each for each in theirs if abs(each[0]["box"][0] - visit["x"]) < 400), [])
            if named := [event for event in events if event["person"]]:
                to_name.append(1000 * (named[0]["received"] - due))
            elif events:
                to_other.append(1000 * (events[0]["received"] - due))
            missed += not events
    delays = (*np.percentile(to_name, [50, 95]), *np.percentile(to_other, [50, 95]))
    return count, cpu, len(to_name), len(to_other), missed, *delays, sum(memory.values())


def _turned(recording: Recording, shift: float) -> Recording:
    frames = [((when - shift + 1e-6) % recording.seconds, packets) for when, packets in recording.frames]
    return Recording(recording.codec, sorted(frames, key=lambda frame: frame[0]), recording.seconds)


def main() -> None:
    given = work_option(parser(__doc__)).parse_args()
    footage = Footage(given.data, given.work)
    visits = [visit for visit in json.loads((given.data / "video/doorway.json").read_text()) if visit["end"] < 28]
    with gallery_folder(given.data) as folder:
        rows = []
        for _ in range(3):
            began = time.monotonic()
            with Site(folder) as site:
                site.ready()
                rows.append(time.monotonic() - began)
        print_table(["run until ready, s"], [[sorted(rows)[1]]])

        with Site(folder) as site:
            site.ready()
            rows = []
            for name in ("still", "still, noise"):
                decoding, ours, idle = still_camera(site, footage.clip(name))
                rows.append((name, decoding, ours, ours / decoding, idle))
            print_table(["camera", "decoding ms/s", "facecase ms/s", "facecase / decoding", "with no camera"], rows)

        rows = []
        for name, count in (("doorway, live", 1), ("doorway, live", 16), ("doorway, live, noise", 8)):
            with Site(folder) as site:
                rows.append((name, *many_cameras(site.ready(), footage.clip(name), count, visits)))
        delays = ["to a name, ms", "95th", "to another answer, ms", "95th"]
        print_table(["clip", "cameras", "cores", "named", "nameless", "missed", *delays, "PSS MB"], rows)


if __name__ == "__main__":
    main()
