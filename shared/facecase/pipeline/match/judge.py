"""What a visit asks about its faces."""

from facecase.cases.recogniser import Recogniser
from facecase.methods import Description


class CaseJudge:
    """The case base's recogniser, and an empty index of the same method in which any two faces can be compared."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.search, self.decide = recogniser.search, recogniser.decide
        self._pair = recogniser.method.index()

    def likeness(self, probe: Description, other: Description) -> float:
        self._pair.add("other", "other", other)
        hits = self._pair.search(probe, 1).hits
        self._pair.remove("other")
        return hits[0].strength if hits else 0.0
