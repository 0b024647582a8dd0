"""The check that a face belongs under a name. Enrolling, rosters and reviews all use it. See docs/photos.md."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from facecase.cases.base import CaseBase
from facecase.cases.decision import MARGIN
from facecase.cases.recogniser import Recogniser
from facecase.errors import Doubtful
from facecase.methods import Description, scores
from facecase.settings import Settings
from facecase.vision.face import Face
from facecase.vision.quality import assess, turn

T = TypeVar("T")

CLEAR, PARTIAL, POOR = 3.0, 1.0, 0.0
"""The least strength with which a face matches another photo of its person, by how well it can be seen.

One stranger in 1,000 reaches the first, and one in ten the second. A poor face proves nothing.
"""

_FRONTAL = 0.35
"""A face that is turned further than this, on the scale of `quality.turn`, is seen only in part."""

_MOST_COMPARED = 32

_FEW_NEWCOMERS = 50
"""Among this many new people, facecase would seldom take even one for somebody else."""


@dataclass(frozen=True)
class CheckedFace:
    """A face as the check sees it. `bar` is `CLEAR`, `PARTIAL` or `POOR`."""

    description: Description
    bar: float


@dataclass(frozen=True)
class Match:
    """A person whom a face resembles."""

    person_id: str
    name: str
    strength: float


class SomeoneElse(Doubtful):
    """The face is plainly another person's."""


class FaceCheck:
    """Judges faces against the case base, and against those that were passed to `admit`. For one thread at a time.

    The caller keeps the recogniser up to date. People in `ignored` count as not enrolled.
    """

    def __init__(self, base: CaseBase, settings: Settings, recogniser: Recogniser) -> None:
        self.ignored: set[str] = set()
        self._base = base
        self._settings = settings
        self._recogniser = recogniser
        self._method = recogniser.method
        self._tells_apart = self._method.name == "cells"  # under the others, one person's photos often do not match
        self._comparer = self._method.comparer()
        self._empty = self._method.index()
        self._index = self._method.index()
        self._admitted: dict[str, list[CheckedFace]] = {}
        self._names: dict[str, str] = {}
        self._margin = MARGIN

    def expect(self, people: int) -> None:
        """Says how many people are being enrolled. With few, any face that would get another's name is refused.

        Among many, some would by chance, so the match must be plainer. It always must for a review, which is how a
        wrong name is corrected.
        """
        if self._tells_apart:
            self._margin = min(MARGIN, math.log10(max(1, people / _FEW_NEWCOMERS)))

    def check(self, face: Face, description: Description, person_id: str | None, without: Collection[str] = ()) -> None:
        """Raises `Doubtful` if the face is plainly someone else, or plainly unlike the person's cases.

        `person_id` is None for a new person. The cases in `without` are left out.
        """
        likeness = self.likeness(face, description)
        self.judge(likeness, person_id, self.matches(likeness, without), without)

    def likeness(self, face: Face, description: Description) -> CheckedFace:
        seen = self._empty.search(description, 1)
        if seen.reason or assess(face, self._method.least_width).reason:
            return CheckedFace(description, POOR)
        partial = set(seen.occlusion.hidden) - {"forehead"} or turn(face) > _FRONTAL
        return CheckedFace(description, PARTIAL if partial else CLEAR)

    def matches(self, likeness: CheckedFace, without: Collection[str] = ()) -> list[Match]:
        """The people whom a face resembles enough to matter, best first."""
        if likeness.bar == POOR:
            return []
        hits = [
            hit
            for hit in self._recogniser.search(likeness.description).hits
            if hit.strength >= CLEAR and hit.case not in without and hit.owner not in self.ignored
        ]
        people = self._base.persons(hit.owner for hit in hits) if hits else {}
        found = [Match(hit.owner, people[hit.owner].name, hit.strength) for hit in hits if hit.owner in people]
        for hit in self._index.search(likeness.description, 3).hits:
            if hit.strength >= CLEAR:
                found.append(Match(hit.owner, self._names[hit.owner], hit.strength))
        return sorted(found, key=lambda match: -match.strength)

    def judge(
        self, likeness: CheckedFace, person_id: str | None, matches: list[Match], without: Collection[str] = ()
    ) -> None:
        """As `check`, with the face's `matches` at hand."""
        own = max((match.strength for match in matches if match.person_id == person_id), default=0.0)
        other = next((match for match in matches if match.person_id != person_id), None)
        if other and other.strength >= max(self.needed_strength() + self._margin, own):
            # A name in a reason always goes with its id, by which forgetting finds it.
            raise SomeoneElse(f"the face is plainly another enrolled person, {other.name} ({other.person_id})")
        if person_id and own < CLEAR and self.is_unlike(likeness, self._faces_of(person_id, without)):
            raise Doubtful("the face is plainly unlike this person's other photos")

    def needed_strength(self) -> float:
        """The strength that will name someone, once the admitted faces are stored."""
        return scores.needed_strength(self._settings, self._method, len(self._recogniser) + len(self._admitted))

    def admit(self, likeness: CheckedFace, person_id: str, name: str) -> None:
        """Has later faces judged as if this one were stored."""
        theirs = self._admitted.setdefault(person_id, [])
        self._index.add(f"{person_id} {len(theirs)}", person_id, likeness.description)
        self._names[person_id] = name
        theirs.append(likeness)

    def is_unlike(self, likeness: CheckedFace, others: Sequence[CheckedFace]) -> bool:
        """Whether a face matches none of the others as well as their own person's would."""
        bar = min(likeness.bar, max((other.bar for other in others), default=POOR))
        return self._tells_apart and bar > POOR and self.resemblance(likeness, others) < bar

    def resemblance(self, likeness: CheckedFace, others: Sequence[CheckedFace]) -> float:
        """The best match with any of the others, less the luck that several tries give a stranger."""
        others = spread(others, _MOST_COMPARED)
        best = max(self._comparer.compare(likeness.description, other.description).resemblance for other in others)
        return best - math.log10(len(others)) / 2  # half, since photos of one person are far from independent tries

    def _faces_of(self, person_id: str, without: Collection[str]) -> list[CheckedFace]:
        ids = [case.case_id for case in self._base.cases(person_id) if case.case_id not in without]
        faces = list(self._admitted.get(person_id, ()))
        for case_id, description in self._base.descriptions(self._method.key, spread(ids, _MOST_COMPARED)).items():
            try:
                if crop := self._base.crop(case_id):
                    faces.append(self.likeness(crop.face(), description))
            except ValueError:
                self._base.skip("crop")
        return faces


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, evenly spaced."""
    return items[:: max(1, math.ceil(len(items) / most))]
