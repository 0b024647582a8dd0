"""The accuracy of `lbp` and its options on ORL, with covers drawn before detection."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.orl import EVERYONE, HALVES, Key, few, galleries, orl_photos
from benchmarks.timing import parser, print_table
from facecase import methods
from facecase.cases.decision import decide
from facecase.evaluation.metrics import named_at
from facecase.methods import Description, scores
from facecase.methods.lbp.distances import local_distances
from facecase.methods.lbp.layout import LAYOUTS
from facecase.settings import Settings
from facecase.settings.lbp import Lbp
from facecase.settings.loading import load_settings
from facecase.synthetic.covers import cover
from facecase.vision.detector import Detector, load_detector
from facecase.vision.face import Face, cut
from facecase.vision.finding import find_faces
from facecase.vision.photos import Photo

KINDS = ("bare", "mask", "sunglasses", "object")


def orl_faces(data: Path, detector: Detector, kinds: tuple[str, ...] = KINDS) -> dict[str, dict[Key, Face]]:
    """The faces found, by kind. "KIND, placed" holds the same covered photos with the bare photo's landmarks."""
    faces: dict[str, dict[Key, Face]] = {name: {} for kind in kinds for name in (kind, f"{kind}, placed")}
    for key, photo in orl_photos(data):
        for bare in find_faces(photo, detector)[:1]:
            faces["bare"][key] = bare.face
            for kind in kinds[1:]:
                image, _ = cover(photo.pixels(), bare.detection.landmarks, kind, np.random.default_rng(key))
                for found in find_faces(Photo(image), detector)[:1]:
                    faces[kind][key], faces[f"{kind}, placed"][key] = found.face, cut(image, bare.detection)
    return faces


@dataclass(frozen=True)
class Answers:
    """For each probe: whether its person is enrolled, is the best hit, that hit's score, and whether it is named."""

    enrolled: np.ndarray
    first: np.ndarray
    score: np.ndarray
    named: np.ndarray

    @classmethod
    def of(cls, answers: Iterator[tuple[bool, bool, float, bool]]) -> "Answers":
        return cls(*map(np.array, zip(*answers, strict=True)))

    @property
    def rank1(self) -> float:
        return 100 * self.first[self.enrolled].mean()

    @property
    def named_at_1_percent(self) -> float:
        right = np.where(self.first, self.score, -np.inf)
        return 100 * named_at(right[self.enrolled], self.score[~self.enrolled], 0.01)

    @property
    def named_right(self) -> float:
        return 100 * (self.named & self.first)[self.enrolled].mean()

    @property
    def strangers_named(self) -> float:
        return 100 * self.named[~self.enrolled].mean()


def ask(options: Lbp, faces: dict[str, dict[Key, Face]], kind: str, enrolments: list[list[Key]]) -> Answers:
    """Puts every photo of a kind to each gallery that does not hold it."""
    settings = Settings(method="lbp", lbp=options)
    method = methods.load(settings)
    cases, probes = _described(options, faces["bare"]), _described(options, faces[kind])

    def answers(gallery: list[Key]) -> Iterator[tuple[bool, bool, float, bool]]:
        index, names = method.index(), {str(person): str(person) for person, _ in gallery}
        for key in gallery:
            index.add(str(key), str(key[0]), cases[key])
        index.refit()
        needed = scores.needed_strength(settings, method, len(names))
        for key in probes.keys() - gallery:
            found = index.search(probes[key], 2)
            known = decide(found, names, needed, "lbp").status == "known"
            yield str(key[0]) in names, found.hits[0].owner == str(key[0]), found.hits[0].strength, known

    return Answers.of(answer for gallery in enrolments for answer in answers(gallery))


def ask_plainly(options: Lbp, faces: dict[str, dict[Key, Face]], kind: str, enrolments: list[list[Key]]) -> Answers:
    """The nearest case, with a threshold on its distance per unit. Without inhibition this is the paper's baseline."""
    layout = LAYOUTS[options.descriptor]
    cases, probes = _described(options, faces["bare"]), _described(options, faces[kind])

    def answers(gallery: list[Key]) -> Iterator[tuple[bool, bool, float, bool]]:
        rows, people = np.array([layout.row(cases[key]) for key in gallery]), [person for person, _ in gallery]
        for key in probes.keys() - gallery:
            row = layout.row(probes[key])
            counted = layout.visible(row) | (options.inhibition == "none")
            distances = local_distances(rows, layout.units(row))[:, counted].mean(1)
            yield key[0] in people, people[distances.argmin()] == key[0], -distances.min(), False

    return Answers.of(answer for gallery in enrolments for answer in answers(gallery))


def _described(options: Lbp, faces: dict[Key, Face]) -> dict[Key, Description]:
    describer = methods.load(Settings(method="lbp", lbp=options)).describer()
    return {key: describer.describe(face) for key, face in faces.items()}


def compare_options(faces: dict[str, dict[Key, Face]]) -> None:
    contenders = {f"multi, {each}, by distance": (ask_plainly, Lbp("multi", each)) for each in ("none", "fitted")}
    contenders |= {
        f"{options.descriptor}, {options.inhibition}": (ask, options)
        for options in (
            *(Lbp("multi", inhibition) for inhibition in ("none", "paper", "fitted")),
            *(Lbp(descriptor, "paper") for descriptor in ("single", "projected")),
            Lbp(inhibition="none"),
            Lbp(),
        )
    }
    rows = []
    for name, (asker, options) in contenders.items():
        answers = [asker(options, faces, kind, galleries(HALVES, 1)) for kind in KINDS]
        cells = (f"{each.rank1:.0f} / {each.named_at_1_percent:.0f}" for each in answers)
        rows.append([name, *cells, max(each.strangers_named for each in answers) if asker is ask else None])
    print_table(["rank-1 / named at 1% strangers", *KINDS, "most strangers named by default"], rows)


def compare_alignments(faces: dict[str, dict[Key, Face]]) -> None:
    everyone, kinds = galleries(EVERYONE, 1), ("sunglasses, placed", "sunglasses")
    rows = [
        [f"{each.descriptor}, refine = {each.refine}", *(ask(each, faces, kind, everyone).rank1 for kind in kinds)]
        for each in (Lbp(refine=False), Lbp(), Lbp("multi", "paper", refine=False), Lbp("multi", "paper"))
    ]
    print_table(["rank-1 under sunglasses", "bare photo's landmarks", "detected"], rows)


def compare_case_bases(faces: dict[str, dict[Key, Face]]) -> None:
    rows = []
    for groups, photos in ((few(1), 1), (few(2), 1), (HALVES, 1), (HALVES, 5)):
        answers = (ask(Lbp(), faces, kind, galleries(groups, photos)) for kind in KINDS)
        cells = (f"{each.named_right:.0f} / {each.strangers_named:.2f}" for each in answers)
        rows.append([f"{len(groups[0])} × {photos}", *cells])
    print_table(["people × photos: named right / strangers named", *KINDS], rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--detector", choices=["dlib", "yunet"], default="dlib")
    arguments = options.parse_args()
    faces = orl_faces(arguments.data, load_detector(load_settings(detector=arguments.detector)))
    print_table(["of 400 photos", *KINDS], [["faces found", *(len(faces[kind]) for kind in KINDS)]])
    compare_options(faces)
    compare_alignments(faces)
    compare_case_bases(faces)


if __name__ == "__main__":
    main()
