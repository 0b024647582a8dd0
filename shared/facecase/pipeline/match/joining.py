"""Finds the visit that a new track continues: someone who was hidden for a moment, by their motion and their face."""

import math
from collections.abc import Iterable

from facecase.cases.decision import MARGIN
from facecase.events import Box
from facecase.pipeline.match.judge import Judge
from facecase.pipeline.match.visit import Visit

LONGEST_ABSENCE = 2.5
"""Seconds."""
ONE_FACE = 4.5
"""The strength from which the faces of two tracks are one person's. Different people at one door reach 3.8 in one
pair of a thousand."""

_OVERLAP = 0.35
"""Seconds. A track is found missing only a sample or two after its face has gone."""
_REACH, _SPEED = 2.0, 8.0
"""In face widths, and those a second: a brisk walk."""
_GROWTH, _GROWTH_A_SECOND = 0.5, 0.5


def continued(new: Visit, absent: Iterable[Visit], judge: Judge) -> Visit | None:
    """The one absent visit that `new` plainly continues, if any."""
    ranked = sorted(
        ((likeness(new, old, judge), old) for old in absent if _could_follow(new, old)), key=lambda pair: -pair[0]
    )
    if not ranked or ranked[0][0] < ONE_FACE or (len(ranked) > 1 and ranked[0][0] - ranked[1][0] < MARGIN):
        return None
    return ranked[0][1]


def likeness(one: Visit, other: Visit, judge: Judge) -> float:
    """The strength with which two visits' faces match, less what the case base has shown of look-alikes at this site.

    It is zero where they are taken for different people.
    """
    if not one.evidence.looks or not other.evidence.looks:
        return 0.0
    crowding = max((hit.crowding for hit in one.evidence.best.retrieval.hits[:1]), default=0)
    strength = judge.compare(one.evidence.description, other.evidence.description).strength - crowding
    return 0.0 if strength > ONE_FACE - MARGIN and len({_person(one), _person(other)} - {None}) > 1 else strength


def could_hide(one: Box, other: Box) -> bool:
    """Whether the owner of either face is near enough to hide the other."""
    return _apart(one, other) <= 2 * _REACH


def _could_follow(new: Visit, old: Visit) -> bool:
    first = new.evidence.looks[0]
    gap = first.media_time - old.state.seen
    if new.began < old.state.seen - _OVERLAP:
        return False  # they were in view together
    if not 0 <= gap <= LONGEST_ABSENCE or (old.state.live is False) != (new.state.live is False):
        return False
    if (person := _person(old)) and not new.evidence.best.strength(person):
        return False  # a name passes only to a face that has its person among the candidates
    growth = abs(math.log(max(first.box[3], 1) / max(old.state.box[3], 1)))
    return _apart(first.box, old.state.box) <= _REACH + _SPEED * gap and growth <= _GROWTH + _GROWTH_A_SECOND * gap


def _person(visit: Visit) -> str | None:
    decision = visit.conclusion()
    return decision.person_id if decision else None


def _apart(one: Box, other: Box) -> float:
    """Between the centres of two boxes, in widths of the wider."""
    centres = [(x + width / 2, y + height / 2) for x, y, width, height in (one, other)]
    return math.dist(*centres) / max(one[2], other[2], 1)
