"""The accuracy of `cells` beside stock OpenCV YuNet + SFace: 500 people enrolled from one bare photo each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from benchmarks.stock import Stock
from benchmarks.timing import parser, print_table
from facecase.cases.decision import decide
from facecase.evaluation.metrics import Figure, Trial, false_acceptance, figures, right_scores
from facecase.methods import Description, Index, scores
from facecase.methods.cells.description import unpack
from facecase.methods.examiner import Examiner, Probe
from facecase.settings.loading import load_settings
from facecase.vision.face import Face
from facecase.vision.finding import choose
from facecase.vision.labels import labelled_photos
from facecase.vision.photos import read_photo

LENGTH = 128
RATE = 0.01
PROBES = ("bare", "mask", "sunglasses", "drawn-sunglasses", "drawn-object")
GROUPS = {kind: [kind] for kind in PROBES} | {"real covers": PROBES[1:3], "drawn covers": PROBES[3:]}
_SUMMARY = ("bare", "real covers", "drawn covers")
STOCK_THRESHOLD = 0.363
"""The cosine that OpenCV's own sample takes for the same person."""


@dataclass(frozen=True)
class Shot:
    """A photo's central face, if one was found. `photo` tells one person's photos apart, where that matters."""

    person: str
    face: Face | None
    probe: Probe | None
    photo: int = 0


class Site:
    """facecase with its default settings."""

    def __init__(self) -> None:
        self.settings = load_settings(method="cells")
        self.examiner = Examiner(self.settings)

    def shots(self, folder: Path) -> list[Shot]:
        photos = tqdm(list(labelled_photos(folder)), folder.name, leave=False, disable=None)
        return [self.photo(person, file) for person, file in photos]

    def photo(self, person: str, file: Path) -> Shot:
        faces = self.examiner.faces(photo := read_photo(file))
        return self.shot(person, choose(faces, photo, "central").face if faces else None)

    def shot(self, person: str, face: Face | None) -> Shot:
        return Shot(person, face, face and self.examiner.describe(face))

    def trials(self, gallery: Sequence[Shot], *asked: Sequence[Shot]) -> list[list[Trial]]:
        """Enrols the gallery afresh, and answers each group of shots."""
        index, names = self.examiner.method.index(), {}
        for number, shot in enumerate(gallery):
            if shot.probe:
                index.add(str(number), shot.person, shot.probe.description)
                names[shot.person] = shot.person
        return [[self._trial(index, names, shot) for shot in shots] for shots in asked]

    def _trial(self, index: Index, names: dict[str, str], shot: Shot) -> Trial:
        if not shot.probe:
            return Trial(shot.person)
        method, retrieval = self.examiner.method, shot.probe.retrieve(index.search)
        needed = scores.needed_strength(self.settings, method, len(names))
        clear, named = (decide(retrieval, names, at, method.name).status == "known" for at in (0, needed))
        return Trial.of(shot.person, {hit.owner: hit.strength for hit in retrieval.hits}, clear, named)


def stock_peer(gallery: Path) -> Callable[[Path], list[Trial]]:
    """Enrols the gallery, and gives a function that answers a folder."""
    stock = Stock()

    def vectors(folder: Path) -> list[tuple[str, np.ndarray | None]]:
        found = []
        for person, file in tqdm(list(labelled_photos(folder)), f"stock, {folder.name}", leave=False, disable=None):
            rows = stock.detect(image := cv2.imread(str(file)))
            off_centre = np.linalg.norm(rows[:, :2] + rows[:, 2:4] / 2 - np.array(image.shape[1::-1]) / 2, axis=1)
            found.append((person, stock.embed(image, rows[off_centre.argmin()]) if len(rows) else None))
        return found

    people, cases = zip(*(each for each in vectors(gallery) if each[1] is not None), strict=True)
    matrix = np.stack(cases)

    def trial(person: str, vector: np.ndarray | None) -> Trial:
        if vector is None:
            return Trial(person)
        cosines = matrix @ vector
        best = {people[at]: float(cosines[at]) for at in np.argsort(-cosines)[:5]}
        return Trial.of(person, best, clear=True, named=bool(cosines.max() >= STOCK_THRESHOLD))

    return lambda folder: [trial(*each) for each in vectors(folder)]


def whole(description: Description) -> np.ndarray:
    """The whole face as a (1, 128) vector of unit length."""
    total = unpack(description, LENGTH)["total"].astype(np.float32)
    return total / np.linalg.norm(total)


def percent(figure: Figure, digits: int = 1) -> str:
    return "{:.{n}f} ({:.{n}f}–{:.{n}f})".format(*(100 * x for x in (figure.value, figure.low, figure.high)), n=digits)


def main() -> None:
    faces: Path = parser(__doc__).parse_args().data / "faces"
    folders = {kind: faces / "probes" / kind for kind in PROBES}
    folders |= {f"strangers/{kind}": faces / "strangers" / kind for kind in ("bare", "mask")}
    site, stock = Site(), stock_peer(faces / "gallery")
    shots = {kind: site.shots(folder) for kind, folder in folders.items()}
    ours = dict(zip(shots, site.trials(site.shots(faces / "gallery"), *shots.values()), strict=True))
    theirs = {kind: stock(folder) for kind, folder in folders.items()}

    rows = []
    for group, kinds in GROUPS.items():
        peer, cells = (
            figures([x for kind in kinds for x in each[kind]], each["strangers/bare"] + each["strangers/mask"], RATE)
            for each in (theirs, ours)
        )
        named = peer["named_at_rate"], cells["named_at_rate"]
        misses = round((1 - named[1].value) / (1 - named[0].value), 2)
        by_default = (100 * (1 - each["frr"].value) for each in (peer, cells))
        rows.append([group, sum(len(ours[kind]) for kind in kinds), *map(percent, named), misses, *by_default])
    headers = ["named right, %", "photos", "stock at 1%", "cells at 1%", "misses, ratio"]
    print_table([*headers, "stock by default", "cells by default"], rows)
    strangers = (false_acceptance(each["strangers/bare"] + each["strangers/mask"]) for each in (theirs, ours))
    print_table(["strangers named by default, %: stock", "cells"], [[percent(each, 2) for each in strangers]])

    rows = []
    for people in (500, 10_000, 100_000):
        needed = scores.needed_strength(site.settings, site.examiner.method, people)
        right = [right_scores([x for kind in GROUPS[group] for x in ours[kind]]) for group in _SUMMARY]
        rows.append([f"{people:,}", needed, *(100 * np.mean(each >= needed) for each in right)])
    print_table(["named right, %, at the threshold for so many people", "strength", *_SUMMARY], rows)

    empty, rows = site.examiner.method.index(), []
    for kind, some in shots.items():
        hidden = [empty.search(shot.probe.description).occlusion.hidden for shot in some if shot.probe]
        shares = [100 * np.mean([part in each for each in hidden]) for part in ("eyes", "mouth")]
        wrong = [each._replace(named=each.named and each.rank != 1) for each in ours[kind]]
        rows.append([kind, *shares, percent(false_acceptance(wrong), 2)])
    print_table(["by default, %", "eyes hidden", "mouth hidden", "wrong names"], rows)


if __name__ == "__main__":
    main()
