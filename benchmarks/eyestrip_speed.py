"""The speed of `eyestrip`'s features against plain SciPy, and what a search and a refit cost at 5,000 cases."""

import tracemalloc
from pathlib import Path

import cv2
import numpy as np

from benchmarks import eyestrip_plain
from benchmarks.timing import parser, print_table, seconds_each
from facecase import methods
from facecase.methods.eyestrip.patches import patch_histograms
from facecase.methods.eyestrip.strip import HEIGHT, WIDTH, cut_strip
from facecase.settings import Settings
from facecase.vision.face import Face
from facecase.vision.finding import find_faces
from facecase.vision.hog import Hog
from facecase.vision.photos import photo_files, read_photo

CASES = 5_000
SETTINGS = Settings(method="eyestrip")


def describing(faces: list[Face]) -> None:
    """Colour strips. The last row adds what SciPy's side leaves out: finding the eyes, cutting and projecting."""
    describer = methods.load(SETTINGS).describer()
    strips = [cut_strip(face.image, face.landmarks[:2], (WIDTH, HEIGHT), (0, 0)) for face in faces]
    channels = [channel for strip in strips for channel in cv2.split(strip)]
    times = seconds_each(
        lambda: [eyestrip_plain.patch_histograms(channel) for channel in channels],
        lambda: [patch_histograms(channel, SETTINGS.eyestrip) for channel in channels],
        lambda: [describer.describe(face) for face in faces],
    )
    names = "a strip, plain SciPy", "a strip, facecase", "a whole face, facecase"
    rows = [[name, 1e3 * taken / len(faces), times[0] / taken] for name, taken in zip(names, times, strict=True)]
    print_table(["describing", "ms", "times as fast"], rows)


def indexing(faces: list[Face]) -> None:
    method = methods.load(SETTINGS)
    described = list(map(method.describer().describe, faces))
    index = method.index()
    tracemalloc.start()
    for case in range(CASES):
        index.add(str(case), str(case // 5), described[case % len(described)])
    index.refit()
    held, peak = np.array(tracemalloc.get_traced_memory()) / 1e6
    tracemalloc.stop()

    def change() -> None:
        index.add("0", "0", described[0])
        index.refit()

    search, refit = seconds_each(lambda: index.search(described[0]), change, rounds=7)
    print_table(
        ["cases", "search, ms", "refit, ms", "MB held", "MB at most"], [[CASES, 1e3 * search, 1e3 * refit, held, peak]]
    )


def some_faces(data: Path) -> list[Face]:
    detector, files = Hog(), list(photo_files(data / "faces" / "gallery"))[::25]
    return [found.face for file in files for found in find_faces(read_photo(file), detector)[:1]]


def main() -> None:
    faces = some_faces(parser(__doc__).parse_args().data)
    describing(faces)
    indexing(faces)


if __name__ == "__main__":
    main()
