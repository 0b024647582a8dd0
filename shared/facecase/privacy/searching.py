"""Looks for a face among the kept visits. It enrols nobody, and each search is written to the audit log."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.cases.decision import NEAR, decide
from facecase.cases.edit import Edit
from facecase.cases.recogniser import Recogniser
from facecase.cases.records import Person
from facecase.errors import ConfigError, Refused
from facecase.events import Candidate, timestamp
from facecase.methods import Description, scores
from facecase.methods.examiner import Examiner
from facecase.names import printable
from facecase.privacy.lookalikes import LookalikeFinder, finder_for
from facecase.privacy.subjects import Subject, subject_of
from facecase.settings import Settings
from facecase.store import keys
from facecase.vision.finding import Choice, choose
from facecase.vision.photos import PhotoSource, read_photo
from facecase.visits.bars import bars, least_strength
from facecase.visits.index import VisitIndex
from facecase.visits.lines import FoundVisits, found_lines
from facecase.visits.records import find_visit

_SAME_CAMERA = 0.5
"""A search from a visit needs this much more strength, since one site's pictures of strangers resemble each other."""


@dataclass(frozen=True)
class Sought:
    """Whose face: that in a `photo`, that of an `event`'s visit, or an enrolled `person`'s (a name, ref or id)."""

    photo: PhotoSource | None = None
    event: str | None = None
    person: str | None = None
    face: Choice | None = None


class VisitSearch:
    """`examiner` and `recogniser` are called only when a photo or a face has to be judged."""

    def __init__(
        self,
        base: CaseBase,
        settings: Settings,
        index: VisitIndex,
        examiner: Callable[[], Examiner],
        recogniser: Callable[[], Recogniser],
    ) -> None:
        self._base = base
        self._settings = settings
        self._index = index
        self._examiner = examiner
        self._recogniser = recogniser

    def visits(self, sought: Sought, by: str | None = None) -> FoundVisits:
        """The kept visits that show the face, best first."""
        person, faces = self._faces(sought)
        self._log(person, by)
        searched = len(self._index)
        near = self._index.matches(faces, least_strength(searched))
        bar = bars(searched, (match.strength for match in near))
        sure, needed = bar.sure, bar.likely + (_SAME_CAMERA if sought.event else 0)
        witnesses = self._index.witnesses(match.track for match in near if match.strength >= sure)
        weak = [match.track for match in near if match.strength < needed]
        vouched = {match.track for match in self._index.compare(witnesses, weak) if match.strength >= sure}
        matches = [match for match in near if match.strength >= needed or match.track in vouched]
        oldest = self._base.ask("ZRANGE", keys.KEPT, 0, 0, "WITHSCORES")
        since = timestamp(float(oldest[1])) if oldest else None
        return FoundVisits(found_lines(self._base, matches), searched, since, self._settings.retention.crop_hours)

    def subject(self, sought: Sought, by: str | None = None) -> Subject:
        """All that is held of whoever has the face, whether or not they are enrolled."""
        if sought.person is not None and sought.photo is None and sought.event is None:
            enrolled = self._base.find(sought.person)
            self._log(enrolled, by)
            return subject_of(self._base, enrolled, finder_for(self._base, self._settings).of_person(enrolled))
        faces, finder = self._faces(sought)[1], LookalikeFinder(self._base, self._index)
        person, doubtful = self._enrolled_with(faces[0])
        self._log(person, by)
        faces += finder.faces_of(person) if person else []
        return replace(subject_of(self._base, person, finder.of_faces(faces, person)), doubtful_people=doubtful)

    def _enrolled_with(self, face: Description) -> tuple[Person | None, list[Candidate]]:
        """The person who has the face, even if they have expired or left their roster, and others who may have it."""
        recogniser = self._recogniser()
        recogniser.refresh()
        nameable, held, needed = recogniser.search(face), recogniser.holders(face), recogniser.needed_strength()
        people = self._base.persons(hit.owner for hit in held.hits)
        names = {owner: person.name for owner, person in people.items()}
        decision = decide(held, names, needed, recogniser.method.name)
        person_id = recogniser.decide(nameable).person_id or (nameable.ruled_out < needed and decision.person_id)
        near = (each for each in decision.candidates if scores.strength(each.score) >= needed - NEAR)
        return self._base.person(person_id or ""), [each for each in near if each.person_id != person_id]

    def _faces(self, sought: Sought) -> tuple[Person | None, list[Description]]:
        if [sought.photo is None, sought.event is None, sought.person is None].count(False) != 1:
            raise ConfigError("give one of a photo, a visit and a person")
        if sought.photo is not None:
            return None, [self._face_in(sought.photo, sought.face)]
        if sought.person is not None:
            person = self._base.find(sought.person)
            return person, LookalikeFinder(self._base, self._index).faces_of(person)
        if not (visit := find_visit(self._base, sought.event or "")):
            raise Refused("no stored visit has that id: it may have expired, or been forgotten")
        if not (faces := list(self._index.descriptions([visit.record.track]).values())):
            raise Refused("that visit keeps no face: none was seen, or its picture has expired")
        return None, faces

    def _face_in(self, source: PhotoSource, choice: Choice | None) -> Description:
        try:
            photo, examiner = read_photo(source), self._examiner()
            return examiner.describe(choose(examiner.faces(photo), photo, choice).face).description
        except Refused as refusal:
            if isinstance(source, str | Path):
                raise type(refusal)(printable(f"{source}: {refusal}")) from None
            raise

    def _log(self, person: Person | None, by: str | None) -> None:
        def work(edit: Edit) -> None:
            edit.always_logged = True
            edit.people |= dict.fromkeys([person.person_id] if person else [])

        self._base.edit("search", by, work)
