"""`enroll` and `identify` by the clock, start-up included, beside the OpenCV loop; and how soon commands answer."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks.stock import Stock
from benchmarks.timing import parser, print_table, seconds_each
from facecase.vision.photos import photo_files

_DISTINCT_LARGE = 20


def facecase(*arguments: object) -> tuple[float, float]:
    """The command's seconds, and the most memory in MB that it was seen to hold."""
    start, sizes = time.perf_counter(), [0]
    command = [sys.executable, "-m", "facecase_services", *map(str, arguments)]
    child = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def sample() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while True:
                sizes.append(child.memory_info().rss)
                time.sleep(0.05)

    threading.Thread(target=sample, daemon=True).start()
    _, complaints = child.communicate()
    assert child.returncode == 0, complaints
    return time.perf_counter() - start, max(sizes) / 2**20


def stock_loop(stock: Stock, files: list[Path]) -> tuple[float, float]:
    """Seconds to embed each photo's largest face, and to embed and match every face. Its start-up is not counted."""
    gallery = np.random.default_rng(0).random((len(files), 128), np.float32)
    start, further = time.perf_counter(), 0.0
    for file in files:
        image = cv2.imread(str(file))
        rows = sorted(stock.detect(image), key=lambda row: -row[2])
        vectors = [stock.embed(image, row) for row in rows[:1]]
        enrolled = time.perf_counter()
        for vector in vectors + [stock.embed(image, row) for row in rows[1:]]:
            np.argmax(gallery @ vector)
        further += time.perf_counter() - enrolled
    whole = time.perf_counter() - start
    return whole - further, whole


def phone_photo(small: Path, rng: np.random.Generator) -> bytes:
    """A 12-megapixel JPEG of a few MB: the small photo enlarged, on a mottled ground, with a sensor's grain."""
    image = cv2.resize(rng.integers(0, 256, (30, 40, 3), np.uint8), (4000, 3000), interpolation=cv2.INTER_CUBIC)
    side = int(rng.integers(900, 3000))
    top, left = (3000 - side) // 2, (4000 - side) // 2
    image[top : top + side, left : left + side] = cv2.resize(cv2.imread(str(small)), (side, side))
    grain = rng.standard_normal((3000, 4000, 1), np.float32) * 4
    return cv2.imencode(".jpg", (image + grain).clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 92))[
        1
    ].tobytes()


def lay_out(folder: Path, sources: list[Path], count: int) -> list[Path]:
    folder.mkdir()
    files = [folder / f"person {number}.jpg" for number in range(count)]
    for number, file in enumerate(files):
        file.symlink_to(sources[number % len(sources)].absolute())
    return files


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--photos", type=int, default=1000)
    arguments = options.parse_args()
    small = list(photo_files(arguments.data / "faces/strangers/bare"))
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    stock, rng, rows = Stock(), np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        large = [scratch / f"{number}.jpg" for number in range(_DISTINCT_LARGE)]
        for source, file in zip(small, large, strict=False):
            file.write_bytes(phone_photo(source, rng))
        facecase("enroll", arguments.data / "faces/gallery", "--face", "central", "--data", scratch / "gallery")
        waits = seconds_each(
            lambda: facecase("--help"), lambda: facecase("identify", small[0], "--data", scratch / "gallery"), rounds=5
        )
        for size, sources in (("small", small), ("12 MP", large)):
            files, data = lay_out(scratch / size, sources, arguments.photos), scratch / f"{size} data"
            ours = [
                facecase("enroll", scratch / size, "--face", "largest", "--force", "--data", data),
                facecase("identify", scratch / size, "--json", "--data", data),
            ]
            for command, (seconds, memory), peer in zip(
                ("enroll", "identify"), ours, stock_loop(stock, files), strict=True
            ):
                rows.append([command, f"{len(files)} {size}", seconds, peer, peer / seconds, round(memory)])
    print_table(["command", "photos", "facecase s", "OpenCV s", "ratio (target 2)", "peak MB"], rows)
    print_table(["command", "s", "target s"], [["--help", waits[0], 0.2], ["identify, one photo", waits[1], 1.5]])


if __name__ == "__main__":
    main()
