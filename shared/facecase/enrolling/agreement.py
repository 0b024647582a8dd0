"""Whether several faces, such as those of one folder, show one person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from facecase.enrolling.check import CLEAR, PARTIAL, CheckedFace, FaceCheck, spread

_MOST_TRIED = 12
_FEW_OTHERS = 2


@dataclass(frozen=True)
class Agreement:
    """`core` holds the places of the faces that surely show the commonest person. `unlike` counts other people's."""

    core: list[int]
    unlike: int

    @property
    def one_person(self) -> bool:
        """Two thirds must agree, and the others be two at most, or a tenth."""
        return 2 * self.unlike <= len(self.core) and self.unlike <= max(_FEW_OTHERS, len(self.core) / 9)


def agreement(check: FaceCheck, faces: Sequence[CheckedFace]) -> Agreement:
    """It compares each face with a bounded number of others, so the work grows only with their number."""
    clearest = max(face.bar for face in faces)
    tried = spread([place for place, face in enumerate(faces) if face.bar == clearest], _MOST_TRIED)

    def around(centre: int) -> list[int]:
        others = (place for place in range(len(faces)) if place != centre)
        return [centre, *(place for place in others if check.resemblance(faces[place], [faces[centre]]) >= CLEAR)]

    core = max(map(around, tried), key=len)
    if clearest < PARTIAL:  # with nothing better to go by, poor faces are judged too
        faces = [replace(face, bar=PARTIAL) for face in faces]
    witnesses, rest = [faces[place] for place in core], set(range(len(faces))) - set(core)
    return Agreement(core, sum(check.is_unlike(faces[place], witnesses) for place in rest))
