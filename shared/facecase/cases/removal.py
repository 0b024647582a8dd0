"""Takes a person out of the case base, and notes that their traces remain. `privacy.scrubbing` removes those."""

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Person
from facecase.names import name_key
from facecase.store import keys


class Erasure(msgspec.Struct, frozen=True):
    """A person whose traces remain. It is emptied before Redis rewrites its files, and removed after."""

    ids: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


def erasures_pending(base: CaseBase) -> bool:
    return bool(base.ask("EXISTS", keys.ERASURES))


def remove_person(base: CaseBase, edit: Edit, person: Person, *, withdrawn: bool = False) -> None:
    """From here on no matcher names them, and no event or review in flight stores anything of them."""
    for case in base.cases_about(person.person_id):
        edit.drop_case(case)
    edit.drop_person(person)
    edit.pipe.delete(keys.owned(person.person_id))
    edit.pipe.hset(keys.GONE, mapping=dict.fromkeys(person.ids, ""))
    if withdrawn:
        edit.pipe.hset(keys.WITHDRAWN, person.person_id, "")
    erasure = Erasure(person.ids, () if withdrawn else own_names(base, person))
    edit.pipe.hset(keys.ERASURES, person.person_id, msgspec.json.encode(erasure))


def own_names(base: CaseBase, person: Person) -> tuple[str, ...]:
    """The keys of their names, past and present, that nobody else has."""
    names = person.name, *person.former_names
    return tuple(name_key(name) for name in names if all(other == person for other in base.named(name)))
