"""Finds a person's face where it is kept without their name: in visits, in vetoes, and among removed cases."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from msgspec.structs import replace

from facecase import methods
from facecase.cases.base import CaseBase
from facecase.cases.records import Person
from facecase.cases.removal import last_face
from facecase.methods import Comparison, Description
from facecase.settings import MethodName, Settings
from facecase.store import keys
from facecase.visits.bars import bars, least_strength
from facecase.visits.index import VisitIndex, VisitMatch
from facecase.visits.records import visit_records, visits


@dataclass(frozen=True)
class Lookalikes:
    """The visits and cases that surely show a face, and those that may and need a person to decide."""

    visits: list[VisitMatch] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    doubtful_visits: list[VisitMatch] = field(default_factory=list)
    doubtful_cases: list[str] = field(default_factory=list)


class LookalikeFinder:
    """Make one for each job, since it keeps the vetoes that it has read."""

    def __init__(self, base: CaseBase, index: VisitIndex) -> None:
        self._base = base
        self._index = index

    def faces_of(self, person: Person) -> list[Description]:
        """Their cases. Someone who has none left is known by the last one that was removed, and by their visits."""
        if faces := self._described(case.case_id for case in self._base.cases(person.person_id)):
            return list(faces.values())
        seen = visits(self._base, person_id=person.person_id)
        named = self._index.witnesses(visit.record.track for visit in seen)
        return [*self._described(person.ids).values(), *named]

    def of_person(self, person: Person) -> Lookalikes:
        if not len(self._index) and not self._cases:
            return Lookalikes()
        return self.of_faces(self.faces_of(person), person)

    def of_faces(self, faces: Sequence[Description], person: Person | None) -> Lookalikes:
        """Leaves out what is filed under `person` anyway. A visit that has someone else's name is never sure."""
        searched, own = len(self._index) + len(self._cases), person.ids if person else ()
        matches = self._index.matches(faces, least_strength(searched))
        cases = {case: alike for case, (_, face) in self._cases.items() if (alike := self._index.likeness(faces, face))}
        bar = bars(searched, [*(match.strength for match in matches), *(alike.strength for alike in cases.values())])
        sure, likely = bar.sure, bar.likely
        matches = [match for match in matches if match.resemblance >= bar.doubtful]
        names = {visit.track: visit.person_id for visit in visit_records(self._base, (m.track for m in matches))}
        plain = (m.track for m in matches if m.strength >= sure and names.get(m.track) in (None, *own))
        witnesses = self._index.witnesses(plain)

        def is_sure(alike: VisitMatch | Comparison, face: Description | None) -> bool:
            if alike.strength >= sure or alike.strength < likely or not face:
                return alike.strength >= sure
            vouched = self._index.likeness(witnesses, face)
            return vouched is not None and vouched.strength >= sure

        found = Lookalikes()
        matches = [match for match in matches if match.track in names and names[match.track] not in own]
        unsure = self._index.descriptions(match.track for match in matches if match.strength < sure)
        for match in matches:
            if not names[match.track] and is_sure(match, unsure.get(match.track)):
                found.visits.append(match)
            elif not names[match.track] or match.strength >= likely:
                found.doubtful_visits.append(match)
        for case_id, (owner, face) in self._cases.items():
            if owner not in own and (alike := cases.get(case_id)):
                if is_sure(alike, face):
                    found.cases.append(case_id)
                elif alike.resemblance >= bar.doubtful:
                    found.doubtful_cases.append(case_id)
        return found

    @functools.cached_property
    def _cases(self) -> dict[str, tuple[str | None, Description]]:
        """Each veto and each last face, with the person whom it is filed under."""
        owners = {veto.case_id: veto.person_id for veto in self._base.vetoes()}
        owners |= {person_id: person_id for person_id in self._base.texts("HKEYS", keys.LAST_FACES)}
        return {case_id: (owners[case_id], face) for case_id, face in self._described(owners).items()}

    def _described(self, ids: Iterable[str]) -> dict[str, Description]:
        ids = list(ids)
        found = self._base.descriptions(self._index.method.key, ids)
        for case_id in set(ids) - found.keys():
            crop = self._base.crop(case_id) or last_face(self._base, case_id)
            if crop and (description := self._index.describe(crop)):
                found[case_id] = description
        return found


def finder_for(base: CaseBase, settings: Settings) -> LookalikeFinder:
    """It uses the method in `settings`, unless the base was described only with another. Then no model is needed."""
    used = {key.partition("-")[0] for key in base.texts("SMEMBERS", keys.METHODS)}
    name = next((name for name in (settings.method, *get_args(MethodName)) if name in used), settings.method)
    return LookalikeFinder(base, VisitIndex(base, methods.load(replace(settings, method=name))))
