"""What the enrolling check takes and refuses, and how `enroll` and `roster` grow with the number of people."""

import itertools
import tempfile
from pathlib import Path

import numpy as np

import facecase
from benchmarks.photos import facecase as run
from benchmarks.timing import parser, print_table
from facecase.cases.recogniser import Recogniser
from facecase.enrolling.check import FaceCheck
from facecase.enrolling.offered import OfferedFace, offered_face
from facecase.vision.labels import labelled_photos
from facecase.vision.photos import photo_files, read_photo

_FOLDERS = ("more", "probes/bare", "probes/mask", "probes/sunglasses", "strangers/bare")


def accuracy(faces: Path, scratch: Path) -> None:
    with facecase.Client(scratch / "check") as client:
        results = client.enroll_all(labelled_photos(faces / "gallery"))
        ids = {each.person: each.person_id for each in results if isinstance(each, facecase.Enrolled)}
        print(f"{len(ids)} of {len(results)} people were enrolled.\n")
        recogniser = Recogniser(client.base, client.settings, client.examiner.method)
        recogniser.refresh()
        check, rng, rows = FaceCheck(client.base, client.settings, recogniser), np.random.default_rng(0), []
        check.expect(1)

        def taken(face: OfferedFace, person_id: str | None) -> bool:
            try:
                check.check(face.face, face.description, person_id)
            except facecase.Doubtful:
                return False
            return True

        for folder in _FOLDERS:
            counts = []
            for name, photo in labelled_photos(faces / folder):
                face = offered_face(client.examiner, read_photo(photo), "central")
                other = rng.choice([person_id for each, person_id in ids.items() if each != name])
                counts.append([name in ids and taken(face, ids[name]), taken(face, str(other)), taken(face, None)])
            rows.append([folder, len(counts), *np.sum(counts, 0).tolist()])
    print_table(["photos", "count", "taken as their person", "as another person", "as a new person"], rows)


def growth(faces: Path, scratch: Path, sizes: list[int]) -> None:
    """Faces repeat, so they are forced. `enroll` checks them all the same."""
    rows = []
    for size in sizes:
        (folder := scratch / str(size)).mkdir()
        sources = itertools.cycle([*photo_files(faces / "train"), *photo_files(faces / "strangers/bare")])
        for ref, source in zip(range(10_000, 10_000 + size), sources, strict=False):
            (folder / f"{ref}.jpg").write_bytes(source.read_bytes() + str(ref).encode())
        lines = (f"{file.stem},Person {file.stem},staff,{size}/{file.name}\n" for file in sorted(folder.iterdir()))
        (roster := scratch / "roster.csv").write_text("ref,name,groups,photo\n" + "".join(lines))
        options = "--face", "central", "--force", "--data"
        commands = [("enroll", folder, *options, scratch / f"enroll{size}")]
        commands += [("roster", roster, *options, scratch / f"roster{size}")] * 2
        rows.append([size, *(run(*command)[0] for command in commands)])
    print_table(["people", "enroll s", "first roster s", "unchanged roster s"], rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", choices=["check", "growth"])
    options.add_argument("--people", type=int, nargs="+", default=[500, 5000])
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "growth":
            accuracy(arguments.data / "faces", Path(scratch))
        if arguments.only != "check":
            growth(arguments.data / "faces", Path(scratch), arguments.people)


if __name__ == "__main__":
    main()
