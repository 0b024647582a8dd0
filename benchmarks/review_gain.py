"""What reviews gain: people named before and after faces/more is pushed to the review stream, under default settings.

Also whether one person with 200 cases attracts strangers: at worst, these are 200 different faces.
"""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.timing import parser, print_table
from facecase.cases.base import CaseBase, open_base
from facecase.cases.recogniser import Recogniser
from facecase.enrolling.enrolment import enroll
from facecase.host.parallel import in_order
from facecase.methods.examiner import Examiner, Probe
from facecase.reviews.records import Result, Review
from facecase.reviews.reviewer import Reviewer
from facecase.settings.loading import load_settings
from facecase.vision.finding import choose
from facecase.vision.photos import photo_files, read_photo

CROWD = "200 cases"


def labelled(folder: Path) -> list[tuple[str, Path]]:
    return [(path.parent.name, path) for path in photo_files(folder)]


def described(examiner: Examiner, folder: Path) -> list[tuple[str, Probe | None]]:
    def describe(path: Path) -> Probe:
        photo = read_photo(path)
        return examiner.describe(choose(examiner.faces(photo), photo, "central").face)

    names, paths = zip(*labelled(folder), strict=True)
    return [
        (name, each if isinstance(each, Probe) else None)
        for name, each in zip(names, in_order(describe, paths), strict=True)
    ]


def shares(recogniser: Recogniser, probes: list[tuple[str, Probe | None]]) -> tuple[float, float, float]:
    """Per cent of all photos that are ranked first rightly, named rightly and named wrongly."""
    recogniser.refresh()
    found = [(name, recogniser.decide(probe.retrieve(recogniser.search))) for name, probe in probes if probe]
    first = sum(each.candidates[0].person == name for name, each in found if each.candidates)
    right = sum(each.person == name for name, each in found)
    wrong = sum(each.person not in (name, None) for name, each in found)
    return tuple(100 * count / len(probes) for count in (first, right, wrong))


def fate(base: CaseBase, result: Result) -> str:
    if result.reason:
        return f"refused: {result.reason.partition(',')[0].partition(' (')[0]}"
    return "new case" if base.case(result.case).origin == f"review {result.review}" else "near-duplicate"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--method", default="cells")
    arguments = options.parse_args()
    faces = arguments.data / "faces"
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(data=folder, redis="", method=arguments.method)
        examiner = Examiner(settings)
        probes, strangers = (described(examiner, faces / name) for name in ("probes/bare", "strangers/bare"))
        more = labelled(faces / "more")
        reviewed = [probe for probe in probes if probe[0] in {name for name, _ in more}]
        with open_base(settings) as base:
            recogniser, rows = Recogniser(base, settings, examiner.method), []

            def measure(stage: str) -> None:
                all_probes, theirs = shares(recogniser, probes), shares(recogniser, reviewed)
                rows.append((stage, *all_probes, *theirs[:2], shares(recogniser, strangers)[2]))

            list(enroll(base, examiner, labelled(faces / "gallery"), "central"))
            measure("one photo each")
            reviewer = Reviewer(base, settings, recogniser)
            fates = Counter(
                fate(base, reviewer.review(Review(person=name, image=path.read_bytes()))) for name, path in more
            )
            measure("after the reviews")
            crowd = list(dict(labelled(faces / "train")).values())[:200]
            list(enroll(base, examiner, [(CROWD, path) for path in crowd], "central"))
            measure(f"and a person with {CROWD}")
    theirs = f"of the {len(reviewed)} reviewed people's"
    print_table(["%", "rank-1", "named", "wrong name", f"rank-1 {theirs}", f"named {theirs}", "strangers named"], rows)
    print_table(["reviews", "count"], fates.most_common())


if __name__ == "__main__":
    main()
