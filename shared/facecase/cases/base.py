"""The case base: people, and the faces kept of them."""

import contextlib
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import msgspec

from facecase.cases.crops import Crop, fingerprint
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Person, local_user, now
from facecase.errors import Refused
from facecase.events import new_id
from facecase.names import clean_name, has_words, name_key, printable, search_words
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.connection import connect, server_info
from facecase.store.store import Pipe, Store, batches

if TYPE_CHECKING:  # listing people needs no OpenCV
    from facecase.methods import Description
    from facecase.vision.face import Face

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NewCase:
    """A face to keep for `person`: an id, a ref, or a name, which makes a new person if nobody has it.

    `origin` says where it came from, such as a file's path. `fingerprint` tells one photo from another, and by
    default comes from the face's pixels. Without a `description`, each matcher makes its own. A new person
    gets the id `new_id`, if that is given. With `namesake` they are new even if someone has the name.
    """

    person: str
    face: "Face"
    description: "Description | None" = None
    method_key: str = ""
    origin: str = ""
    fingerprint: str | None = None
    new_id: str | None = None
    namesake: bool = False


@dataclass(frozen=True)
class Added:
    """What became of a `NewCase`. `new_case` is false where the person had that photo already."""

    person: Person
    case_id: str
    new_person: bool
    new_case: bool


