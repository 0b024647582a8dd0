"""What is held of one person, enrolled or known only by their face: for showing, exporting and erasing."""

from typing import TYPE_CHECKING

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.records import Person
from facecase.events import Candidate
from facecase.visits.lines import VisitLine, found_lines
from facecase.visits.records import count_visits

if TYPE_CHECKING:  # the web process only passes these records on, and carries no method
    from facecase.privacy.lookalikes import Lookalikes


class Selection(msgspec.Struct, frozen=True):
    """An enrolled person with all that has their name, if any, and further `visits` (tracks) and `cases` (vetoes)."""

    person_id: str | None = None
    visits: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()


class Subject(msgspec.Struct, frozen=True):
    """`named_visits` counts those under the person's name. `visits` and `cases` have no name, and surely show them.

    `doubtful_people` are enrolled people who may be the same, where the subject was sought by their face.
    """

    person: str | None
    person_id: str | None
    named_visits: int
    visits: list[VisitLine]
    cases: list[str]
    doubtful_visits: list[VisitLine]
    doubtful_cases: list[str]
    doubtful_people: list[Candidate] = []

    def selection(self) -> Selection:
        """All that is sure."""
        return Selection(self.person_id, tuple(visit.track for visit in self.visits), tuple(self.cases))


class Forgotten(msgspec.Struct, frozen=True):
    """What an erasure removed: a person with their `cases` and `visits`, and the `other_visits` and `vetoes` that
    showed their face. The doubtful ones stay, and so do the copies that `not_erased` lists.
    """

    person_id: str | None = None
    cases: int = 0
    visits: int = 0
    other_visits: int = 0
    vetoes: int = 0
    doubtful_visits: list[VisitLine] = []
    doubtful_cases: list[str] = []
    not_erased: list[str] = []


class Disclosed(msgspec.Struct, frozen=True):
    """How much an export for a subject holds."""

    visits: int
    pictures: int


def subject_of(base: CaseBase, person: Person | None, found: "Lookalikes") -> Subject:
    return Subject(
        person.name if person else None,
        person.person_id if person else None,
        count_visits(base, person) if person else 0,
        found_lines(base, found.visits),
        found.cases,
        found_lines(base, found.doubtful_visits),
        found.doubtful_cases,
    )
