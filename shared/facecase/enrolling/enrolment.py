"""Adds photos of people to the case base."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from facecase.cases.base import Added, CaseBase, NewCase
from facecase.cases.crops import fingerprint
from facecase.cases.records import Person
from facecase.enrolling.enrolled import Enrolled
from facecase.errors import Refused
from facecase.host.parallel import in_order
from facecase.methods.examiner import Examiner
from facecase.names import clean_name, name_key
from facecase.store.store import batches
from facecase.vision.finding import Choice, choose, rivals
from facecase.vision.photos import PhotoSource, read_photo

_BATCH = 32


def enroll(
    base: CaseBase,
    examiner: Examiner,
    photos: Iterable[tuple[str, PhotoSource]],
    face: Choice | None = None,
    strip: bool = False,
    by: str | None = None,
) -> Iterator[Enrolled | Refused]:
    """Stores each photo for its person, who is a name or an id. One result a photo, in order, once it is stored.

    A name stays with the person whom it meant at first, so someone who is forgotten meanwhile does not come back.
    """
    photos = list(photos)
    ids, shared = _who_is_meant(base, (label for label, _ in photos))

    def prepare(labelled: tuple[str, PhotoSource]) -> tuple[NewCase, list[str]]:
        person, source = clean_name(labelled[0]), labelled[1]
        if reason := shared.get(name_key(person)):
            raise Refused(reason)
        photo = read_photo(source)
        pixels = fingerprint(photo.at_least(0)[0].tobytes())
        faces = examiner.faces(photo, strip)
        chosen = choose(faces, photo, face)
        probe = examiner.describe(chosen.face)
        notes = [f"a poor photo ({probe.reason}): add a better one"] if probe.reason else []
        if face is None and (others := rivals(faces, chosen)):
            notes.append(f"{len(others) + 1} faces of similar size: took the central one, and --face chooses another")
        # Unlike the crop's pixels, this stays the same under another detector.
        mark = fingerprint(f"{pixels} {[each is chosen for each in faces].index(True)}".encode())
        origin = os.fspath(source) if isinstance(source, str | os.PathLike) else "a photo"
        return NewCase(person, chosen.face, probe.description, examiner.method.key, origin, mark), notes

    for batch in batches(in_order(prepare, photos), _BATCH):
        cases = [each[0] for each in batch if not isinstance(each, Refused)]
        cases = [replace(case, person=ids.get(name_key(case.person), case.person)) for case in cases]
        stored = iter(base.add_cases(cases, by))
        holders = base.holders(case.fingerprint for case in cases if case.fingerprint)
        for each in batch:
            if isinstance(each, Refused):
                yield each
            elif isinstance(added := next(stored), Refused):
                yield added
            else:
                case, notes = each
                ids[name_key(case.person)] = added.person.person_id
                yield _enrolled(added, notes, holders.get(case.fingerprint or "", set()))


def _enrolled(added: Added, notes: list[str], holders: set[Person]) -> Enrolled:
    """`holders` are all who have this photo."""
    person = added.person
    if others := [other.name for other in holders if other.person_id != person.person_id]:
        whom = min(others) + (f" and {len(others) - 1} more" if len(others) > 1 else "")
        notes = [*notes, f"also enrolled as {whom}, which leaves this face unclear: merge them, or remove a case"]
    note = "; ".join(notes) or None
    return Enrolled(person.name, person.person_id, added.case_id, added.new_person, added.new_case, note)


def _who_is_meant(base: CaseBase, labels: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
    """By name key: the id of each label's person where they exist, and why a label that namesakes share is refused."""
    ids, shared = {}, {}
    for key, label in {name_key(label): label for label in labels}.items():
        try:
            if person := base.lookup(label):
                ids[key] = person.person_id
        except Refused as refusal:
            shared[key] = str(refusal)
    return ids, shared
