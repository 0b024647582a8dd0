"""The face of each sample, as it is and under drawn covers."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from facecase.errors import Refused
from facecase.evaluation.protocols import read_sample
from facecase.evaluation.samples import Sample
from facecase.host.parallel import in_order
from facecase.methods.examiner import Examiner
from facecase.synthetic.covers import cover
from facecase.vision.face import Face
from facecase.vision.finding import Choice, Found, choose
from facecase.vision.photos import Photo

T = TypeVar("T")

_COVERED_WIDTH = 300
"""A wider face is shrunk to this before it is covered, which bounds the work on a large photo."""


@dataclass(frozen=True, slots=True)
class Shot(Generic[T]):
    """What was made of one face. `seen` is None where no face was found."""

    person: str
    kind: str
    seen: T | None


@dataclass(frozen=True)
class Shooting:
    """How faces are taken from samples. `watch` is told of each sample, with its refusal if it could not be read."""

    covers: Sequence[str] = ()
    face: Choice = "central"
    strip: bool = False
    watch: Callable[[Sample, Refused | None], None] = lambda *_: None

    def shots(
        self, samples: Sequence[Sample], examiner: Examiner, use: Callable[[Face], T], covered: bool = True
    ) -> Iterator[Shot[T]]:
        """Each sample's face, and one more for each cover, put through `use` on all cores."""

        def shoot(sample: Sample) -> list[Shot[T]]:
            photo = read_sample(sample.file)
            faces = examiner.faces(photo, self.strip)
            found = choose(faces, photo, self.face) if faces else None
            taken = {sample.kind: found and found.face}
            for kind in self.covers if covered else ():
                rng = np.random.default_rng(
                    zlib.crc32(f"{sample.person}/{sample.file.name}/{kind}".encode(errors="replace"))
                )
                taken[f"{sample.kind} + {kind}"] = found and self._covered(photo, found, kind, rng, examiner)
            return [Shot(sample.person, kind, use(face) if face else None) for kind, face in taken.items()]

        for sample, result in zip(samples, in_order(shoot, samples), strict=True):
            self.watch(sample, result if isinstance(result, Refused) else None)
            yield from () if isinstance(result, Refused) else result

    def _covered(
        self, photo: Photo, bare: Found, kind: str, rng: np.random.Generator, examiner: Examiner
    ) -> Face | None:
        """The cover is drawn before detection, so that what it costs the detector counts."""
        scale = min(1.0, _COVERED_WIDTH / bare.width)
        place = bare.detection.moved(scale, 0, 0)
        image, _ = cover(photo.pixels(scale), place.landmarks, kind, rng)
        faces = examiner.faces(Photo(image), self.strip)
        return next(
            (each.face for each in faces if math.dist(each.detection.centre, place.centre) < place.box[2] / 2), None
        )