class CaseBase(Store):
    """Any number of threads, processes and hosts may use one base. `by` is the audit log's 'who'."""

    _durability_checked = False

    def edit(self, action: str, by: str | None, work: Callable[[Edit], T], *watched: str) -> T:
        """Runs `work` as one transaction, which no other edit overlaps."""

        def attempt(pipe: Pipe) -> T:
            edit = Edit(self, pipe, action, by or local_user())
            result = work(edit)
            edit.finish()
            return result

        return self.transact(attempt, keys.HEAD, keys.METHODS, *watched)

    def add_person(self, name: str, by: str | None = None) -> Person:
        """A new person without cases, even if another has that name."""
        person = Person(new_id(), clean_name(name), now())
        self.edit("enroll", by, lambda edit: edit.put_person(person))
        return person

    def add_case(self, new: NewCase, by: str | None = None) -> Added:
        (result,) = self.add_cases([new], by)
        if isinstance(result, Refused):
            raise result
        return result

    def add_cases(self, cases: Iterable[NewCase], by: str | None = None) -> list[Added | Refused]:
        """One result a case, in order. What is returned is stored."""
        self.warn_unless_durable()
        return [result for batch in batches(cases, 100) for result in self._add_batch(batch, by)]

    def _add_batch(self, batch: list[NewCase], by: str | None) -> list[Added | Refused]:
        crops = [Crop.of(new.face) for new in batch]

        def work(edit: Edit) -> list[Added | Refused]:
            made: dict[str, Person] = {}
            photos: dict[str, dict[str, str]] = {}

            def add(new: NewCase, crop: Crop) -> Added:
                found = made.get(name_key(new.person)) or self.lookup((new.namesake and new.new_id) or new.person)
                if not found and _is_id(new.person) and self.forgotten([new.person]):
                    raise Refused("its person has been forgotten")
                person = found or Person(new.new_id or new_id(), new_name(new.person), now())
                if not found:
                    edit.put_person(made.setdefault(name_key(new.person), person))
                if person.person_id not in photos:
                    photos[person.person_id] = self.fingerprints(person.person_id) if found else {}
                mark, known = new.fingerprint or fingerprint(new.face.image.tobytes()), photos[person.person_id]
                if mark in known:
                    return Added(person, known[mark], False, False)
                case = Case(new_id(), "face", person.person_id, now(), edit.by, printable(new.origin), mark)
                edit.add_case(case, crop, {new.method_key: new.description.data} if new.description else {})
                known[mark] = case.case_id
                return Added(person, case.case_id, not found, True)

            results: list[Added | Refused] = []
            for new, crop in zip(batch, crops, strict=True):
                try:
                    results.append(add(new, crop))
                except Refused as refusal:
                    results.append(refusal)
            return results

        return self.edit("enroll", by, work)

    def warn_unless_durable(self) -> None:
        if not self._durability_checked:
            with self.redis() as client:
                if server_info(client).get("aof_enabled") == 0:
                    log.warning("this Redis can lose cases when it restarts: set appendonly yes and appendfsync always")
            self._durability_checked = True

    def person(self, person_id: str) -> Person | None:
        """The person with this id, or the one into whom they were merged."""
        return self.persons([person_id]).get(person_id)

    def persons(self, ids: Iterable[str]) -> dict[str, Person]:
        """As `person`, for many ids. Those of nobody are left out."""
        ids = set(ids)
        found = self.records(keys.PEOPLE, ids, Person)
        heirs = {old: heir.decode() for old, heir in self.fields(keys.GONE, ids - found.keys()).items()}
        living = self.records(keys.PEOPLE, heirs.values(), Person)
        return found | {old: living[heir] for old, heir in heirs.items() if heir in living}

    def forgotten(self, ids: Iterable[str]) -> set[str]:
        return {person_id for person_id, heir in self.fields(keys.GONE, ids).items() if not heir}

    def withdrawn(self, ids: Iterable[str]) -> set[str]:
        """Those forgotten people whom a review had made and an undo took back. Their visits stay, without a name."""
        return set(self.fields(keys.WITHDRAWN, ids))

    def named(self, name: str) -> list[Person]:
        """Everyone of this name, in any Unicode form or letter case."""
        return self._listed(self.texts(*_named(name_key(name))))

    def starting_with(self, text: str) -> dict[str, str]:
        """The `name_key` of everyone whose name begins with `text`, by id."""
        key = name_key(text).encode()
        entries = self.texts("ZRANGE", keys.NAMES, b"[" + key, b"(" + key + b"\xff", "BYLEX")
        return {person_id: name for name, _, person_id in (entry.rpartition("\0") for entry in entries)}

    def with_ref(self, ref: str) -> Person | None:
        """The person who has this ref, in any letter case."""
        person_id = self.ask("HGET", keys.REFS, name_key(ref))
        return self.person(person_id.decode(errors="replace")) if person_id else None

    def lookup(self, who: str) -> Person | None:
        """The person with this id, ref or name, if any. Raises `Refused` where that could mean several people."""
        if _is_id(who):
            return self.person(who) or self.with_ref(who)
        key = name_key(who)
        entries, holder_id = self.ask_all([_named(key), ("HGET", keys.REFS, key)])
        found = self._listed([entry.decode(errors="replace") for entry in entries])
        if (holder := holder_id and self.person(holder_id.decode(errors="replace"))) and holder not in found:
            found.append(holder)
        if len(found) > 1:
            ids = ", ".join(person.person_id for person in found[:10])
            meant = "have the name or ref" if holder else "are called"
            raise Refused(f"{len(found)} people {meant} {found[0].name}: use one of their ids ({ids})")
        return found[0] if found else None

    def find(self, who: str) -> Person:
        """As `lookup`, but raises `Refused` where there is nobody."""
        if person := self.lookup(who):
            return person
        raise Refused(f"nobody has the name, ref or id {printable(who, 200)}: `facecase people` lists everyone")

    def people(
        self, search: str = "", offset: int = 0, limit: int | None = None, group: str | None = None
    ) -> list[Person]:
        """People by name. `search` keeps those whose name, ref and groups hold its words, and `group` its members."""
        end = None if limit is None else offset + limit
        words = search_words(search)
        if not words and not group:
            return self._listed(self.texts("ZRANGE", keys.NAMES, offset, (end or 0) - 1)) if end != 0 else []
        found = {
            (name_key(person.name), person.person_id): person
            for person in self.scan(keys.PEOPLE, Person)
            if not group or name_key(group) in map(name_key, person.groups)
            if has_words(" ".join((person.name, person.ref or "", *person.groups)), words)
        }
        return [found[key] for key in sorted(found)[offset:end]]

    def _listed(self, name_entries: Sequence[str]) -> list[Person]:
        ids = (entry.rpartition("\0")[2] for entry in name_entries)
        return [person for batch in batches(ids, 2000) for person in self.records(keys.PEOPLE, batch, Person).values()]

    def count_people(self) -> int:
        return self.ask("HLEN", keys.PEOPLE)

    def case_counts(self, people: Iterable[Person]) -> list[int]:
        return self.ask_all(("HLEN", keys.owned(person.person_id)) for person in people)

    def portraits(self, people: Iterable[Person]) -> list[str | None]:
        """The id of one case of each person, to show beside their name."""
        owned = self.ask_all(("HKEYS", keys.owned(person.person_id)) for person in people)
        return [cases[0].decode() if cases else None for cases in owned]

    def fingerprints(self, person_id: str) -> dict[str, str]:
        """The id of a person's case for each of their photos' fingerprints."""
        return {mark.decode(): case.decode() for case, mark in self.ask("HGETALL", keys.owned(person_id)).items()}

    def holders(self, fingerprints: Iterable[str]) -> dict[str, set[Person]]:
        """Everyone who has a case of each of these photos. Those that nobody has are left out."""
        pages = self.ask_all(("ZRANGE", keys.PHOTOS, f"[{mark}\0", f"({mark}\1", "BYLEX") for mark in fingerprints)
        ids = (entry.rpartition(b"\0")[2].decode(errors="replace") for page in pages for entry in page)
        cases = self.records(keys.CASES, ids, Case).values()
        people = self.persons(case.person_id for case in cases if case.person_id)
        found: dict[str, set[Person]] = {}
        for case in cases:
            if case.person_id in people:
                found.setdefault(case.fingerprint, set()).add(people[case.person_id])
        return found

    def case(self, case_id: str) -> Case | None:
        return self.records(keys.CASES, [case_id], Case).get(case_id)

    def cases(self, person_id: str) -> list[Case]:
        """A person's faces, oldest first."""
        found = self.records(keys.CASES, self.texts("HKEYS", keys.owned(person_id)), Case)
        return sorted(found.values(), key=lambda case: (case.added, case.case_id))

    def vetoes(self) -> list[Case]:
        """The `not` and `stranger` cases, oldest first."""
        return list(self.records(keys.CASES, self.texts("ZRANGE", keys.VETOES, 0, -1), Case).values())

    def cases_about(self, person_id: str) -> list[Case]:
        """A person's faces, and the faces that are `not` them."""
        return self.cases(person_id) + [veto for veto in self.vetoes() if veto.person_id == person_id]

    def crop(self, case_id: str) -> Crop | None:
        return self.parse(self.fields(keys.CROPS, [case_id]).get(case_id), Crop, msgspec.msgpack.decode)

    def descriptions(self, method_key: str, case_ids: Iterable[str]) -> dict[str, "Description"]:
        """The cached descriptions of those cases that have one."""
        from facecase.methods import Description

        return {case: Description(data) for case, data in self.fields(keys.descriptions(method_key), case_ids).items()}

    def cache_descriptions(self, method_key: str, descriptions: dict[str, "Description"]) -> None:
        """Caches the descriptions of those cases that still exist."""

        def work(pipe: Pipe) -> None:
            pipe.sadd(keys.METHODS, method_key)
            for case in self.fields(keys.CASES, descriptions):
                pipe.hset(keys.descriptions(method_key), case, descriptions[case].data)

        self.transact(work, keys.HEAD)


@contextlib.contextmanager
def open_base(settings: Settings) -> Iterator[CaseBase]:
    with connect(settings) as client:
        yield CaseBase(client)


def _named(key: str) -> tuple[str, ...]:
    """The command that lists the entries of one name."""
    return "ZRANGE", keys.NAMES, f"[{key}\0", f"({key}\1", "BYLEX"


def _is_id(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{32}", text) is not None


def new_name(text: str) -> str:
    """The name for a new person. The id of someone who has been forgotten meanwhile must not become one."""
    if _is_id(text):
        raise Refused("nobody has that id: `facecase people` lists everyone")
    return clean_name(text)
