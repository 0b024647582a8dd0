"""`facecase scan` of a folder, beside `facecase run` on the same files and a plain decode of them on one core."""

import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from benchmarks.site import gallery_folder
from benchmarks.timing import parser, print_table


def timed(*arguments: object) -> tuple[float, float]:
    """A command's seconds by the clock, and the cores that it kept busy."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-m", "facecase_services", *map(str, arguments)], check=True, capture_output=True)
    after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - began
    return seconds, (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / seconds


def measure(clip: Path, copies: int, data: Path) -> list[object]:
    with TemporaryDirectory() as folder:
        files = [shutil.copy(clip, Path(folder, f"{number}.mp4")) for number in range(copies)]
        began = time.perf_counter()
        with av.open(clip) as video:
            video.streams.video[0].codec_context.thread_count = 1
            length = max(frame.time for frame in video.decode(video=0))
        decoding = copies * (time.perf_counter() - began)
        scan, cores = timed("scan", folder, "--data", data)
        run, _ = timed("run", *files, "--http", "off", "--data", data)
    return [copies, copies * length / 60, decoding, scan, cores, run / scan]


if __name__ == "__main__":
    given = parser(__doc__).parse_args()
    with gallery_folder(given.data) as gallery:
        rows = [measure(given.data / "video/room.mp4", copies, gallery) for copies in (2, 20)]
    print_table(["files", "minutes of video", "decoding, s", "scan, s", "cores busy", "run ÷ scan"], rows)
