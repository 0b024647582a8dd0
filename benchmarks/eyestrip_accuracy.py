"""The accuracy of `eyestrip` and its ablations on ORL, with covers and light drawn before detection."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.orl import EVERYONE, HALVES, Key, few, galleries, orl_photos
from benchmarks.timing import parser, print_table
from facecase import methods
from facecase.cases.decision import decide
from facecase.methods import Description, scores
from facecase.methods.eyestrip.strip import strip_face
from facecase.settings import Settings
from facecase.settings.eyestrip import EyeStrip
from facecase.settings.loading import load_settings
from facecase.synthetic.covers import cover
from facecase.vision.detector import Detector, load_detector
from facecase.vision.face import Face
from facecase.vision.finding import choose, find_faces
from facecase.vision.photos import Photo, photo_files, read_photo
from training.looks import side_lit

LOOKS = ("bare", "mask", "side light", "strip")


def orl_looks(data: Path, detector: Detector, looks: tuple[str, ...] = LOOKS) -> dict[str, dict[Key, Face]]:
    """The faces found, by look."""
    faces: dict[str, dict[Key, Face]] = {look: {} for look in looks}
    for key, photo in orl_photos(data):
        bare = find_faces(photo, detector)[0]
        image, points, rng = photo.pixels(), bare.detection.landmarks, np.random.default_rng(key)
        for look in looks:
            if look == "bare":
                faces[look][key] = bare.face
            elif look == "strip":
                (x, y), apart = points[:2].mean(axis=0).astype(int), int(points[1, 0] - points[0, 0])
                faces[look][key] = strip_face(image[y - apart // 3 : y + apart // 4, max(0, x - apart) : x + apart])
            else:
                side = 70 * (-1) ** key[1]
                drawn = cover(image, points, look, rng)[0] if look == "mask" else side_lit(image, points, side, rng)
                if found := find_faces(Photo(drawn), detector):
                    faces[look][key] = found[0].face
    return faces


class Study:
    """One variant's answers on ORL. The gallery is bare faces, and a probe with no face found counts as wrong."""

    def __init__(self, faces: dict[str, dict[Key, Face]], options: EyeStrip) -> None:
        self._settings = Settings(method="eyestrip", eyestrip=options)
        self._method = methods.load(self._settings)
        describe = self._method.describer().describe
        self._described: Callable[[str], dict[Key, Description]] = functools.cache(
            lambda look: {key: describe(face) for key, face in faces[look].items()}
        )

    def ask(self, look: str, groups: list[range], photos: int) -> tuple[float, float, float]:
        """Rank-1, people named right and strangers named, in per cent, over the `galleries` of these groups."""
        first, right, strangers, probes = [], [], [], self._described(look)
        for gallery in galleries(groups, photos):
            index, names = self._method.index(), {str(person): str(person) for person, _ in gallery}
            for key in gallery:
                index.add(str(key), str(key[0]), self._described("bare")[key])
            index.refit()
            needed = scores.needed_strength(self._settings, self._method, len(names))
            for key in self._described("bare").keys() - gallery:
                decision = decide(index.search(probes[key], 2), names, needed, "eyestrip") if key in probes else None
                if str(key[0]) in names:
                    first.append(bool(decision and decision.candidates[0].person == str(key[0])))
                    right.append(bool(decision and decision.person == str(key[0])))
                elif decision:
                    strangers.append(decision.person is not None)
        return 100 * float(np.mean(first)), 100 * float(np.mean(right)), 100 * float(np.mean(strangers or [0]))


def judged_covered(folder: Path, detector: Detector) -> tuple[int, int]:
    """Of a folder's central faces, how many are unclear for covered eyes, and how many there are."""
    method = methods.load(Settings(method="eyestrip"))
    describer, index, reasons = method.describer(), method.index(), []
    for photo in map(read_photo, photo_files(folder)):
        if faces := find_faces(photo, detector):
            reasons.append(index.search(describer.describe(choose(faces, photo, "central").face)).reason)
    return sum(map(bool, reasons)), len(reasons)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--detector", choices=["dlib", "yunet"], default="yunet")
    arguments = options.parse_args()
    detector, probes = load_detector(load_settings(detector=arguments.detector)), arguments.data / "faces" / "probes"
    kinds = "bare", "sunglasses", "drawn-sunglasses"
    print_table(["probes", "covered", "faces"], [[kind, *judged_covered(probes / kind, detector)] for kind in kinds])
    faces = orl_looks(arguments.data, detector)
    print_table(["of 400 photos", *LOOKS], [["faces found", *(len(faces[look]) for look in LOOKS)]])
    variants = [EyeStrip(addition, texture) for texture in ("weber", "lbp") for addition in (True, False)]
    studies = {variant.variant: Study(faces, variant) for variant in variants}
    rows = [
        [name, *(" / ".join(f"{study.ask(look, EVERYONE, photos)[0]:.1f}" for photos in (1, 5)) for look in LOOKS)]
        for name, study in studies.items()
    ]
    print_table(["rank-1 with 1 / 5 photos", *LOOKS], rows)
    cases = [(name, HALVES, photos) for name in studies for photos in (1, 5)]
    rows = [
        [f"{name}, {len(groups[0])} × {photos}"]
        + ["{1:.0f} / {2:.2f}".format(*studies[name].ask(look, groups, photos)) for look in LOOKS]
        for name, groups, photos in [("weber-added", few(1), 1), ("weber-added", few(2), 5), *cases]
    ]
    print_table(["people × photos: named right / strangers named", *LOOKS], rows)


if __name__ == "__main__":
    main()
