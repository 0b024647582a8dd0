"""Changes to people who are already enrolled."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec.structs import replace

from facecase.cases.base import CaseBase, new_name
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Person, now
from facecase.errors import Refused
from facecase.events import timestamp
from facecase.names import printable
from facecase.store import keys

LONGEST_NOTE = 1000


def rename(base: CaseBase, person_id: str, name: str, by: str | None = None) -> Person:
    """Stored events keep the name that they were sent with."""
    name = new_name(name)

    def renamed(person: Person) -> Person:
        return replace(person, name=name, former_names=_other_names(name, person))

    return _update(base, person_id, "rename", by, renamed)


def set_consent(base: CaseBase, person_id: str, note: str | None, by: str | None = None) -> Person:
    """Records, in free text, what the person agreed to. None or an empty note removes it."""
    if len(note or "") > LONGEST_NOTE:
        raise Refused(f"a consent note has at most {LONGEST_NOTE} characters")
    text = printable(" ".join((note or "").split())) or None
    return _update(base, person_id, "consent", by, lambda person: replace(person, consent=text))


def set_expiry(base: CaseBase, person_id: str, date: str | None, by: str | None = None) -> Person:
    """Has the person forgotten when the local day `date` ends, or at an ISO 8601 time. None means never."""
    expires = _expiry(date.strip()) if date else None
    return _update(base, person_id, "expiry", by, lambda person: replace(person, expires=expires))


def merge(base: CaseBase, source_id: str, target_id: str, by: str | None = None) -> Person:
    """Gives the source's cases and visits to the target, whose name and expiry date stay."""

    def work(edit: Edit) -> Person:
        source, target = base.find(source_id), base.find(target_id)
        if source == target:
            raise Refused("those are one person already")
        held = base.fingerprints(target.person_id)
        for case in base.cases_about(source.person_id):
            if case.kind == "face" and case.fingerprint in held:
                edit.drop_case(case)
            else:
                edit.amend_case(case, person_id=target.person_id)
        merged = replace(
            target,
            created=min(source.created, target.created),
            consent=target.consent or source.consent,
            former_names=_other_names(target.name, target, source),
            merged=target.merged + source.ids,
        )
        edit.drop_person(source)
        edit.put_person(merged, target)
        edit.pipe.hset(keys.GONE, mapping=dict.fromkeys(source.ids, target.person_id))
        return merged

    return base.edit("merge", by, work)


def remove_case(base: CaseBase, case_id: str, by: str | None = None) -> Case:
    """Removes a face or a veto. The person stays, even with no case left."""

    def work(edit: Edit) -> Case:
        if not (case := base.case(case_id)):
            raise Refused("no case has that id: `facecase people cases NAME` lists a person's")
        edit.drop_case(case)
        return case

    return base.edit("remove-case", by, work)


def _update(base: CaseBase, person_id: str, action: str, by: str | None, change: Callable[[Person], Person]) -> Person:
    def work(edit: Edit) -> Person:
        old = base.find(person_id)
        if (new := change(old)) != old:
            edit.put_person(new, old)
        return new

    return base.edit(action, by, work)


def _other_names(name: str, *people: Person) -> tuple[str, ...]:
    return tuple(sorted({each for person in people for each in (person.name, *person.former_names)} - {name}))


def _expiry(text: str) -> str:
    try:
        whole_day = timedelta(days=1 if re.fullmatch(r"[0-9-]+", text) else 0)
        expires = timestamp((datetime.fromisoformat(text) + whole_day).timestamp())
    except (ValueError, OverflowError):
        raise Refused("write the expiry date as YYYY-MM-DD") from None
    if expires <= now():
        raise Refused("that expiry date has passed: to erase someone now, use `facecase forget`")
    return expires
