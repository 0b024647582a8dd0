"""Takes a person out of the case base, and notes that their traces remain. `privacy.scrubbing` removes those."""

from collections.abc import Sequence

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Person
from facecase.names import name_key
from facecase.store import keys


class Erasure(msgspec.Struct, frozen=True):
    """A person whose traces remain, and the `copies` of them that cannot be erased.

    Its ids and names are dropped before Redis rewrites its files, and the rest after that.
    """

    ids: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()


def erasures_pending(base: CaseBase) -> bool:
    return bool(base.ask("EXISTS", keys.ERASURES))


def remove_person(
    base: CaseBase, edit: Edit, person: Person, *, withdrawn: bool = False, copies: Sequence[str] = ()
) -> None:
    """From here on no matcher names them, and no event or review in flight stores anything of them."""
    for case in base.cases_about(person.person_id):
        edit.drop_case(case)
    edit.drop_person(person)
    edit.pipe.delete(keys.owned(person.person_id))
    edit.pipe.hdel(keys.LAST_FACES, *person.ids)
    edit.pipe.hset(keys.GONE, mapping=dict.fromkeys(person.ids, ""))
    if withdrawn:
        edit.pipe.hset(keys.WITHDRAWN, person.person_id, "")
    erasure = Erasure(person.ids, () if withdrawn else own_names(base, person), tuple(copies))
    edit.pipe.hset(keys.ERASURES, person.person_id, msgspec.json.encode(erasure))


def own_names(base: CaseBase, person: Person) -> tuple[str, ...]:
    """The keys of their names, past and present, that nobody else has."""
    names = person.name, *person.former_names
    return tuple(name_key(name) for name in names if all(other == person for other in base.named(name)))


def keep_last_face(base: CaseBase, edit: Edit, case: Case) -> None:
    """Sets a person's only case aside as it is removed. It names nobody, but lets forgetting find their visits."""
    is_last = case.person_id and base.texts("HKEYS", keys.owned(case.person_id)) == [case.case_id]
    if is_last and (crop := base.crop(case.case_id)):
        edit.pipe.hset(keys.LAST_FACES, case.person_id, msgspec.msgpack.encode(crop))


def last_face(base: CaseBase, person_id: str) -> Crop | None:
    return base.parse(base.fields(keys.LAST_FACES, [person_id]).get(person_id), Crop, msgspec.msgpack.decode)
