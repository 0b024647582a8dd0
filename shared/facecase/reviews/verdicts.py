"""What each verdict does to the case base. Everything here runs inside one `Edit`."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from facecase.cases.base import CaseBase, new_name
from facecase.cases.crops import Crop, fingerprint
from facecase.cases.decision import MARGIN
from facecase.cases.edit import Edit
from facecase.cases.recogniser import Recogniser
from facecase.cases.records import Case, Kind, Person, now
from facecase.enrolling.check import FaceCheck
from facecase.errors import Doubtful, Refused
from facecase.events import TrackEvent, new_id
from facecase.methods import Description
from facecase.names import name_key
from facecase.reviews.records import Outcome, Result, Review
from facecase.store import keys
from facecase.vision.duplicates import near_duplicates
from facecase.vision.face import Face
from facecase.vision.quality import assess
from facecase.visits.records import VisitRecord, save_visit


@dataclass(frozen=True)
class ReviewedFace:
    """The face that a review is about."""

    face: Face
    crop: Crop
    description: Description


class Ruling:
    """One review being applied. `visits` are the reviewed visit, if any, followed by the rest of its group.

    `event` is the event that the review names.
    """

    def __init__(
        self,
        base: CaseBase,
        recogniser: Recogniser,
        check: FaceCheck,
        edit: Edit,
        review_id: str,
        review: Review,
        visits: list[VisitRecord],
        event: TrackEvent | None,
    ) -> None:
        self._base = base
        self._recogniser = recogniser
        self._check = check
        self._edit = edit
        self._id = review_id
        self._review = review
        self._visits = visits
        self._event = event

    def discard(self) -> Outcome:
        if self._visits[0].verdict not in (None, "discard"):
            raise Refused(
                "that visit has a verdict, so it is not in the queue: undo that review, or give another verdict"
            )
        changed = self._save([replace(visit, group=None, verdict="discard") for visit in self._visits])
        return Outcome(Result(self._id, "applied"), True, None, changed)

    def learn(self, reviewed: ReviewedFace) -> Outcome:
        """Applies confirm, not or stranger."""
        person, new_person = self._person()
        person_id = person.person_id if person else None
        kind: Kind = "face" if self._review.verdict == "confirm" else "not" if person else "stranger"
        origin = f"event {self._review.event}" if self._review.event else f"review {self._id}"
        case = Case(new_id(), kind, person_id, now(), self._edit.by, origin, fingerprint(reviewed.face.image.tobytes()))
        earlier = self._base.records(keys.CASES, self._visits[0].cases if self._visits else (), Case)
        retrieval, similar = self._recogniser.examine(reviewed.description)
        twins = self._twins(reviewed, similar)
        # The latest word on a face stands, but only its own visit's verdict can take a face away from a person.
        overruled = {
            old.case_id: old
            for old in (*earlier.values(), *(twin for twin in twins if twin.kind != "face"))
            if _contradict(old, case)
        }
        poor = assess(reviewed.face, self._recogniser.method.least_width).reason or retrieval.reason
        strengths = {hit.owner: hit.strength for hit in retrieval.hits if hit.case not in overruled}
        if kind != "not" and not self._review.force:
            self._refuse_harm(case, reviewed, poor, overruled.keys())

        if person and new_person:
            self._edit.put_person(person)
        for old in overruled.values():
            self._edit.drop_case(old)
        kept = next((twin for twin in twins if (twin.kind, twin.person_id) == (kind, person_id)), None)
        if not overruled and not self._already_right(case, strengths):
            kept = None
        made = None
        if not kept and (self._review.force or not poor):  # a poor face gets no name, so it needs no veto
            self._edit.add_case(case, reviewed.crop, {self._recogniser.method.key: reviewed.description.data})
            kept, made = case, case.case_id
        changed = self._save([self._judged(visit, case, overruled.keys(), made) for visit in self._visits])
        result = Result(self._id, "applied", None, kept.case_id if kept else None, person_id, new_person)
        return Outcome(result, True, made, changed, tuple(replace(old, by="") for old in overruled.values()))

    def _person(self) -> tuple[Person | None, bool]:
        """Whom the verdict is about, and whether they are new. By default that is whom the event named."""
        review = self._review
        if review.verdict == "stranger":
            return None, False
        if review.person and not review.person_id:
            if found := None if review.new else self._base.lookup(review.person):
                return found, False
            if review.verdict == "confirm":
                return Person(new_id(), new_name(review.person), now()), True
            raise Refused("nobody enrolled has that name")
        named, taken_for = self._event and self._event.person_id, self._visits[0].person_id if self._visits else None
        if not (person_id := review.person_id or named or taken_for):
            raise Refused("say who it is about with `person` or `person_id`")
        if not (person := self._base.person(person_id)):
            raise Refused("nobody enrolled has that person_id")
        if review.person and name_key(review.person) not in map(
            name_key, (person.name, person.ref or "", *person.former_names)
        ):
            raise Refused("`person` and `person_id` are not the same person")
        return person, False

    def _twins(self, reviewed: ReviewedFace, similar: list[str]) -> list[Case]:
        twins = []
        for case in self._base.records(keys.CASES, similar, Case).values():
            with contextlib.suppress(ValueError):
                if (crop := self._base.crop(case.case_id)) and near_duplicates(reviewed.face, crop.face()):
                    twins.append(case)
        return twins

    def _already_right(self, case: Case, strengths: dict[str, float]) -> bool:
        """Whether the base agrees with the verdict. If not, even a near-duplicate teaches."""
        needed = self._recogniser.needed_strength()
        strength = strengths.get(case.person_id, 0) if case.person_id else max(strengths.values(), default=0)
        return strength >= needed + MARGIN if case.kind == "face" else strength < needed

    def _refuse_harm(self, case: Case, reviewed: ReviewedFace, poor: str | None, overruled: Collection[str]) -> None:
        """Refuses a verdict that would give someone the wrong name, or stop an enrolled person from being named."""
        if poor and case.kind == "face":
            raise Doubtful(f"the face is too poor to learn from ({poor}): force the review to keep it anyway")
        try:
            self._check.check(reviewed.face, reviewed.description, case.person_id, overruled)
        except Doubtful as doubt:
            harm = "" if case.kind == "face" else ", who would no longer be named"
            raise Doubtful(f"{doubt}{harm}: force the review if you are sure") from None

    def _judged(self, visit: VisitRecord, case: Case, overruled: Collection[str], made: str | None) -> VisitRecord:
        """A visit after this verdict. Only the reviewed one gains or loses cases."""
        new = replace(visit, group=None, verdict=self._review.verdict)
        if visit is self._visits[0]:
            new = replace(new, cases=(*(each for each in visit.cases if each not in overruled), *filter(None, [made])))
        taken_for = self._base.person(visit.person_id) if visit.person_id else None
        if case.kind == "face":
            return replace(new, status="known", person_id=case.person_id)
        if case.kind == "stranger" or (taken_for and taken_for.person_id == case.person_id):
            return replace(new, status="unknown", person_id=None)
        return replace(new, verdict="confirm") if visit.verdict == "confirm" else new  # it is still that other person

    def _save(self, judged: list[VisitRecord]) -> tuple[VisitRecord, ...]:
        """Stores the visits that the verdict changes, and returns them as they were. A repeat changes none."""
        changed = [(old, new) for old, new in zip(self._visits, judged, strict=True) if old != new]
        for old, new in changed:
            save_visit(self._edit.pipe, old, replace(new, review=self._id))
        return tuple(old for old, _ in changed)


def _contradict(one: Case, other: Case) -> bool:
    """Whether two verdicts on one face cannot both be right."""
    face, rest = (one, other) if one.kind == "face" else (other, one)
    same_person = face.person_id == rest.person_id
    return face.kind == "face" and (same_person if rest.kind == "not" else not same_person)
