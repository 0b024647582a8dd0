"""Whether several faces, such as those of one folder, show one person."""

from collections.abc import Sequence
from dataclasses import replace

from facecase.enrolling.check import CLEAR, PARTIAL, FaceCheck, Likeness, spread

_MOST_TRIED = 12
_FEW_OTHERS = 2


def agreeing(check: FaceCheck, faces: Sequence[Likeness]) -> tuple[list[int], bool]:
    """The places of the faces that surely show the commonest person, and whether the faces are one person's.

    They are if at least two thirds of those that can be judged agree, and the others are two at most or under a tenth.
    """
    clearest = max(face.bar for face in faces)
    tried = spread([place for place, face in enumerate(faces) if face.bar == clearest], _MOST_TRIED)

    def around(centre: int) -> list[int]:
        others = (place for place in range(len(faces)) if place != centre)
        return [centre, *(place for place in others if check.resemblance(faces[place], [faces[centre]]) >= CLEAR)]

    core = max(map(around, tried), key=len)
    if clearest < PARTIAL:  # with nothing better to go by, poor faces are judged too
        faces = [replace(face, bar=PARTIAL) for face in faces]
    witnesses, rest = [faces[place] for place in core], set(range(len(faces))) - set(core)
    unlike = sum(check.is_unlike(faces[place], witnesses) for place in rest)
    return core, 2 * unlike <= len(core) and unlike <= max(_FEW_OTHERS, len(faces) / 10)
