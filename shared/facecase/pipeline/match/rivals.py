"""Weighs visits that are in view together: one person is not two faces, and a reflection is no stranger."""

from collections.abc import Collection, Iterable

from facecase.cases.decision import outranked
from facecase.events import Decision
from facecase.pipeline.match import joining
from facecase.pipeline.match.judge import Judge
from facecase.pipeline.match.visit import Visit

_HOLDERS_LEAD = 0.02
"""In score. Two faces that match a person about equally well do not pass the name back and forth."""


def settle_names(present: list[Visit], gone: list[Visit], holders: Collection[Visit]) -> None:
    """Sets each visit's `rival`. `gone` left before anything was said of them, and `holders` have a name already."""

    def claim(match: Decision, visit: Visit) -> tuple[bool, bool, float]:
        """A live face comes before a picture, and a face that shows before one that is turned away."""
        return match.live is not False, visit.shows_face, match.score + _HOLDERS_LEAD * (visit in holders)

    named = [(match, visit) for visit in (*present, *gone) if (match := visit.match) and match.person_id]
    named.sort(key=lambda pair: claim(*pair), reverse=True)
    pairs = ((named[at][1], named[holder][1]) for at, holder in outranked([match for match, _ in named]).items())
    rivals = {visit: rival for visit, rival in pairs if _overlap(visit, rival)}
    for visit in present:
        if visit.rival and _has_parted(visit, visit.rival):
            visit.rival = None
    for visit, rival in rivals.items():
        visit.rival = rival


def is_reflection(visit: Visit, others: Iterable[Visit], judge: Judge) -> bool:
    """Whether the same face was in view at the same time, and clearer."""
    return any(
        other.kept is not None
        and other.state.live is not False
        and other.evidence.best.quality > visit.evidence.best.quality
        and _overlap(visit, other)
        and joining.likeness(visit, other, judge) >= joining.ONE_FACE
        for other in others
    )


def _overlap(one: Visit, other: Visit) -> bool:
    return one.began <= other.state.seen and other.began <= one.state.seen


def _has_parted(visit: Visit, rival: Visit) -> bool:
    """Whether a face that lost its name to a rival may have it again, now that they do not both claim it.

    That takes a look without the rival in view. A rival that is plainly a live person keeps the name for good, since
    the weaker face is then someone else's.
    """
    ours, theirs = visit.match, rival.match
    if not (ours and theirs and ours.person_id and ours.person_id == theirs.person_id):
        return True
    if rival.rival is visit or ours.score > theirs.score + _HOLDERS_LEAD or theirs.live is False:
        return True
    return not theirs.live and (visit.evidence.looks[-1].media_time > rival.state.seen or not rival.state.landmarks)
