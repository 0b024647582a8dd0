"""What a site has learnt by itself: people's recent, plainly matched visits, which support their cases."""

import statistics
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from facecase.cases.decision import MARGIN
from facecase.events import LeftEvent
from facecase.methods import Description, Retrieval, scores
from facecase.pipeline.match.judge import Judge

MOST_LESSONS = 5
"""Of one person."""
_WEIGHT = 2 / 3
_CAUTION = 0.5
"""Taken off the match to lessons, as a stranger who resembles someone's case resembles their visits too."""
_WITHIN_REACH = 2.0
"""Lessons add nothing to a match that misses the threshold by more than this."""


@dataclass(frozen=True)
class Lesson:
    """A visit's kept look, and the Unix time at which that is deleted."""

    track: str
    description: Description
    expires: float


class Lessons:
    """Held in memory, for as long as the visits' crops are kept. Safe for several threads.

    Only a plain match to a case teaches, never a match to a lesson, so what is learnt cannot drift from the cases.
    """

    def __init__(self, judge: Judge, crop_hours: float) -> None:
        self.lifetime = crop_hours * 3600
        self._judge = judge
        self._lessons: dict[str, list[Lesson]] = {}
        self._lock = threading.Lock()

    def teaches(self, event: LeftEvent) -> bool:
        plain = event.score >= scores.score(self._judge.needed_strength() + MARGIN)
        return bool(event.person_id and self.lifetime) and plain and not event.learned and event.live is not False

    def learn(self, event: LeftEvent, description: Description, kept: float | None = None) -> None:
        """Takes a visit that has ended, if it teaches. Its look was `kept` at that Unix time, by default now."""
        if event.person_id and self.teaches(event) and self._is_of(event.person_id, description):
            lesson = Lesson(event.track, description, (kept or time.time()) + self.lifetime)
            with self._lock:
                others = [each for each in self._lessons.get(event.person_id, []) if each.track != event.track]
                self._lessons[event.person_id] = sorted([*others, lesson], key=lambda each: each.expires)[
                    -MOST_LESSONS:
                ]

    def support(self, description: Description, retrieval: Retrieval) -> Retrieval:
        """Raises the best hit part of the way to the strength with which the face matches its person's lessons."""
        if not retrieval.hits or (hit := retrieval.hits[0]).strength < self._judge.needed_strength() - _WITHIN_REACH:
            return retrieval
        lessons = [each.description for each in self._lessons.get(hit.owner, []) if each.expires > time.time()]
        if not (lessons := [each for each in lessons if self._is_of(hit.owner, each)]):
            return retrieval
        average = self._judge.average(lessons, [1.0] * len(lessons))
        strengths = [self._judge.compare(description, each).strength for each in ([average] if average else lessons)]
        supported = hit.strength + _WEIGHT * (statistics.fmean(strengths) - hit.crowding - _CAUTION - hit.strength)
        return replace(retrieval, hits=[replace(hit, strength=max(hit.strength, supported)), *retrieval.hits[1:]])

    def tracks(self) -> set[str]:
        with self._lock:
            return {lesson.track for lessons in self._lessons.values() for lesson in lessons}

    def drop(self, tracks: Collection[str]) -> None:
        """Drops these visits' lessons, and those whose time is up."""
        with self._lock:
            kept = {
                person: [each for each in lessons if each.track not in tracks and each.expires > time.time()]
                for person, lessons in self._lessons.items()
            }
            self._lessons = {person: lessons for person, lessons in kept.items() if lessons}

    def _is_of(self, person: str, description: Description) -> bool:
        """Whether the case base, as it is now, gives the face this name. A veto or a removed case ends a lesson."""
        return self._judge.decide(self._judge.search(description)).person_id == person
