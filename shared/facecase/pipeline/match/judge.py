"""What a visit asks about its faces."""

from collections.abc import Sequence
from typing import Protocol

from facecase.cases.recogniser import Recogniser
from facecase.events import Decision
from facecase.methods import Comparison, Description, Retrieval


class Judge(Protocol):
    def search(self, description: Description) -> Retrieval: ...
    def needed_strength(self) -> float: ...
    def decide(self, retrieval: Retrieval, needed: float | None = None) -> Decision: ...
    def compare(self, first: Description, second: Description) -> Comparison: ...
    def average(self, descriptions: Sequence[Description], weights: Sequence[float]) -> Description | None: ...


class CaseJudge:
    """The case base's recogniser, with its method's comparer."""

    def __init__(self, recogniser: Recogniser) -> None:
        comparer = recogniser.method.comparer()
        self.search, self.needed_strength, self.decide = (
            recogniser.search,
            recogniser.needed_strength,
            recogniser.decide,
        )
        self.compare, self.average = comparer.compare, comparer.average
