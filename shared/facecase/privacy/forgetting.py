"""Forgetting someone. One transaction removes the person and notes the erasure; `scrubbing` then removes the traces."""

from collections.abc import Callable, Sequence

import msgspec

from facecase.archive.exports import exports_holding
from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Person
from facecase.cases.removal import Erasure, own_names, remove_person
from facecase.events import new_id
from facecase.names import name_key
from facecase.privacy.lookalikes import finder_for
from facecase.privacy.scrubbing import finish_erasures
from facecase.privacy.subjects import Forgotten, Selection, subject_of
from facecase.reviews.records import Outcome, Result, settle
from facecase.settings import Settings
from facecase.store import keys
from facecase.visits.records import bar_tracks, count_visits, visit_records
from facecase.visits.scenes import SceneFolder


def forget(base: CaseBase, settings: Settings, person_id: str, by: str | None = None) -> Forgotten:
    """Erases a person, with the nameless visits and the vetoes that surely show their face.

    They are no longer recognised once the first step is done. If the rest is cut short, any running `match` or the
    next `forget` finishes it.
    """
    person = base.find(person_id)
    subject = subject_of(base, person, finder_for(base, settings).of_person(person))
    erased = erase(base, settings, subject.selection(), by)
    return msgspec.structs.replace(
        erased, doubtful_visits=subject.doubtful_visits, doubtful_cases=subject.doubtful_cases
    )


def erase(base: CaseBase, settings: Settings, selection: Selection, by: str | None = None) -> Forgotten:
    """Erases exactly what was selected, and looks for nothing more."""
    erased = _begin(base, settings, selection, by)
    copies = finish_here(base, settings) + erased.not_erased
    return msgspec.structs.replace(erased, not_erased=list(dict.fromkeys(copies)))


def finish_here(base: CaseBase, settings: Settings) -> list[str]:
    """As `finish_erasures`, with this host's scenes and clips. Every other host deletes its own."""
    try:
        return finish_erasures(base)
    finally:
        SceneFolder(settings).delete_erased(base)


def forget_each(
    base: CaseBase, settings: Settings, people: Sequence[Person], by: str, is_due: Callable[[Person], bool]
) -> tuple[dict[str, Forgotten], list[str]]:
    """Forgets many people with one scrub and one rewrite of the files. `is_due` is asked again at the last moment.

    It returns what was erased of each, by id, and the copies that are out of reach.
    """
    finder, results = finder_for(base, settings), {}
    for person in people:
        subject = subject_of(base, person, finder.of_person(person))
        if (erased := _begin(base, settings, subject.selection(), by, is_due)).person_id:
            results[person.person_id] = msgspec.structs.replace(erased, doubtful_visits=subject.doubtful_visits)
    return results, finish_here(base, settings) if results else []


def _begin(
    base: CaseBase,
    settings: Settings,
    selection: Selection,
    by: str | None,
    is_due: Callable[[Person], bool] = lambda _: True,
) -> Forgotten:
    def work(edit: Edit) -> Forgotten:
        person = base.person(selection.person_id) if selection.person_id else None
        if selection.person_id and not (person and is_due(person)):  # another host was first
            return Forgotten()
        visits = visit_records(base, selection.visits)
        ids = {*selection.cases, *(case_id for visit in visits for case_id in visit.cases)}
        vetoes = [case for case in base.records(keys.CASES, ids, Case).values() if case.kind != "face"]
        for veto in vetoes:
            edit.drop_case(veto)
        if selection.cases:
            edit.pipe.hdel(keys.LAST_FACES, *selection.cases)
        bar_tracks(edit.pipe, [visit.track for visit in visits])
        edit.always_logged = True
        erased = Forgotten(other_visits=len(visits), vetoes=len(vetoes))
        if not person:
            edit.pipe.hset(keys.ERASURES, new_id(), msgspec.json.encode(Erasure()))
            return erased
        copies = [str(export) for export in exports_holding(base, person) if not export.deleted]
        if person.roster and not person.unlisted:
            copies.append("the roster that they came from: take their row out, or its next run enrols them again")
        remove_person(base, edit, person, copies=copies)
        _refuse_reviews(base, settings, edit, person)
        return msgspec.structs.replace(
            erased,
            person_id=person.person_id,
            cases=base.case_counts([person])[0],
            visits=count_visits(base, person),
            not_erased=copies,
        )

    return base.edit("forget", by, work, keys.RESULTS)


def _refuse_reviews(base: CaseBase, settings: Settings, edit: Edit, person: Person) -> None:
    """Settles the waiting reviews that name the person, even malformed ones."""
    names = {*person.ids, name_key(person.name), *own_names(base, person), name_key(person.ref or person.name)}
    for review_id, fields in base.all_entries(keys.REVIEWS, page=10):
        given = (value for key, value in fields.items() if key.lower() in (b"person", b"person_id"))
        named = {name_key(value[:4000].decode(errors="replace")) for value in given}
        if named & names and not base.ask("EXISTS", keys.outcome(review_id)):
            settle(edit.pipe, settings, Outcome(Result(review_id, "refused", "its person has been forgotten")))
