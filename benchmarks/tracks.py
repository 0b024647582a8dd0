"""Whether a track beats its single best frame: people named, and strangers named, with the gallery enrolled."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from benchmarks.timing import parser, print_table
from facecase.cases.decision import decide
from facecase.methods import Retrieval, scores
from facecase.methods.examiner import Examiner
from facecase.pipeline.match.evidence import Evidence, MatchedLook
from facecase.settings.loading import load_settings
from facecase.synthetic.degrade import degrade
from facecase.synthetic.spoiling import spoil
from facecase.vision.detector import load_detector
from facecase.vision.face import Face, shrink
from facecase.vision.finding import choose
from facecase.vision.labels import labelled_photos
from facecase.vision.photos import read_photo
from facecase.vision.quality import assess

FRAMES = 4
FAULTS = ("small", "blurred", "shaken", "compressed", "dim")


@dataclass
class Track:
    person: str
    looks: list[MatchedLook]

    def whole(self) -> Retrieval:
        evidence = Evidence()
        for look in self.looks:
            evidence.add(look)
        return evidence.combined()

    def best_frame(self) -> Retrieval:
        best = max(self.looks, key=lambda look: (not look.reason, look.quality))
        return Retrieval(best.retrieval.hits, best.retrieval.occlusion, best.reason)


class Trial:
    def __init__(self, data: Path) -> None:
        self.data, self.settings, self.chance = data, load_settings(), np.random.default_rng(0)
        self.examiner, self.detector = Examiner(self.settings), load_detector(self.settings)
        self.index, self.people = self.examiner.method.index(), {}
        signers = [(folder.name, next(_frames(min(folder.iterdir())))) for folder in (data / "video/signers").iterdir()]
        for person, photo in [*labelled_photos(data / "faces/gallery"), *signers]:
            if face := self.face(photo):
                self.index.add(person, person, self.examiner.describe(face).description)
                self.people[person] = person
        self.index.refit()

    def face(self, source: Path | np.ndarray) -> Face | None:
        faces = self.examiner.faces(photo := read_photo(source))
        return choose(faces, photo, "central").face if faces else None

    def track(self, person: str, faces: list[Face | None]) -> Track:
        looks = []
        for face in filter(None, faces):
            description, judged = (
                self.examiner.describe(face).description,
                assess(face, self.examiner.method.least_width),
            )
            found = self.index.search(description)
            looks.append(MatchedLook(0, 0, (0, 0, 0, 0), face, judged.value, description, judged.reason, found))
        return Track(person, looks)

    def from_photos(self, folder: str) -> Iterator[Track]:
        """Each frame is the photo with another fault of a camera."""
        for person, photo in labelled_photos(self.data / "faces" / folder):
            if face := self.face(photo):
                frames = [
                    spoil(face, [], fault, self.detector, self.chance) for fault in self.chance.choice(FAULTS, FRAMES)
                ]
                yield self.track(person, [frame and frame[0] for frame in frames])

    def from_footage(self) -> Iterator[Track]:
        """The signers' other clips, as if from so far away that their faces are about 30 px wide."""
        for folder in sorted((self.data / "video/signers").iterdir()):
            for clip in sorted(folder.iterdir())[1:]:
                frames = list(_frames(clip))
                scale = 30 / self.face(frames[0]).width
                faces = [self.face(degrade(shrink(frame, scale), 30, "compressed", self.chance)) for frame in frames]
                for start in range(0, len(faces) - 3 * FRAMES, 2):
                    yield self.track(folder.name, faces[start : start + 3 * FRAMES : 3])

    def named(self, tracks: list[Track], retrieve, needed: float) -> tuple[float, float]:
        """The percentages named right and wrong."""
        names = [each.looks and decide(retrieve(each), self.people, needed, "").person for each in tracks]
        right = np.mean([name == each.person for name, each in zip(names, tracks, strict=True)])
        return 100 * right, 100 * (np.mean([bool(name) for name in names]) - right)


def _frames(clip: Path) -> Iterator[np.ndarray]:
    with av.open(clip) as video:
        for frame in video.decode(video=0):
            yield frame.to_ndarray(format="bgr24")


def main() -> None:
    trial = Trial(parser(__doc__).parse_args().data)
    probes = {name: list(trial.from_photos(f"probes/{name}")) for name in ("bare", "mask", "drawn-sunglasses")}
    probes["signers"] = list(trial.from_footage())
    strangers = list(itertools.chain(*map(trial.from_photos, ("strangers/bare", "strangers/mask"))))
    default, rows = scores.needed_strength(trial.settings, trial.examiner.method, len(trial.people)), []
    for way in (Track.best_frame, Track.whole):
        found = [way(track) for track in strangers if track.looks]
        strengths = sorted((each.hits[0].strength for each in found if not each.reason), reverse=True)
        for threshold, needed in (("default", default), ("1% of strangers", strengths[len(strangers) // 100] + 1e-9)):
            named = [trial.named(tracks, way, needed)[0] for tracks in probes.values()]
            rows.append((threshold, way.__name__.replace("_", " "), *named, trial.named(strangers, way, needed)[1]))
    counted = [f"{name} ({len(tracks)})" for name, tracks in (probes | {"strangers": strangers}).items()]
    print_table(["threshold", "% named by", *counted], sorted(rows))


if __name__ == "__main__":
    main()
