"""Takes a review back. It puts everything as it was before, or refuses and says why."""

import msgspec
from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop, fingerprint
from facecase.cases.edit import Edit
from facecase.cases.records import Case
from facecase.cases.removal import remove_person
from facecase.errors import Refused
from facecase.reviews.records import Outcome, Result, outcome, reviewers
from facecase.store import keys
from facecase.visits.records import StoredVisit, VisitRecord, find_visit, kept_look, save_visit, stored_visits

_NOT_RESTORABLE = (
    "that review removed an earlier verdict's case, whose picture is no longer kept: give the right verdict instead"
)


def undo(base: CaseBase, edit: Edit, review_id: str, undone_id: str) -> Outcome:
    """Removes the case and the person that a review made, and brings back its visits and the cases that it removed."""
    undone = outcome(base, undone_id)
    if not undone or not undone.undoable:
        raise Refused("there is nothing to undo: that review is unknown, refused, undone already or too old")
    before = {visit.track: visit for visit in undone.visits}
    visits = stored_visits(base, before)
    overruled = {case.case_id for case in undone.overruled}
    for visit in visits:
        if visit.record.review != undone_id:
            raise Refused(f"a later review has judged that visit: undo that one first ({visit.record.review})")
        if set(before[visit.record.track].cases) - set(visit.record.cases) - overruled:
            raise Refused(_NOT_RESTORABLE)
    restored = [found for case in undone.overruled if (found := _restored(base, case, before, edit.by))]

    made = base.case(undone.made) if undone.made else None
    person = base.person(made.person_id) if made and made.person_id and undone.result.new_person else None
    removed = None
    if person and not person.merged and base.cases(person.person_id) == [made]:
        remove_person(base, edit, person, withdrawn=True)
        removed = person.person_id
    elif made:
        edit.drop_case(made)
    for case, crop, descriptions in restored:
        edit.add_case(case, crop, descriptions)
    for visit in visits:
        new = _as_before(visit, before[visit.record.track])
        if new.person_id and (new.person_id == removed or base.forgotten([new.person_id])):
            new = replace(new, status="unknown", person_id=None)
        save_visit(edit.pipe, visit.record, new)
    done = Outcome(undone.result, logged_after=undone.logged_after)
    edit.pipe.set(keys.outcome(undone_id), msgspec.json.encode(done), keepttl=True)
    return Outcome(Result(review_id, "applied"))


def _as_before(visit: StoredVisit, was: VisitRecord) -> VisitRecord:
    """The visit may have gone on since the review, so one that had no verdict takes its latest event's word."""
    record = replace(visit.record, verdict=was.verdict, review=was.review, cases=was.cases)
    if was.verdict:
        return replace(record, status=was.status, person_id=was.person_id)
    group = was.group if visit.has_crop else None
    return replace(record, status=visit.event.status, person_id=visit.event.person_id, group=group)


def _restored(
    base: CaseBase, case: Case, before: dict[str, VisitRecord], by: str
) -> tuple[Case, Crop, dict[str, bytes]] | None:
    """A removed case with its picture, from the visit that it was made of. None where it would be gone anyway."""
    person = base.person(case.person_id) if case.person_id else None
    if case.person_id and not person:
        return None
    visit = find_visit(base, case.origin.removeprefix("event "))
    record = visit and before.get(visit.record.track, visit.record)
    if record and case.case_id not in record.cases:  # its own review has been undone
        return None
    look = record and kept_look(base, record.track)
    if not record or not look or fingerprint(look.crop.face().image.tobytes()) != case.fingerprint:
        raise Refused(_NOT_RESTORABLE)
    author = _author(base, case, record) or by
    case = replace(case, person_id=person.person_id if person else None, by=author)
    return case, look.crop, {look.method_key: look.description}


def _author(base: CaseBase, case: Case, visit: VisitRecord) -> str | None:
    """Walks back through a visit's reviews to the one that made the case."""
    while visit.review and (earlier := outcome(base, visit.review)) and earlier.visits:
        if earlier.made == case.case_id:
            return reviewers(base, [visit.review]).get(visit.review)
        visit = next((was for was in earlier.visits if was.track == visit.track), earlier.visits[0])
    return None
