"""A noisy 1080p camera with a visitor a minute, with and without its substream: frames decoded, CPU, and visits."""

import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import av
import cv2

from benchmarks.footage import FOUR_MBIT, noisy, work_option
from benchmarks.site import Site
from benchmarks.timing import parser, print_table
from facecase import Client
from facecase.settings.added import save_cameras
from facecase.settings.pipeline import Camera
from facecase.synthetic import filming
from facecase.synthetic.portraits import portrait
from facecase_services.demo import KNOWN
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, Session
from tests.support.cameras import RtspCamera

RATE, GROUP = 25, 50
"""Frames a second, and frames from one key frame to the next."""
_SUBSTREAM = {"b": "512k", "maxrate": "512k", "bufsize": "512k", "sc_threshold": "0"}


def clip(work: Path, height: int, options: dict[str, str]) -> Path:
    """Two groups of an empty room, then three in which someone stays for five seconds."""
    if not (path := work / f"visitor-{height}.mkv").exists():
        visitor = filming.Appearance(cv2.resize(portrait(KNOWN), None, fx=0.8, fy=0.8), 4.7, 9.7, (1100, 500))
        frames = noisy(filming.frames(filming.backdrop(1920, 1080), [visitor], 10, RATE))
        shrunk = (cv2.resize(each, (height * 16 // 9, height), interpolation=cv2.INTER_AREA) for each in frames)
        write_clip(work / "draft.mkv", shrunk, RATE, **options).replace(path)
    return path


def minute(path: Path) -> Recording:
    """The visit comes after 20 s, and the second group of the empty room fills the rest."""
    packets = [each for _, each in Recording.of(path).frames]
    empty, visit = packets[GROUP : 2 * GROUP], packets[2 * GROUP :]
    return Recording("h264", [(number / RATE, each) for number, each in enumerate(10 * empty + visit + 17 * empty)], 60)


def in_step_with(main: RtspCamera) -> type[Session]:
    class InStep(Session):
        def packets(self):
            late = time.time() - main.began
            return ((when - late, packets) for when, packets in super().packets() if when >= late)

    return InStep


def decoding_cost(path: Path) -> float:
    """Cores, for a plain loop."""
    with av.open(path) as file:
        file.streams.video[0].codec_context.thread_count = 1
        began = time.thread_time()
        frames = sum(1 for _ in file.decode(video=0))
        return (time.thread_time() - began) * RATE / frames


def frame_counts(site: Site) -> list[float]:
    with urllib.request.urlopen(f"http://{site.http}/metrics") as answer:
        values = dict(line.rsplit(" ", 1) for line in answer.read().decode().splitlines() if line[0] != "#")
    return [float(values[f'facecase_frames_{name}_total{{camera="door"}}']) for name in ("read", "decoded")]


def watch(site: Site, main: Recording, small: Recording | None, minutes: int) -> tuple[float, float, int]:
    """The share of the main stream's frames that are decoded, the cores in use, and the visits that were named."""
    with ExitStack() as stack:
        camera = stack.enter_context(RtspCamera(main, 999))
        substream = small and stack.enter_context(RtspCamera(small, 999, session=in_step_with(camera))).url
        save_cameras(site.settings, {"door": Camera(camera.url, substream=substream)})
        time.sleep(15)
        began, before = time.time(), frame_counts(site)
        cores = site.cpu_rate(60 * minutes)
        read, decoded = (now - then for now, then in zip(frame_counts(site), before, strict=True))
        save_cameras(site.settings, {})
        time.sleep(1.5)
    return decoded / read, cores, len(site.seen("left", began, person=KNOWN))


def main() -> None:
    options = work_option(parser(__doc__))
    options.add_argument("--minutes", type=int, default=3)
    options.add_argument("--height", type=int, default=1080, help="the main stream's; the substream has a third of it")
    given = options.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    large, small = clip(given.work, given.height, FOUR_MBIT), clip(given.work, given.height // 3, _SUBSTREAM)
    decoding, rows = decoding_cost(large), []
    with Client(data := given.work / "substream-data") as client:
        client.enroll(KNOWN, portrait(KNOWN))
    with Site(data) as site:
        idle = site.ready().cpu_rate(5)
        for name, substream in (("yes", minute(small)), ("no", None)):
            share, cores, named = watch(site, minute(large), substream, given.minutes)
            rows.append((name, share, (cores - idle) / decoding, f"{named} of {given.minutes}"))
    print_table(["substream", "main frames decoded", "the camera's CPU / decoding its main stream", "named"], rows)


if __name__ == "__main__":
    main()
