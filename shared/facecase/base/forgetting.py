"""Forgetting someone. One transaction removes the person and notes the erasure; `scrubbing` then removes the traces."""

import time

import msgspec

from facecase.base import keys
from facecase.base.cases import CaseBase
from facecase.base.edit import Edit
from facecase.base.exports import exports_holding
from facecase.base.records import Case, Person
from facecase.base.reviews import Outcome, Result, settle
from facecase.base.scrubbing import Erasure, finish_erasures
from facecase.names import name_key
from facecase.settings import Settings


def forget(base: CaseBase, settings: Settings, person_id: str, by: str | None = None) -> list[str]:
    """Erases a person, and returns a line for each copy that is out of reach.

    They are no longer recognised once the first step is done. If the rest is cut short, any running `match` or the
    next `forget` finishes it.
    """
    from facecase.base.lookalikes import lookalikes  # the page forgets seldom, and need not carry the methods

    person = base.find(person_id)
    tracks, vetoes = lookalikes(base, settings, person)
    exports = [str(export) for export in exports_holding(base, person) if not export.deleted]

    def work(edit: Edit) -> None:
        if not (current := base.person(person.person_id)):
            return
        remove_person(base, edit, current)
        for veto in base.records(keys.CASES, vetoes, Case).values():
            edit.drop_case(veto)
        if tracks:
            edit.pipe.zadd(keys.ERASED_TRACKS, dict.fromkeys(tracks, time.time()))
        names = {name_key(current.name), *_own_names(base, current)}
        for review_id, fields in base.all_entries(keys.REVIEWS, page=10):
            if _subjects(fields) & {*current.ids, *names} and not base.ask("EXISTS", keys.outcome(review_id)):
                settle(edit.pipe, settings, Outcome(Result(review_id, "refused", "its person has been forgotten")))

    base.edit("forget", by, work, keys.RESULTS)
    return finish_erasures(base) + exports


def remove_person(base: CaseBase, edit: Edit, person: Person, *, withdrawn: bool = False) -> None:
    """From here on no matcher names them, and no event or review in flight stores anything of them."""
    for case in base.cases_about(person.person_id):
        edit.drop_case(case)
    edit.drop_person(person)
    edit.pipe.delete(keys.owned(person.person_id))
    edit.pipe.hset(keys.GONE, mapping=dict.fromkeys(person.ids, ""))
    if withdrawn:
        edit.pipe.hset(keys.WITHDRAWN, person.person_id, "")
    erasure = Erasure(person.ids, () if withdrawn else _own_names(base, person))
    edit.pipe.hset(keys.ERASURES, person.person_id, msgspec.json.encode(erasure))


def _own_names(base: CaseBase, person: Person) -> tuple[str, ...]:
    """The keys of their names, past and present, that nobody else has."""
    names = person.name, *person.former_names
    return tuple(name_key(name) for name in names if all(other == person for other in base.named(name)))


def _subjects(fields: dict[bytes, bytes]) -> set[str]:
    """Whom a waiting review names, even if it is malformed."""
    return {
        name_key(value[:4000].decode(errors="replace"))
        for key, value in fields.items()
        if key.lower() in (b"person", b"person_id")
    }
