"""Adds photos of people to the case base."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from facecase.cases import people
from facecase.cases.base import Added, CaseBase, NewCase, new_name
from facecase.cases.recogniser import Recogniser
from facecase.enrolling.agreement import agreement
from facecase.enrolling.check import CheckedFace, FaceCheck, Match, SomeoneElse
from facecase.enrolling.enrolled import Enrolled
from facecase.enrolling.offered import OfferedFace, offered_face, origin_of
from facecase.enrolling.videos import best_few, video_faces
from facecase.errors import Doubtful, Refused
from facecase.events import new_id
from facecase.host.parallel import in_order
from facecase.methods.examiner import Examiner
from facecase.names import clean_name, name_key
from facecase.store.store import batches
from facecase.vision.finding import Choice
from facecase.vision.labels import unnumbered
from facecase.vision.photos import NotAPhoto, Photo, PhotoSource, read_file, read_photo

_BATCH = 32

_MOST_HELD = 200
"""Whether a folder shows one person is judged by this many of its photos."""

_NUMBERED_ALIKE = 4.0
"""The strength from which Ada_2 is Ada_1. It grows with the number of people whose names differ only by a number."""

_MOST_NUMBERED = 3
"""Where more people than this have one name but for a number, the numbers tell people apart, as in badge-017."""


@dataclass
class _Subject:
    """Whom a label means. `stored` is false until the base has them."""

    person_id: str
    name: str
    stored: bool
    namesake: bool = False


@dataclass
class _Photo:
    """A photo or a video on its way into the base. `place` is its position among those given."""

    place: int
    origin: str
    faces: list[OfferedFace] = field(default_factory=list)
    subject: _Subject | None = None
    notes: list[str] = field(default_factory=list)
    refusal: Refused | None = None


def enroll(
    base: CaseBase,
    examiner: Examiner,
    photos: Iterable[tuple[str, PhotoSource]],
    face: Choice | None = None,
    strip: bool = False,
    by: str | None = None,
    force: bool = False,
    new: bool = False,
    recogniser: Recogniser | None = None,
) -> Iterator[Enrolled | Refused]:
    """Stores each photo or video for its person: a name, a ref or an id. One result each, in order, once stored.

    A face that does not seem to be its person's is `Doubtful`, unless `force` is set. `new` makes a new person of
    each name. A name stays with the person whom it meant at first, so someone forgotten meanwhile does not come back.
    """
    photos = list(photos)
    places: dict[str, list[int]] = defaultdict(list)
    for place, (label, _) in enumerate(photos):
        places[name_key(label)].append(place)
    if recogniser is None:
        recogniser = Recogniser(base, examiner.settings, examiner.method)
    recogniser.refresh()
    check = FaceCheck(base, examiner.settings, recogniser)
    check.expect(len(places))
    enrolment = _Enrolment(base, check, examiner.method.key, force, by)
    subjects = {key: enrolment.subject(photos[theirs[0]][0], new) for key, theirs in places.items()}

    def examine(place: int) -> list[OfferedFace]:
        label, source = photos[place]
        if isinstance(subject := subjects[name_key(label)], Refused):
            raise subject
        content = source if isinstance(source, np.ndarray | Photo) else read_file(source)
        try:
            photo = read_photo(content)
        except NotAPhoto:
            if isinstance(content, bytes) and (faces := video_faces(examiner, content, face)):
                return faces
            raise
        return [offered_face(examiner, photo, face, strip)]

    def judged() -> Iterator[_Photo]:
        examined = in_order(examine, itertools.chain.from_iterable(places.values()))
        for key, theirs in places.items():
            for held in batches(zip(theirs, examined, strict=False), _MOST_HELD):
                group = [_photo(place, photos[place][1], faces) for place, faces in held]
                if not isinstance(subject := subjects[key], Refused):
                    enrolment.judge(subject, [each for each in group if not each.refusal], len(theirs) == 1)
                yield from group

    results: dict[int, Enrolled | Refused] = {}
    following = 0
    for batch in batches(judged(), _BATCH):
        results |= enrolment.store(batch)
        while following in results:
            yield results.pop(following)
            following += 1


def _photo(place: int, source: PhotoSource, faces: list[OfferedFace] | Refused) -> _Photo:
    if isinstance(faces, Refused):
        return _Photo(place, origin_of(source), refusal=faces)
    return _Photo(place, origin_of(source), faces)


class _Enrolment:
    """One run of `enroll`: what it has accepted so far counts as enrolled, whether or not it is stored yet."""

    def __init__(self, base: CaseBase, check: FaceCheck, method_key: str, force: bool, by: str | None) -> None:
        self._base = base
        self._method_key = method_key
        self._check = check
        self._force = force
        self._by = by
        self._accepted: dict[str, _Subject] = {}
        self._holders: dict[str, dict[str, str]] = defaultdict(dict)
        self._assorted: set[str] = set()
        self._families: dict[str, set[str]] = defaultdict(set)
        self._families_read: set[str] = set()
        self._renamed: dict[str, str] = {}

    def subject(self, label: str, new: bool) -> _Subject | Refused:
        try:
            if not new and (person := self._base.lookup(clean_name(label))):
                return _Subject(person.person_id, person.name, True)
            return _Subject(new_id(), new_name(label), False, new)
        except Refused as refusal:
            return refusal

    def judge(self, subject: _Subject, photos: list[_Photo], alone: bool) -> None:
        """Gives each photo of one label its subject or its refusal. `alone` says that the label has no other photo."""
        for photo in photos:
            self._pick_faces(photo)
        if not (photos := [photo for photo in photos if not photo.refusal]):
            return
        seen = [self._check.likeness(photo.faces[0].face, photo.faces[0].description) for photo in photos]
        order = list(range(len(photos)))
        new = not subject.stored and subject.person_id not in self._accepted
        if new and alone and not subject.namesake:
            holders, matches = self._holders_of(photos[0]), self._check.matches(seen[0])
            best = next(iter([Match(*holder, math.inf) for holder in holders.items()] or matches), None)
            same = best and self._same_but_for_a_number(subject, photos[0], best)
            self._judge(same or subject, photos[0], seen[0], holders, matches)
            return
        if len(photos) > 1 and (new or not self._has_faces(subject)):
            core = (agreed := agreement(self._check, seen)).core
            order.sort(key=lambda place: place not in core)
            if not agreed.one_person:
                self._assorted.add(subject.person_id)
            elif not self._force and (other := self._mostly_someone_else([seen[place] for place in core])):
                for photo in photos:
                    photo.refusal = other
                return
        for place in order:
            photo, likeness = photos[place], seen[place]
            self._judge(subject, photo, likeness, self._holders_of(photo), self._check.matches(likeness))

    def _pick_faces(self, photo: _Photo) -> None:
        if len(photo.faces) > 1:
            photo.faces, alone = best_few(self._check, photo.faces)
            if not alone and not self._force:
                photo.refusal = Doubtful("the video shows different people, of whom only the commonest can be kept")
        if poor := photo.faces[0].poor:
            photo.notes.append(f"a poor photo ({poor}): add a better one")

    def _has_faces(self, subject: _Subject) -> bool:
        return subject.person_id in self._accepted or bool(self._base.fingerprints(subject.person_id))

    def _judge(
        self, subject: _Subject, photo: _Photo, likeness: CheckedFace, holders: dict[str, str], matches: list[Match]
    ) -> None:
        if subject.person_id not in holders:
            try:
                if subject.person_id in self._assorted:
                    raise Doubtful("the photos under this name show different people")
                if holders:
                    person_id, name = min(holders.items())
                    raise SomeoneElse(f"this very photo is enrolled as {name} ({person_id})")
                self._check.judge(likeness, subject.person_id, matches)
                best = matches[0] if matches and matches[0].person_id != subject.person_id else None
                if best and best.strength >= self._check.needed_strength():
                    photo.notes.append(f"it is very like {best.name}: if they are one person, merge them")
            except Doubtful as doubt:
                if not self._force:
                    photo.refusal = doubt.with_traceback(None)
                    return
                photo.notes.append(f"kept by force, though {doubt}")
            self._families[name_key(unnumbered(subject.name))].add(subject.person_id)
            self._check.admit(likeness, subject.person_id, subject.name)
            self._holders[photo.faces[0].fingerprint][subject.person_id] = subject.name
            self._accepted[subject.person_id] = subject
        photo.subject = subject

    def _holders_of(self, photo: _Photo) -> dict[str, str]:
        """The names, by id, of all who have this very photo."""
        mark = photo.faces[0].fingerprint
        stored = self._base.holders([mark]).get(mark, ())
        return {person.person_id: person.name for person in stored if not person.unlisted} | self._holders.get(mark, {})

    def _mostly_someone_else(self, faces: list[CheckedFace]) -> Doubtful | None:
        """Else the few that match less plainly would become a second person with that face."""
        doubts = []
        for face in faces:
            try:
                self._check.judge(face, None, self._check.matches(face))
            except Doubtful as doubt:
                doubts.append(doubt.with_traceback(None))
        return doubts[0] if 2 * len(doubts) >= len(faces) else None

    def _same_but_for_a_number(self, subject: _Subject, photo: _Photo, best: Match) -> _Subject | None:
        """The face's best match, if that person has this name apart from a suffix such as _2.

        The match's strength is infinite where they have this very photo.
        """
        stem = unnumbered(subject.name)
        if name_key(unnumbered(best.name)) != name_key(stem):
            return None
        family = len(self._family(stem) | {best.person_id})
        if best.strength < _NUMBERED_ALIKE + 1.5 * math.log10(family):
            return None
        numbered = name_key(self._renamed.get(best.person_id, best.name)) != name_key(stem)
        if numbered and best.strength < math.inf:
            if family > _MOST_NUMBERED:
                return None
            if family == 1:
                self._renamed[best.person_id] = unnumbered(best.name)
            else:
                photo.notes.append(f"added to {best.name}, who has the same face")
        return self._accepted.get(best.person_id) or _Subject(best.person_id, best.name, True)

    def _family(self, name: str) -> set[str]:
        """The ids of the people who have this name, but for a number."""
        if (stem := name_key(unnumbered(name))) not in self._families_read:
            self._families_read.add(stem)
            stored = self._base.starting_with(stem)
            self._families[stem] |= {person_id for person_id, key in stored.items() if unnumbered(key) == stem}
        return self._families[stem]

    def store(self, photos: list[_Photo]) -> dict[int, Enrolled | Refused]:
        """Each photo's result, by its place."""
        cases = [
            NewCase(
                subject.person_id if subject.stored else subject.name,
                each.face,
                each.description,
                self._method_key,
                photo.origin,
                each.fingerprint,
                subject.person_id,
                subject.namesake,
            )
            for photo in photos
            if (subject := photo.subject)
            for each in photo.faces
        ]
        stored = iter(self._base.add_cases(cases, self._by))
        results: dict[int, Enrolled | Refused] = {}
        for photo in photos:
            if photo.refusal:
                results[photo.place] = photo.refusal
                continue
            assert photo.subject
            outcomes = list(itertools.islice(stored, len(photo.faces)))
            if isinstance(first := outcomes[0], Refused):
                results[photo.place] = first
                continue
            photo.subject.person_id, photo.subject.stored = first.person.person_id, True
            added = self._without_number(photo.subject, first)
            note = "; ".join(photo.notes) or None
            results[photo.place] = Enrolled(
                added.person.name,
                added.person.person_id,
                added.case_id,
                added.new_person,
                added.new_case,
                note,
                len(outcomes),
            )
        return results

    def _without_number(self, subject: _Subject, added: Added) -> Added:
        """Ada_1 becomes Ada once Ada_2 has joined her. A name that a site keeps with a ref is left alone."""
        if not (name := self._renamed.get(subject.person_id)) or added.person.ref:
            return added
        return replace(added, person=people.rename(self._base, subject.person_id, name, self._by))
