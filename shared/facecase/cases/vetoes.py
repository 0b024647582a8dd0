"""The faces that reviews have marked as `not` someone, or as a `stranger`.

They have an index of their own. Among the enrolled faces they would count as look-alikes of whoever they resemble.
"""

import functools
from dataclasses import dataclass

from facecase.cases.records import Case, Person
from facecase.methods import Comparer, Description, Index, Method

_COMPARED = 10


@dataclass(frozen=True)
class Veto:
    """A veto, and how strongly it resembles a probe."""

    case: Case
    resemblance: float

    def is_against(self, person: Person) -> bool:
        """The verdict "nobody we know" says nothing about those who were enrolled later."""
        return self.case.person_id == person.person_id if self.case.kind == "not" else person.created <= self.case.added


class Vetoes:
    """The caller serialises all calls but `refit`."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._held: dict[str, tuple[Case, Description]] = {}

    def add(self, case: Case, description: Description) -> None:
        """Raises `ValueError` for bytes that are not a description of this method."""
        self._index.add(case.case_id, case.case_id, description)
        self._held[case.case_id] = case, description

    def remove(self, case_id: str) -> None:
        if self._held.pop(case_id, None):
            self._index.remove(case_id)

    def refit(self) -> None:
        if self._held:
            self._index.refit()

    def ids(self) -> set[str]:
        return set(self._held)

    def near(self, probe: Description) -> list[Veto]:
        """The vetoes most like a face."""
        if not self._held:
            return []
        nearest = (self._held[hit.case] for hit in self._index.search(probe, _COMPARED).hits)
        return [Veto(case, self._comparer.compare(probe, kept).resemblance) for case, kept in nearest]

    @functools.cached_property
    def _index(self) -> Index:
        return self._method.index()

    @functools.cached_property
    def _comparer(self) -> Comparer:
        return self._method.comparer()
