"""Forgetting someone. One transaction removes the person and notes the erasure; `scrubbing` then removes the traces."""

import time

from facecase.archive.exports import exports_holding
from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Case
from facecase.cases.removal import own_names, remove_person
from facecase.names import name_key
from facecase.privacy.scrubbing import finish_erasures
from facecase.reviews.records import Outcome, Result, settle
from facecase.settings import Settings
from facecase.store import keys


def forget(base: CaseBase, settings: Settings, person_id: str, by: str | None = None) -> list[str]:
    """Erases a person, and returns a line for each copy that is out of reach.

    They are no longer recognised once the first step is done. If the rest is cut short, any running `match` or the
    next `forget` finishes it.
    """
    from facecase.privacy.lookalikes import lookalikes  # the page forgets seldom, and need not carry the methods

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
        names = {name_key(current.name), *own_names(base, current)}
        for review_id, fields in base.all_entries(keys.REVIEWS, page=10):
            if _subjects(fields) & {*current.ids, *names} and not base.ask("EXISTS", keys.outcome(review_id)):
                settle(edit.pipe, settings, Outcome(Result(review_id, "refused", "its person has been forgotten")))

    base.edit("forget", by, work, keys.RESULTS)
    return finish_erasures(base) + exports


def _subjects(fields: dict[bytes, bytes]) -> set[str]:
    """Whom a waiting review names, even if it is malformed."""
    return {
        name_key(value[:4000].decode(errors="replace"))
        for key, value in fields.items()
        if key.lower() in (b"person", b"person_id")
    }
