"""The speed of `lbp`'s descriptor against scikit-image, and of its search against faiss, on one core."""

from pathlib import Path

import faiss
import numpy as np
from skimage.feature import local_binary_pattern

from benchmarks.timing import parser, print_table, seconds_each
from facecase import methods
from facecase.methods.lbp import descriptors
from facecase.methods.lbp.layout import LAYOUTS
from facecase.methods.lbp.patterns import LABELS
from facecase.settings import Settings
from facecase.settings.lbp import Lbp
from facecase.vision.face import Face
from facecase.vision.finding import find_faces
from facecase.vision.hog import Hog
from facecase.vision.photos import read_photo

CASES = 20_000
_QUARTERS = np.arange(144).reshape(6, 6, 2, 2).swapaxes(1, 2).reshape(12, 12).repeat(8, 0).repeat(8, 1)


def multi_by_skimage(picture: np.ndarray) -> np.ndarray:
    """The same descriptor, with all its histograms from one `bincount`."""
    codes = local_binary_pattern(picture, 8, 2, "nri_uniform")[2:-2, 2:-2].astype(np.intp)
    quarters = np.bincount((_QUARTERS * LABELS + codes).ravel(), minlength=144 * LABELS).reshape(36, 4, LABELS)
    return np.concatenate([quarters, quarters.sum(1, keepdims=True)], 1).reshape(36, -1)


def describing(faces: list[Face]) -> list[object]:
    pictures = [descriptors.picture(*descriptors.posed(face)) for face in faces]
    ours, theirs = seconds_each(
        lambda: [descriptors.multi(each) for each in pictures], lambda: [multi_by_skimage(each) for each in pictures]
    )
    return ["multi-scale descriptor", 1e3 * ours / len(faces), "scikit-image", 1e3 * theirs / len(faces), theirs / ours]


def searching(faces: list[Face], options: Lbp) -> list[object]:
    """A whole search, from the probe's bytes to its hits. The probe is bare, so that no unit is skipped."""
    method, layout = methods.load(Settings(method="lbp", lbp=options)), LAYOUTS[options.descriptor]
    describer, index = method.describer(), method.index()
    described = [describer.describe(face) for face in faces]
    vectors = np.array([layout.units(layout.row(each)).ravel() for each in described], np.float32)
    flat = faiss.IndexFlatL2(vectors.shape[1])
    flat.add(np.resize(vectors[1:], (CASES, vectors.shape[1])))
    for case in range(CASES):
        index.add(str(case), str(case), described[1 + case % (len(faces) - 1)])
    ours, theirs = seconds_each(lambda: index.search(described[0]), lambda: flat.search(vectors[:1], 5))
    job = f"search {CASES:,} cases: {options.descriptor}, {options.inhibition} inhibition"
    return [job, 1e3 * ours, "faiss flat", 1e3 * theirs, theirs / ours]


def main() -> None:
    data: Path = parser(__doc__).parse_args().data
    faiss.omp_set_num_threads(1)
    detector, files = Hog(), sorted((data / "orl").glob("s*/1.pgm"))
    faces = [found.face for file in files for found in find_faces(read_photo(file), detector)]
    searches = Lbp(), Lbp("multi", "paper"), Lbp("projected", "paper"), Lbp("single", "paper")
    print_table(
        ["job", "ms", "peer", "peer's ms", "times as fast"],
        [describing(faces), *(searching(faces, options) for options in searches)],
    )


if __name__ == "__main__":
    main()
