"""The share of strangers that `cells` names by default: at any size of case base, covered, degraded, or all alike."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.cells_accuracy import Shot, Site, whole
from benchmarks.timing import parser, print_table
from facecase.evaluation.metrics import Trial
from facecase.synthetic import degrade
from facecase.synthetic.spoiling import spoil
from facecase.vision.detector import load_detector

_SAME_PHOTO = 0.9


def named(trials: Sequence[Trial]) -> float:
    return round(100 * float(np.mean([each.named for each in trials])), 2)


def spoilt(site: Site, shots: Sequence[Shot], covers: list[str], faults: Sequence[str | None] = (None,)) -> list[Shot]:
    detector, rng, made = load_detector(site.settings), np.random.default_rng(0), []
    for number, shot in enumerate(shots):
        if shot.face and (seen := spoil(shot.face, covers, faults[number % len(faults)], detector, rng)):
            made.append(replace(site.shot(shot.person, seen[0]), photo=shot.photo))
    return made


def one_each(shots: Sequence[Shot]) -> list[Shot]:
    return list({shot.person: shot for shot in shots}.values())


def without_doubles(shots: list[Shot], earlier: Sequence[Shot] = ()) -> list[Shot]:
    """Leaves out each person with a photo that was already filed under another label: they are no stranger to it."""
    found = [shot for shot in (*earlier, *shots) if shot.probe]
    vectors = np.concatenate([whole(shot.probe.description) for shot in found])
    pairs = ((found[a].person, found[b].person) for a, b in np.argwhere(np.triu(vectors @ vectors.T > _SAME_PHOTO)))
    doubles = {second for first, second in pairs if first != second}
    return [shot for shot in shots if shot.person not in doubles]


def among_themselves(
    site: Site, shots: list[Shot], people: int, others: Sequence[Shot] = (), draws: int = 100, every_photo: bool = False
) -> float:
    """Enrols some of a group's people beside `others`, by default from one photo each, and asks about the rest."""
    rng, trials = np.random.default_rng(0), []
    for _ in range(draws):
        enrolled = set(rng.choice(sorted({shot.person for shot in shots}), people, replace=False))
        theirs = [shots[at] for at in rng.permutation(len(shots)) if shots[at].person in enrolled]
        gallery = theirs if every_photo else one_each(theirs)
        trials += site.trials([*gallery, *others], [shot for shot in shots if shot.person not in enrolled])[0]
    return named(trials)


def tail(site: Site, gallery: Sequence[Shot], strangers: Sequence[Shot]) -> list[list[float]]:
    """For each of some strengths, how many pairs of strangers should reach it, and how many do."""
    index = site.examiner.method.index()
    cases, probes = ([shot.probe.description for shot in shots if shot.probe] for shots in (gallery, strangers))
    for number, case in enumerate(cases):
        index.add(str(number), str(number), case)
    found = np.array([hit.strength for probe in probes for hit in index.search(probe).hits])
    return [[at, len(cases) * len(probes) / 10**at, (found >= at).sum()] for at in (4, 5, 6, 7, 7.7)]


def main() -> None:
    data: Path = parser(__doc__).parse_args().data
    site = Site()
    gallery = site.shots(data / "faces/gallery")
    bare, masked = (site.shots(data / "faces/strangers" / kind) for kind in ("bare", "mask"))
    padding = without_doubles(one_each(site.shots(data / "faces/train")), bare)
    strangers = {
        "bare": bare,
        "real masks": masked,
        **{f"drawn {kind}": spoilt(site, bare, [kind]) for kind in ("mask", "sunglasses")},
        "degraded": spoilt(site, bare, [], degrade.KINDS),
    }
    galleries = {f"{people:,}": (gallery + padding)[:people] for people in (1, 50, 500, 2000)}
    galleries["500, drawn masks"] = spoilt(site, gallery, ["mask"])
    galleries["500, degraded"] = spoilt(site, gallery, [], degrade.KINDS)
    galleries["500, and one with 200 cases"] = gallery + [Shot("many", x.face, x.probe) for x in padding[:200]]
    rows = [[name, *map(named, site.trials(shots, *strangers.values()))] for name, shots in galleries.items()]
    print_table(["strangers named, %; people enrolled", *strangers], rows)

    masked, orl = without_doubles(masked), site.shots(data / "orl")
    rows = []
    for name, shots, sizes in (("real masks", masked, (1, 20, 50, 120)), ("ORL", orl, (1, 20))):
        for people in sizes:
            others = [(gallery + padding)[: total - people] for total in (people, 500, 2000)]
            rates = [among_themselves(site, shots, people, each) for each in others]
            rows.append([name, people, *rates, among_themselves(site, shots, people, every_photo=True)])
    headers = ["strangers named, %; they and some cases from", "such people", "alone", "among 500", "2,000"]
    print_table([*headers, "alone, from every photo"], rows)

    print_table(["strength", "pairs of strangers expected to reach it", "found"], tail(site, gallery + padding, bare))


if __name__ == "__main__":
    main()
