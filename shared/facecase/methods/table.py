"""The cases of an index, as rows of one array that a kernel can scan."""

import numpy as np
from numpy.typing import DTypeLike


class CaseTable:
    """Row `i` belongs to `cases[i]` and `owners[i]`. Removing a case moves the last row into its place."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.cases: list[str] = []
        self.owners: list[str] = []
        self._places: dict[str, int] = {}
        self._owned: dict[str, set[int]] = {}
        self._rows = np.zeros((16, *shape), dtype)

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, case: str) -> np.ndarray:
        return self._rows[self.place(case)]

    @property
    def rows(self) -> np.ndarray:
        """A view, good until the next change."""
        return self._rows[: len(self)]

    @property
    def owner_count(self) -> int:
        return len(self._owned)

    def place(self, case: str) -> int:
        return self._places[case]

    def places(self, owner: str) -> list[int]:
        """The rows of an owner's cases."""
        return list(self._owned[owner])

    def case_count(self, owner: str) -> int:
        return len(self._owned[owner])

    def add(self, case: str, owner: str, row: np.ndarray) -> None:
        """Adds a case, or replaces the one of that name. Room doubles when it runs out."""
        self.remove(case)
        place = len(self)
        if place == len(self._rows):
            larger = np.zeros((2 * place, *self._rows.shape[1:]), self._rows.dtype)
            larger[:place] = self._rows
            self._rows = larger
        self._rows[place] = row
        self.cases.append(case)
        self.owners.append(owner)
        self._places[case] = place
        self._owned.setdefault(owner, set()).add(place)

    def remove(self, case: str) -> None:
        """Removes a case, if it is there, and zeroes the row that falls free."""
        if (place := self._places.pop(case, None)) is None:
            return
        last, owner = len(self) - 1, self.owners[place]
        self._owned[owner].remove(place)
        if not self._owned[owner]:
            del self._owned[owner]
        moved_case, moved_owner = self.cases.pop(), self.owners.pop()
        if place != last:
            self._rows[place], self.cases[place], self.owners[place] = self._rows[last], moved_case, moved_owner
            self._places[moved_case] = place
            self._owned[moved_owner] ^= {last, place}
        self._rows[last] = 0

    def best(self, scores: np.ndarray, count: int) -> list[int]:
        """Given a finite score a row, the best row of each of the `count` best owners, best first."""
        left = scores.astype(np.float64)
        found = []
        for _ in range(min(count, self.owner_count)):
            place = int(left.argmax())
            found.append(place)
            left[self.places(self.owners[place])] = -np.inf
        return found
