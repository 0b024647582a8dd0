"""The figures of docs/visits.md: real walks through a door, a crowd, profiles, and strangers who linger.

All of it runs at default settings with 500 people enrolled from one picture each. It takes about ten minutes.
"""

import tempfile
from collections import Counter
from dataclasses import astuple
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks import lingering
from benchmarks.stock import Stock
from benchmarks.timing import parser, print_table
from benchmarks.walks import Door, Walk, crowd_visits, door, enrolled, gallery, rates, walks
from facecase import Client
from facecase.vision.labels import labelled_photos

CLIPS = ("entering", "leaving")
PARTS = ("walks", "stock", "crowd", "profiles", "lingering")
ROWS = (
    "% of enrolled people's walks named",
    "% of them misnamed",
    "% of them that raise an `unknown`",
    "% of strangers' walks that raise `unknown`",
    "% of strangers' walks named",
    "median seconds to the name",
)
_WALKING_PAUSE, _WALKING_LOOKS = 0.3, 6


def stock_walks(data: Path) -> list[Walk]:
    """Ten frames a second, every face embedded, and each frame's answer taken as it comes. The threshold is set to
    name 1% of strangers' photos."""
    stock = Stock()

    def embed(path: Path) -> np.ndarray | None:
        image = cv2.imread(str(path))
        if min(image.shape[:2]) < 200:  # the detector misses a face that fills its picture
            image = cv2.copyMakeBorder(image, *[48] * 4, cv2.BORDER_CONSTANT)
        centre = np.array(image.shape[1::-1]) / 2
        row = min(stock.detect(image), key=lambda row: np.linalg.norm(row[:2] + row[2:4] / 2 - centre), default=None)
        return None if row is None else stock.embed(image, row)

    cases = {person: vector for person, path in gallery(data) if (vector := embed(path)) is not None}
    names, vectors = list(cases), np.array(list(cases.values()))
    strangers = (embed(path) for _, path in labelled_photos(data / "faces/strangers/bare"))
    threshold = np.quantile([(vectors @ each).max() for each in strangers if each is not None], 0.99)
    found = []
    for clip in CLIPS:
        said = []
        with av.open(data / "door" / f"{clip}.mp4") as video:
            for frame in (frame for number, frame in enumerate(video.decode(video=0)) if number % 3 == 0):
                for row in stock.detect(image := frame.to_ndarray(format="bgr24")):
                    cosines = vectors @ stock.embed(image, row)
                    name = names[cosines.argmax()] if cosines.max() >= threshold else None
                    said.append((frame.time, "known" if name else "unknown", name))
        found += walks(data, clip, said)
    return found


def print_walks(site: Door, parts: list[str]) -> None:
    columns = {}
    if "walks" in parts:
        for column, never_learns in (("facecase", False), ("without learning", True)):
            site.unlearn(never_learns)
            columns[column] = [walk for clip in CLIPS for walk in site.walks(clip)]
    if "stock" in parts:
        columns["stock loop"] = stock_walks(site.data)
    if columns:
        figures = [astuple(rates(each, enrolled(site.data))) for each in columns.values()]
        print_table(["", *columns], zip(ROWS, *figures, strict=True))


def print_crowd(site: Door) -> None:
    site.unlearn()
    visits, people = crowd_visits(site.data, site.play("crowd")), enrolled(site.data)
    figures = {
        "visits": len(visits),
        "visits called `unknown`": sum(bool(visit.called_unknown) for visit in visits),
        "of those, enrolled people's": sum(bool(visit.called_unknown & people) for visit in visits),
        "people named": len({name for visit in visits for name in visit.names}),
        "visits with a wrong name": sum(bool(visit.named - visit.names) for visit in visits),
        "faces described": site.descriptions,
    }
    print_table(["the crowd of 17, of whom 8 are strangers", ""], figures.items())


def print_profiles(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, Client(folder) as client:
        client.enroll_all(labelled_photos(data / "pose/gallery"), face="central")
        rows = []
        for view in ("frontal", "profile"):
            said = Counter(
                "misnamed" if face.person not in (None, person) else face.status
                for person, path in labelled_photos(data / "pose" / view)
                for face in client.identify(path)[:1]
            )
            rows.append(
                [view, *(100 * said[each] / said.total() for each in ("known", "unclear", "unknown", "misnamed"))]
            )
    print_table(["% of enrolled people's photos", "named", "unclear", "unknown", "misnamed"], rows)


def print_lingering(site: Door) -> None:
    """For the second row, every further photo of the enrolled people has first been a visit of theirs."""
    faces = site.data / "faces"
    strangers = lingering.looks_at(site, (path for _, path in labelled_photos(faces / "strangers/bare")))
    site.unlearn()
    rows = []
    for folders in ((), ("probes/bare", "more")):
        photos = (path for folder in folders for _, path in labelled_photos(faces / folder))
        for looks in lingering.looks_at(site, photos, ()):
            lingering.stay(site, looks, 2, _WALKING_PAUSE)
        stays = (_WALKING_LOOKS, _WALKING_PAUSE), (lingering.LOOKS_IN_TEN_MINUTES, 5)
        rows.append([len(site.lessons.tracks()), *(lingering.percent_named(site, strangers, *each) for each in stays)])
    print_table(["visits learnt", f"% of {len(strangers)} strangers named, walking by", "staying 10 minutes"], rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--method", default="cells")
    options.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder, door(given.data, Path(folder), method=given.method) as site:
        print_walks(site, given.only)
        if "crowd" in given.only:
            print_crowd(site)
        if "lingering" in given.only:
            print_lingering(site)
    if "profiles" in given.only:
        print_profiles(given.data)


if __name__ == "__main__":
    main()
