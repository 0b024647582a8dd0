"""The only code that writes people and cases, so that their indexes and the audit log always agree with them."""

from collections.abc import Mapping

import msgspec

from facecase.cases.crops import Crop
from facecase.cases.records import Case, Change, Person, now, seconds
from facecase.events import new_id
from facecase.names import name_key, printable
from facecase.store import keys
from facecase.store.store import Pipe, Store


class Edit:
    """The writes of one transaction, which become one `Change`."""

    def __init__(self, store: Store, pipe: Pipe, action: str, by: str) -> None:
        self.pipe = pipe
        self.action = action
        self.by = printable(by, 200)
        self.review: str | None = None
        self.subject: str | None = None
        self.always_logged = False
        self.people: dict[str, None] = {}
        self._cases: dict[str, None] = {}
        head, method_keys = store.ask_all([("GET", keys.HEAD), ("SMEMBERS", keys.METHODS)])
        self._head = (head or b"").decode(errors="replace")
        self._method_keys = [key.decode() for key in method_keys]

    def put_person(self, person: Person, old: Person | None = None) -> None:
        if old:
            self.drop_person(old)
        self.people[person.person_id] = None
        self.pipe.hset(keys.PEOPLE, person.person_id, msgspec.json.encode(person))
        self.pipe.zadd(keys.NAMES, {_name_entry(person): 0})
        if person.ref:
            self.pipe.hset(keys.REFS, name_key(person.ref), person.person_id)
        if person.expires:
            self.pipe.zadd(keys.EXPIRING, {person.person_id: seconds(person.expires)})

    def drop_person(self, person: Person) -> None:
        self.people[person.person_id] = None
        self.pipe.hdel(keys.PEOPLE, person.person_id)
        self.pipe.zrem(keys.NAMES, _name_entry(person))
        self.pipe.zrem(keys.EXPIRING, person.person_id)
        if person.ref:
            self.pipe.hdel(keys.REFS, name_key(person.ref))

    def add_case(self, case: Case, crop: Crop, descriptions: Mapping[str, bytes]) -> None:
        """`descriptions` are by method key."""
        self._list(case)
        self.pipe.hset(keys.CROPS, case.case_id, msgspec.msgpack.encode(crop))
        for method_key, description in descriptions.items():
            if method_key not in self._method_keys:
                self._method_keys.append(method_key)
                self.pipe.sadd(keys.METHODS, method_key)
            self.pipe.hset(keys.descriptions(method_key), case.case_id, description)

    def amend_case(self, case: Case, **fields: str) -> None:
        self._unlist(case)
        self._list(msgspec.structs.replace(case, **fields))

    def drop_case(self, case: Case) -> None:
        self._unlist(case)
        for key in (keys.CASES, keys.CROPS, *map(keys.descriptions, self._method_keys)):
            self.pipe.hdel(key, case.case_id)

    def finish(self) -> None:
        """Logs the change, unless nothing changed."""
        if self.always_logged or self.people or self._cases:
            touched = tuple(self.people), tuple(self._cases)
            change = Change(new_id(), self._head, now(), self.by, self.action, *touched, self.review, self.subject)
            self.pipe.setnx(keys.FORMAT, keys.FORMAT_VERSION)
            self.pipe.xadd(keys.CHANGES, {"json": msgspec.json.encode(change)})
            self.pipe.set(keys.HEAD, change.change_id)

    def _list(self, case: Case) -> None:
        self._touch(case)
        self.pipe.hset(keys.CASES, case.case_id, msgspec.json.encode(case))
        if case.kind == "face" and case.person_id:
            self.pipe.hset(keys.owned(case.person_id), case.case_id, case.fingerprint)
            self.pipe.zadd(keys.PHOTOS, {_photo_entry(case): 0})
        else:
            self.pipe.zadd(keys.VETOES, {case.case_id: seconds(case.added)})

    def _unlist(self, case: Case) -> None:
        self._touch(case)
        if case.kind == "face" and case.person_id:
            self.pipe.hdel(keys.owned(case.person_id), case.case_id)
            self.pipe.zrem(keys.PHOTOS, _photo_entry(case))
        else:
            self.pipe.zrem(keys.VETOES, case.case_id)

    def _touch(self, case: Case) -> None:
        self._cases[case.case_id] = None
        if case.person_id:
            self.people[case.person_id] = None


def _name_entry(person: Person) -> str:
    return f"{name_key(person.name)}\0{person.person_id}"


def _photo_entry(case: Case) -> str:
    return f"{case.fingerprint}\0{case.case_id}"
