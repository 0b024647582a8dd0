"""People, their cases, and the log of who changed them."""

import contextlib
from datetime import date
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query

from facecase.cases import changes, people
from facecase.cases.base import CaseBase
from facecase.cases.records import Change, last_day
from facecase.cases.records import Person as Record
from facecase.privacy.subjects import Forgotten
from facecase.visits.merging import merge_people
from facecase_services.web.api.answers import Body, Jpeg, Limit, Offset, answers, found
from facecase_services.web.photo_worker import Forget, PhotoWorker
from facecase_services.web.site import TheSite, You

router = APIRouter(prefix="/api")


class Person(msgspec.Struct):
    """`roster` is the roster that they came from, and `unlisted` the time since which it no longer has them.

    `last_day` is the server's date just before `expires`, as an edit would send it.
    """

    person: str
    person_id: str
    cases: int
    portrait: str | None
    created: str
    consent: str | None
    expires: str | None
    ref: str | None
    groups: tuple[str, ...]
    roster: str | None
    unlisted: str | None
    last_day: str | None


class Case(msgspec.Struct):
    case: str
    added: str
    by: str
    origin: str


class AuditLog(msgspec.Struct):
    """`names` are by id, for the first three people of each change, where they still exist."""

    changes: list[Change]
    next: str | None
    names: dict[str, str]


class PersonEdit(Body):
    person: str | None = None
    ref: str | None = None
    groups: list[str] | None = None
    consent: str | None = None
    expires: date | None = None


class Merger(Body):
    into: str


def _described(base: CaseBase, records: list[Record]) -> list[Person]:
    rows = zip(records, base.case_counts(records), base.portraits(records), strict=True)
    return [
        Person(
            one.name,
            one.person_id,
            cases,
            portrait,
            one.created,
            one.consent,
            one.expires,
            one.ref,
            one.groups,
            one.roster,
            one.unlisted.since if one.unlisted else None,
            last_day(one.expires) if one.expires else None,
        )
        for one, cases, portrait in rows
    ]


def _record(site: TheSite, person_id: str) -> Record:
    return found(site.base.person(person_id) or site.base.with_ref(person_id), "person")


def _person(site: TheSite, person_id: str) -> Person:
    return _described(site.base, [_record(site, person_id)])[0]


@router.get("/people")
@answers
def list_people(
    site: TheSite,
    search: Annotated[str, Query(max_length=200)] = "",
    group: Annotated[str | None, Query(max_length=200)] = None,
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 1000,
) -> list[Person]:
    """People by name, with one of their cases as `portrait`.

    `search` keeps those whose name, ref or groups hold its words, in any order and whatever the accents.
    """
    return _described(site.base, site.base.people(search, offset, limit, group))


@router.get("/people/{person_id}")
@answers
def show_person(site: TheSite, person_id: str) -> Person:
    """One person, by id or ref, or the one into whom they were merged."""
    return _person(site, person_id)


@router.patch("/people/{person_id}")
@answers
def edit_person(site: TheSite, you: You, person_id: str, edit: PersonEdit) -> Person:
    """Changes the fields that are sent, or none if one is refused. Null clears any but the name."""
    fields = edit.model_dump(mode="json", exclude_unset=True)
    if (name := fields.pop("person", None)) is not None:
        fields["name"] = name
    if "groups" in fields:
        fields["groups"] = edit.groups or ()
    return _described(site.base, [people.update(site.base, _record(site, person_id).person_id, you.name, **fields)])[0]


@router.post("/people/{person_id}/merge")
@answers
def merge_person(site: TheSite, you: You, person_id: str, merger: Merger) -> Person:
    """Gives this person's cases and visits to the person whose id is `into`."""
    merge_people(site.base, _record(site, person_id).person_id, _record(site, merger.into).person_id, you.name)
    return _person(site, merger.into)


@router.delete("/people/{person_id}")
@answers
def forget_person(site: TheSite, you: You, person_id: str) -> Forgotten:
    """Erases a person as `facecase forget` does, and says what went, what is in doubt and what could not go."""
    job = Forget(_record(site, person_id).person_id, you.name)
    with contextlib.closing(PhotoWorker(site.settings)) as photo_worker:  # its own, so that no upload waits for it
        return msgspec.json.decode(photo_worker.do(job), type=Forgotten)


@router.get("/people/{person_id}/cases")
@answers
def list_cases(site: TheSite, person_id: str, offset: Offset = 0, limit: Limit = 500) -> list[Case]:
    """The faces kept of a person, oldest first: who added each, when and from what."""
    cases = site.base.cases(_record(site, person_id).person_id)[offset : offset + limit]
    return [Case(case.case_id, case.added, case.by, case.origin) for case in cases]


@router.get("/cases/{case}/face", response_class=Jpeg)
def see_case(site: TheSite, case: str) -> Jpeg:
    """A case's picture."""
    return Jpeg(found(site.base.crop(case), "case").jpeg)


@router.delete("/cases/{case}")
@answers
def remove_case(site: TheSite, you: You, case: str) -> None:
    """Removes one case."""
    people.remove_case(site.base, found(site.base.case(case), "case").case_id, you.name)


@router.get("/audit")
@answers
def read_audit_log(site: TheSite, cursor: str | None = None, limit: Limit = 100) -> AuditLog:
    """Who changed what, by id, newest first. Pass `next` as the `cursor` for older entries."""
    entries = changes.audit(site.base, cursor, limit)
    named = site.base.persons(person_id for _, change in entries for person_id in change.people[:3])
    names = {person_id: person.name for person_id, person in named.items()}
    return AuditLog([change for _, change in entries], entries[-1][0] if len(entries) == limit else None, names)
