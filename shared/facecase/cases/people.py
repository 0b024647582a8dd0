"""Changes to people who are already enrolled."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from facecase.cases.base import CaseBase, new_name
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Person, now
from facecase.cases.removal import keep_last_face
from facecase.errors import Refused
from facecase.events import timestamp
from facecase.names import clean_groups, clean_name, printable
from facecase.store import keys

LONGEST_NOTE = 1000

_ACTIONS = {"name": "rename", "consent": "consent", "expires": "expiry", "ref": "ref", "groups": "groups"}
"""The audit log's word for a change of one field. A change of several is an `edit`."""


def update(
    base: CaseBase,
    who: str,
    by: str | None = None,
    *,
    name: str | UnsetType = UNSET,
    ref: str | UnsetType | None = UNSET,
    groups: Iterable[str] | UnsetType = UNSET,
    consent: str | UnsetType | None = UNSET,
    expires: str | UnsetType | None = UNSET,
) -> Person:
    """Changes the given fields in one transaction, so a refusal changes nothing. None or empty text clears a field.

    The person is forgotten when the local day `expires` ends, or at that ISO 8601 time. Stored events keep the name,
    ref and groups that they were sent with.
    """
    fields: dict[str, Any] = {}
    if name is not UNSET:
        fields["name"] = new_name(name)
    if ref is not UNSET:
        fields["ref"] = clean_name(ref, "ref") if ref else None
    if groups is not UNSET:
        fields["groups"] = clean_groups(groups)
    if expires is not UNSET:
        fields["expires"] = expiry_time(expires.strip()) if expires else None
        if expires and fields["expires"] <= now():
            raise Refused("that expiry date has passed: to erase someone now, use `facecase forget`")

    def work(edit: Edit) -> Person:
        old = base.find(who)
        new = changed(old, **fields)
        if consent is not UNSET and consent != old.consent:  # a merge may have left a longer note than can be typed
            new = replace(new, consent=clean_note(consent or ""))
        if new.ref and (holder := base.with_ref(new.ref)) and holder != old:
            raise Refused(f"{holder.name} has the ref {holder.ref} already")
        if old.roster and not new.ref:  # no row can mean them any more
            new = replace(new, roster=None, roster_photo=None, unlisted=None)
            if old.unlisted and expires is UNSET:
                new = replace(new, expires=old.unlisted.expires)
        if actions := [action for field, action in _ACTIONS.items() if getattr(new, field) != getattr(old, field)]:
            edit.action = actions[0] if len(actions) == 1 else "edit"
            edit.put_person(new, old)
        return new

    return base.edit("edit", by, work)


def rename(base: CaseBase, who: str, name: str, by: str | None = None) -> Person:
    return update(base, who, by, name=name)


def set_consent(base: CaseBase, who: str, note: str | None, by: str | None = None) -> Person:
    return update(base, who, by, consent=note)


def set_expiry(base: CaseBase, who: str, date: str | None, by: str | None = None) -> Person:
    return update(base, who, by, expires=date)


def changed(person: Person, **fields: Any) -> Person:
    """The person with other values. A name that they lose becomes a former name."""
    new = replace(person, **fields)
    return replace(new, former_names=_other_names(new.name, person))


def merge(base: CaseBase, source_id: str, target_id: str, by: str | None = None) -> Person:
    """Gives the source's cases and visits to the target, whose name stays.

    The earlier expiry date holds. Both consent notes and all groups are kept, and so is a ref that either has.
    """

    def work(edit: Edit) -> Person:
        source, target = base.find(source_id), base.find(target_id)
        if source == target:
            raise Refused("those are one person already")
        if source.ref and target.ref:
            raise Refused(
                f"they have different refs, {source.ref} and {target.ref}: if they are one person, remove one first"
            )
        listed = source if source.ref else target
        held = base.fingerprints(target.person_id)
        for case in base.cases_about(source.person_id):
            if case.kind == "face" and case.fingerprint in held:
                edit.drop_case(case)
            else:
                edit.amend_case(case, person_id=target.person_id)
        merged = replace(
            target,
            created=min(source.created, target.created),
            consent="; ".join(dict.fromkeys(filter(None, (target.consent, source.consent)))) or None,
            expires=_earliest(source.expires, target.expires),
            ref=listed.ref,
            groups=clean_groups(target.groups + source.groups),
            roster=listed.roster,
            roster_photo=listed.roster_photo,
            unlisted=listed.unlisted
            and replace(listed.unlisted, expires=_earliest(source.own_expiry, target.own_expiry)),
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
        keep_last_face(base, edit, case)
        edit.drop_case(case)
        return case

    return base.edit("remove-case", by, work)


def _other_names(name: str, *people: Person) -> tuple[str, ...]:
    return tuple(sorted({each for person in people for each in (person.name, *person.former_names)} - {name}))


def _earliest(*times: str | None) -> str | None:
    return min(filter(None, times), default=None)


def clean_note(note: str) -> str | None:
    """A consent note as it is stored: on one line, and None if empty."""
    if len(note) > LONGEST_NOTE:
        raise Refused(f"a consent note has at most {LONGEST_NOTE} characters")
    return printable(" ".join(note.split())) or None


def expiry_time(text: str) -> str:
    """The stored time for an ISO 8601 time, or for the end of a local day."""
    try:
        whole_day = timedelta(days=1 if re.fullmatch(r"[0-9-]+", text) else 0)
        return timestamp((datetime.fromisoformat(text) + whole_day).timestamp())
    except (ValueError, OverflowError):
        raise Refused("write the expiry date as YYYY-MM-DD") from None
