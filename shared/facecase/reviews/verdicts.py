"""What each verdict does to the case base, and how it is undone. Everything here runs inside one `Edit`."""

import contextlib
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from facecase.cases.base import CaseBase, new_name
from facecase.cases.crops import Crop, fingerprint
from facecase.cases.decision import MARGIN
from facecase.cases.edit import Edit
from facecase.cases.recogniser import Recogniser
from facecase.cases.records import Case, Kind, Person, now
from facecase.cases.removal import remove_person
from facecase.errors import Refused
from facecase.events import new_id
from facecase.methods import Description
from facecase.names import name_key
from facecase.reviews.records import Outcome, Result, Review, outcome
from facecase.store import keys
from facecase.vision.duplicates import near_duplicates
from facecase.vision.face import Face
from facecase.vision.quality import assess
from facecase.visits.records import VisitRecord, save_visit, stored_visits


@dataclass(frozen=True)
class ReviewedFace:
    """The face that a review is about."""

    face: Face
    crop: Crop
    description: Description


class Ruling:
    """One review being applied. `visits` are the reviewed visit, if any, followed by the rest of its group."""

    def __init__(
        self,
        base: CaseBase,
        recogniser: Recogniser,
        edit: Edit,
        review_id: str,
        review: Review,
        visits: list[VisitRecord],
    ) -> None:
        self._base = base
        self._recogniser = recogniser
        self._edit = edit
        self._id = review_id
        self._review = review
        self._visits = visits

    def discard(self) -> Outcome:
        for visit in self._visits:
            save_visit(
                self._edit.pipe, visit, replace(visit, group=None, verdict=visit.verdict or "discard", review=self._id)
            )
        return Outcome(Result(self._id, "applied"), True, None, tuple(self._visits))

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
        if kind == "face" and not self._review.force:
            self._check(person_id, poor, strengths)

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
        self._mark_visits(case, (*(earlier.keys() - overruled.keys()), *filter(None, [made])))
        result = Result(self._id, "applied", None, kept.case_id if kept else None, person_id, new_person)
        return Outcome(result, True, made, tuple(self._visits))

    def _person(self) -> tuple[Person | None, bool]:
        """Whom the verdict is about, and whether they are new. By default that is whom the visit was taken for."""
        review = self._review
        if review.verdict == "stranger":
            return None, False
        if review.person and not review.person_id:
            if found := None if review.new else self._base.lookup(review.person):
                return found, False
            if review.verdict == "confirm":
                return Person(new_id(), new_name(review.person), now()), True
            raise Refused("nobody enrolled has that name")
        if not (person_id := review.person_id or (self._visits[0].person_id if self._visits else None)):
            raise Refused("say who it is about with `person` or `person_id`")
        if not (person := self._base.person(person_id)):
            raise Refused("nobody enrolled has that person_id")
        if review.person and name_key(review.person) not in map(name_key, (person.name, *person.former_names)):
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

    def _check(self, person_id: str | None, poor: str | None, strengths: dict[str, float]) -> None:
        """Refuses a face that would poison the base."""
        if poor:
            raise Refused(f"the face is too poor to learn from ({poor}): force the review to keep it anyway")
        least = max(self._recogniser.needed_strength() + MARGIN, strengths.get(person_id or "", 0))
        for owner, strength in strengths.items():
            if owner != person_id and strength >= least and (other := self._base.person(owner)):
                # A name in a reason always goes with its id, by which forgetting finds it.
                raise Refused(
                    f"the face is plainly another enrolled person, {other.name} ({owner}): force it if it is not"
                )

    def _mark_visits(self, case: Case, cases: tuple[str, ...]) -> None:
        for visit in self._visits:
            new = replace(visit, group=None, verdict=self._review.verdict, review=self._id)
            if visit is self._visits[0]:
                new = replace(new, cases=cases)
            taken_for = self._base.person(visit.person_id) if visit.person_id else None
            if case.kind == "face":
                new = replace(new, status="known", person_id=case.person_id)
            elif case.kind == "stranger" or (taken_for and taken_for.person_id == case.person_id):
                new = replace(new, status="unknown", person_id=None)
            save_visit(self._edit.pipe, visit, new)


def _contradict(one: Case, other: Case) -> bool:
    """Whether two verdicts on one face cannot both be right."""
    face, rest = (one, other) if one.kind == "face" else (other, one)
    same_person = face.person_id == rest.person_id
    return face.kind == "face" and (same_person if rest.kind == "not" else not same_person)


def undo(base: CaseBase, edit: Edit, review_id: str, undone_id: str) -> Outcome:
    """Removes the case, and the person, that a review made, and puts its visits back as they were."""
    undone = outcome(base, undone_id)
    if not undone or not undone.undoable:
        raise Refused("there is nothing to undo: that review is unknown, refused, undone already or too old")
    case = base.case(undone.made) if undone.made else None
    person = base.person(case.person_id) if case and case.person_id and undone.result.new_person else None
    removed = None
    if person and not person.merged and base.cases(person.person_id) == [case]:
        remove_person(base, edit, person, withdrawn=True)
        removed = person.person_id
    elif case:
        edit.drop_case(case)
    before = {visit.track: visit for visit in undone.visits}
    for visit in stored_visits(base, before):
        record, event, was = visit.record, visit.event, before[visit.record.track]
        if record.review != undone_id:
            continue
        if was.verdict == "not" or (
            was.verdict and was.verdict == record.verdict and was.person_id == record.person_id
        ):
            new = replace(was, event=record.event)
        else:  # unreviewed again; a verdict that this review overruled has lost its case
            group = (was.group or (record.track if was.verdict else None)) if visit.has_crop else None
            new = replace(
                record, status=event.status, person_id=event.person_id, group=group, verdict=None, review=None
            )
        if new.person_id and (new.person_id == removed or base.forgotten([new.person_id])):
            new = replace(new, status="unknown", person_id=None)
        save_visit(edit.pipe, record, new)
    edit.pipe.set(keys.outcome(undone_id), msgspec.json.encode(Outcome(undone.result)), keepttl=True)
    return Outcome(Result(review_id, "applied"))
