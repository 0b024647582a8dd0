"""`cells` by default where everyone enrolled looks alike: in population groups, a studio and other sources."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.cells_accuracy import Shot, Site
from benchmarks.cells_strangers import among_themselves, named, one_each, spoilt
from benchmarks.timing import parser, print_table
from facecase.synthetic import degrade

REPEATS = {
    "asian": "77 85, 166 238",
    "black": "17 59",
    "children": "58 202, 139 316, 159 317 381",
    "indian": (
        "1 133 329, 22 107 350, 23 167 267, 27 257, 43 150 333, 46 83 235 266 317, 66 263, 69 205, 70 316,"
        "75 104 191 302, 85 88, 105 165, 111 285, 114 361, 126 176, 127 292, 138 190, 161 200 368, 164 281, 168 349,"
        "175 214, 182 371, 192 197 340, 193 343, 284 373"
    ),
    "over-65": (
        "8 20 94 126 162 163 172 196 214, 35 220, 58 263, 62 296, 65 127, 71 350, 120 185, 139 318, 246 324,"
        "248 323, 273 387, 302 334, 328 345"
    ),
    "white": "29 208, 38 173, 62 253, 104 307, 134 139, 234 299, 236 283",
}
"""UTKFace has no identities. These are the numbers of photos that show one person, model-labelled from pictures of each
group's most similar pairs. A doubtful pair counts as two people."""

COVERS = (None, "mask", "sunglasses")


def group(site: Site, data: Path, name: str) -> list[Shot]:
    """Each photo as a person of its own, named by its number."""
    return [site.photo(str(int(file.stem[-3:])), file) for file in sorted((data / "groups" / name).iterdir())]


def without_repeats(shots: Sequence[Shot], name: str) -> list[Shot]:
    later = {number for person in REPEATS[name].split(",") for number in person.split()[1:]}
    return [shot for shot in shots if shot.person not in later]


def named_right(site: Site, gallery: Sequence[Shot], probes: Sequence[Shot]) -> float:
    """The percentage of probes that get their own name."""
    return named([each._replace(named=each.named and each.rank == 1) for each in site.trials(gallery, probes)[0]])


def studio(site: Site, orl: Sequence[Shot], cover: str | None, people: int = 40) -> float:
    """The percentage named right, with each of a person's ten photos enrolled in turn, in sites of so many people."""
    numbered = [replace(shot, photo=number % 10) for number, shot in enumerate(orl)]
    probes, everyone, rates = (
        spoilt(site, numbered, [cover]) if cover else numbered,
        sorted({x.person for x in orl}),
        [],
    )
    for first in range(0, len(everyone), people):
        enrolled = everyone[first : first + people]
        cases, asked = ([shot for shot in shots if shot.person in enrolled] for shots in (numbered, probes))
        for photo in range(10):
            rates.append(
                named_right(site, [x for x in cases if x.photo == photo], [x for x in asked if x.photo != photo])
            )
    return round(float(np.mean(rates)), 1)


def main() -> None:
    data: Path = parser(__doc__).parse_args().data
    site, rows = Site(), []
    groups = {name: group(site, data, name) for name in REPEATS}
    for name, shots in groups.items():
        people = without_repeats(shots, name)
        half = people[::2]
        rates = [among_themselves(site, people, count) for count in (1, 5, 20, len(half))]
        copies = named_right(site, half, spoilt(site, half, ["mask"], degrade.KINDS))
        rows.append([name, len(people), *rates, among_themselves(site, shots, len(shots) // 2), copies])
    headers = ["strangers named, %", "people", "1 enrolled", "5", "20", "half", "half, with repeats"]
    print_table([*headers, "masked and degraded copies named"], rows)

    adults, children = site.shots(data / "faces/gallery"), without_repeats(groups["children"], "children")
    sites = [(2, 8), (5, 50), (10, 50), (5, 500), (20, 500), (100, 500)]
    rows = [[few, total, among_themselves(site, children, few, adults[: total - few])] for few, total in sites]
    print_table(["children enrolled", "of people in all", "other children named, %"], rows)

    orl = site.shots(data / "orl")
    rows = [[people, *(studio(site, orl, cover, people) for cover in COVERS)] for people in (1, 5, 20, 40)]
    print_table(["ORL named right, %; people enrolled", "bare", "drawn masks", "drawn sunglasses"], rows)

    cases, probes = site.shots(data / "pose/gallery"), site.shots(data / "pose/frontal")
    enrolled = {shot.person for shot in cases[::2]}
    strangers = site.trials(cases[::2], [shot for shot in cases + probes if shot.person not in enrolled])[0]
    print_table(["CFP named right, %", "strangers named"], [[named_right(site, cases, probes), named(strangers)]])

    webcam, rows = site.shots(data / "held-up/live"), []
    cases = one_each(webcam)
    probes, few = [shot for shot in webcam if not any(shot is case for case in cases)], len(cases) - 1
    for others in ([], adults[: 500 - len(cases)]):
        rates = named_right(site, cases + others, probes), among_themselves(site, webcam, few, others, draws=500)
        rows.append([len(cases + others), *rates])
    print_table(["NUAA, people enrolled", "named right, %", "strangers named"], rows)


if __name__ == "__main__":
    main()
