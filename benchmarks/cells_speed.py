"""The `cells` method's speed and memory: one face described beside OpenCV's SFace, and a search beside faiss."""

import gc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import faiss
import numpy as np
import psutil

from benchmarks.cells_accuracy import LENGTH, whole
from benchmarks.stock import Stock
from benchmarks.timing import parser, print_table, seconds_each
from facecase import methods
from facecase.events import new_id
from facecase.methods import Describer, Description, Method
from facecase.methods.cells.description import layout, unpack
from facecase.settings.loading import load_settings
from facecase.vision.detector import load_detector
from facecase.vision.face import Face
from facecase.vision.finding import find_faces
from facecase.vision.photos import photo_files, read_photo


def each(job, values) -> None:
    for value in values:
        job(value)


def describing(describer: Describer, faces: dict[str, list[Face]]) -> None:
    stock, rows = Stock(), []

    def embed(face: Face) -> None:
        stock.embed(face.image, np.array([0, 0, 0, 0, *face.landmarks.ravel(), 1], np.float32))

    for kind, some in faces.items():
        ours, theirs = seconds_each(partial(each, describer.describe, some[:10]), partial(each, embed, some[:10]))
        rows.append([kind, ours * 100, theirs * 100, theirs / ours])
    print_table(["one face described", "cells, ms", "OpenCV SFace, ms", "times as fast"], rows)


def other_people(described: list[Description], count: int) -> Iterator[Description]:
    """Real descriptions with the signs of their numbers changed at random, which makes each someone else's."""
    rng = np.random.default_rng(count)
    for number in range(count):
        record, signs = (
            unpack(described[number % len(described)], LENGTH).copy(),
            rng.integers(2, size=LENGTH) * 2 - 1,
        )
        record["cells"] *= signs.astype(np.int8)
        record["total"] *= signs.astype(np.int16)
        yield Description(record.tobytes())


def searching(method: Method, probes: list[Description]) -> None:
    faiss.omp_set_num_threads(1)
    index, flat, vectors, rows = method.index(), faiss.IndexFlatIP(LENGTH), [whole(x) for x in probes], []
    for size in (1_000, 10_000, 100_000):
        for description in other_people(probes, size - flat.ntotal):
            index.add(new_id(), new_id(), description)
            flat.add(whole(description))
        jobs = partial(each, index.search, probes), partial(each, partial(flat.search, k=5), vectors)
        ours, theirs = (1000 * taken / len(probes) for taken in seconds_each(*jobs))
        rows.append([f"{size:,}", ours, theirs, theirs / ours])
    print_table(["cases searched, half the probes masked", "cells, ms", "faiss flat, ms", "times as fast"], rows)


def memory(method: Method, probes: list[Description], count: int = 50_000) -> None:
    index = method.index()
    gc.collect()
    before = psutil.Process().memory_info().rss
    for description in other_people(probes, count):
        index.add(new_id(), new_id(), description)
    grown = (psutil.Process().memory_info().rss - before) / count
    print_table(["a further case", "KB"], [["its record", layout(LENGTH).itemsize / 1000], ["in all", grown / 1000]])


def main() -> None:
    data: Path = parser(__doc__).parse_args().data
    settings = load_settings(method="cells")
    method, detector = methods.load(settings), load_detector(settings)
    describer = method.describer()
    files = {kind: list(photo_files(data / "faces" / "probes" / kind))[:50] for kind in ("bare", "mask")}
    faces = {kind: [find_faces(read_photo(x), detector)[0].face for x in some] for kind, some in files.items()}
    probes = [describer.describe(face) for some in faces.values() for face in some]
    memory(method, probes)
    describing(describer, faces)
    searching(method, probes)


if __name__ == "__main__":
    main()
