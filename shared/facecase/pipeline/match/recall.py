"""Keeps the lessons in step with the stored visits, which are all that is stored of them."""

import contextlib
import time
from collections import defaultdict, deque
from collections.abc import Collection

from facecase.cases.base import CaseBase
from facecase.cases.recogniser import Recogniser
from facecase.errors import Unavailable
from facecase.events import LeftEvent
from facecase.methods import Description
from facecase.pipeline.match.lessons import MOST_LESSONS, Lessons
from facecase.store import keys
from facecase.store.store import batches
from facecase.visits.records import kept_looks, visit_records
from facecase.visits.replay import events_after

_CHECK_EVERY = 30.0
_LONGEST_CATCH_UP = 0.5


class Recall:
    """Brings in what was learnt before a restart or on another host, and takes back what was reviewed or erased."""

    def __init__(self, base: CaseBase, recogniser: Recogniser, lessons: Lessons) -> None:
        self._base, self._recogniser, self._lessons = base, recogniser, lessons
        self._position = f"{max(0, round((time.time() - lessons.lifetime) * 1000))}-0"
        self._unread: dict[str, deque[tuple[LeftEvent, float]]] = defaultdict(lambda: deque(maxlen=MOST_LESSONS))
        self._stored: set[str] = set()
        self._checked: tuple[int, str, float] | None = None

    def catch_up(self) -> None:
        """Loads what it can without holding up the start. `work` goes on with the rest."""
        deadline = time.monotonic() + _LONGEST_CATCH_UP
        with contextlib.suppress(Unavailable):
            while self.work() and time.monotonic() < deadline:
                pass

    def work(self, block: float = 0) -> bool:
        """Does one step, waiting up to `block` seconds for an event. True if more may wait. Raises `Unavailable`."""
        self._check()
        position, found = events_after(self._base, self._position, block=0 if self._unread else block)
        for entry, event in found:
            if isinstance(event, LeftEvent) and event.person_id and self._lessons.teaches(event):
                self._unread[event.person_id].append((event, int(entry.partition("-")[0]) / 1000))
        is_behind, self._position = position != self._position, position
        for person in [] if is_behind else list(self._unread)[:20]:  # only each person's latest are worth reading
            self._read(self._unread[person])
            del self._unread[person]
        return is_behind or bool(self._unread)

    def _read(self, visits: Collection[tuple[LeftEvent, float]]) -> None:
        tracks = {event.track for event, _ in visits}
        standing = self._standing(tracks)
        self._lessons.drop(tracks - standing)
        looks = kept_looks(self._base, standing)
        for event, stored in visits:
            if (look := looks.get(event.track)) and look.method_key == self._recogniser.method.key:
                try:
                    self._lessons.learn(event, Description(look.description), stored - event.duration)
                except ValueError:
                    self._base.skip("description")
        self._stored |= standing

    def _check(self) -> None:
        """After each review or change of the case base, and now and then for crops that were deleted early."""
        state = self._recogniser.version, self._base.last_entry(keys.RESULTS), time.monotonic() // _CHECK_EVERY
        if state != self._checked:
            self._stored &= self._lessons.tracks()
            self._lessons.drop(
                {track for some in batches(self._stored, 500) for track in {*some} - self._standing(some)}
            )
            self._checked = state

    def _standing(self, tracks: Collection[str]) -> set[str]:
        """Those of the visits that still have their crop, and that no review has touched except to confirm."""
        records = [each for each in visit_records(self._base, tracks) if each.verdict in (None, "confirm")]
        kept = self._base.ask_all(("EXISTS", keys.kept_look(record.track)) for record in records)
        return {record.track for record, has_crop in zip(records, kept, strict=True) if has_crop and record.person_id}
