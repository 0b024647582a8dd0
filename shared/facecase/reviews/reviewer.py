"""Applies the reviews that wait in the stream, each exactly once however many reviewers run."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop
from facecase.cases.edit import Edit
from facecase.cases.recogniser import Recogniser
from facecase.enrolling.check import FaceCheck
from facecase.errors import Doubtful, FacecaseError, Refused
from facecase.events import TrackEvent
from facecase.methods import Description
from facecase.reviews.records import Outcome, Result, Review, outcome, parse_review, result, settle, submit
from facecase.reviews.undoing import undo
from facecase.reviews.verdicts import ReviewedFace, Ruling
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.lease import Lease
from facecase.store.store import entry_time
from facecase.vision.face import Face
from facecase.visits.records import StoredVisit, VisitRecord, find_visit, kept_look, visit_records
from facecase.visits.replay import stored_events

if TYPE_CHECKING:
    from facecase.vision.detector import Detector

_EVENT_PATIENCE = 3.0
"""Seconds that a review waits for its event, which a subscriber may see before it is stored."""

_MOST_PIXELS = 25_000_000
"""`match` decodes a review's photo, and must stay small."""

_PHOTO_SECONDS = 15
_MOST_CRASHES = 2

_NO_EVENT = "no stored event has that id: it may have expired, or been forgotten"


class _TooEarly(Exception):
    """What the review is about may be about to arrive."""


class _InOtherHands(Exception):
    """Another process is working on the review."""


class Reviewer:
    def __init__(self, base: CaseBase, settings: Settings, recogniser: Recogniser) -> None:
        self._base = base
        self._settings = settings
        self._recogniser = recogniser

    def review(self, review: Review) -> Result:
        """Pushes a review and returns its result, whether or not a pipeline runs. Earlier reviews are applied first."""
        return self.see_through(submit(self._base, review))

    def see_through(self, review_id: str) -> Result:
        """Applies waiting reviews until this one has its result."""
        while not (found := result(self._base, review_id)):
            if not self.apply_waiting():
                time.sleep(0.05)
        return found

    def apply_waiting(self, most: int = 50) -> int:
        """Applies or refuses up to `most` reviews, in order but for those that wait for their event."""
        settled = 0
        for review_id, fields in self._base.all_entries(keys.REVIEWS, page=1):
            try:
                review = parse_review(fields)
                with self._alone_with(review_id) if review.image is not None else contextlib.nullcontext():
                    self._apply(review_id, review)
            except _TooEarly:
                continue
            except _InOtherHands:
                break
            except Refused as refusal:
                self._refuse(review_id, refusal)
            except FacecaseError:
                raise
            except Exception as error:  # one bad entry must not block all that follow it
                self._base.skip("review")
                self._refuse(review_id, Refused(f"the review could not be processed ({type(error).__name__})"))
            if (settled := settled + 1) == most:
                break
        return settled

    @contextlib.contextmanager
    def _alone_with(self, review_id: str) -> Iterator[None]:
        """A photo can kill the process that decodes it. One process tries at a time, and deaths are counted."""
        lease, tries = Lease(self._base, keys.review_turn(review_id), _PHOTO_SECONDS), keys.review_tries(review_id)
        if not lease.take():
            raise _InOtherHands
        try:
            if self._base.ask_all([("INCR", tries), ("EXPIRE", tries, 30 * 86_400)])[0] > _MOST_CRASHES:
                raise Refused("image: facecase stopped twice while it read this photo: send a smaller one")
            yield
        finally:
            lease.release(tries)

    def _apply(self, review_id: str, review: Review) -> None:
        self._recogniser.refresh()
        tracks = self._tracks(review_id, review)
        event = stored_events(self._base, [review.event]).get(review.event) if review.event else None
        reviewed = None if review.verdict in ("undo", "discard") else self._reviewed_face(review, tracks)

        def rule(edit: Edit) -> Outcome:
            if review.verdict == "undo":
                return undo(self._base, edit, review_id, review.review or "")
            visits = visit_records(self._base, tracks)
            if tracks and (not visits or visits[0].track != tracks[0] or self._erased(tracks[0], visits[0].person_id)):
                raise Refused(_NO_EVENT)
            if visits:
                self._check_seen(review, visits[0])
                visits[1:] = [other for other in visits[1:] if other.group and other.group == visits[0].group]
            named = event if isinstance(event, TrackEvent) else None
            ruling = Ruling(self._base, self._recogniser, self._check, edit, review_id, review, visits, named)
            return ruling.learn(reviewed) if reviewed else ruling.discard()

        self._settle(review_id, review, rule, tracks)

    def _check_seen(self, review: Review, visit: VisitRecord) -> None:
        if review.seen and review.seen not in (visit.verdict or "none", visit.review):
            now = f"someone has given it the verdict `{visit.verdict}`" if visit.verdict else "its verdict was undone"
            raise Refused(f"the visit has changed since you saw it, as {now}: look at it again")

    def _refuse(self, review_id: str, refusal: Refused) -> None:
        self._settle(review_id, Review(), lambda edit: _refused(review_id, refusal), [])

    def _settle(self, review_id: str, review: Review, rule: Callable[[Edit], Outcome], tracks: list[str]) -> None:
        """Writes a review's effects and its result together. `rule` refuses before it queues any write."""

        def work(edit: Edit) -> None:
            if self._base.ask("EXISTS", keys.outcome(review_id)):  # another reviewer was first
                edit.pipe.xdel(keys.REVIEWS, review_id)  # rebuilding the stream may have put it back since
                return
            try:
                settled = rule(edit)
            except Refused as refusal:
                settled = _refused(review_id, refusal)
            edit.review, edit.always_logged = review_id, settled.result.status == "applied"
            settle(edit.pipe, self._settings, replace(settled, logged_after=self._base.last_entry(keys.CHANGES)))

        by = review.reviewer or "a Redis client"
        self._base.edit(review.verdict, by, work, keys.outcome(review_id), *map(keys.visit, tracks))

    def _erased(self, track: str, person_id: str | None) -> bool:
        forgotten = self._base.forgotten([person_id or ""])
        return bool(self._base.ask("ZSCORE", keys.ERASED_TRACKS, track) or forgotten - self._base.withdrawn(forgotten))

    def _tracks(self, review_id: str, review: Review) -> list[str]:
        """The visits that a review changes, its own first."""
        if review.verdict == "undo":
            if undone := outcome(self._base, review.review or ""):
                return [visit.track for visit in undone.visits]
            self._wait_if_young(review_id)
            return []
        if not review.event:
            return []
        if not (visit := find_visit(self._base, review.event)):
            self._wait_if_young(review_id)
            raise Refused(_NO_EVENT)
        if review.verdict == "confirm" and not review.force and self._changed_hands(review.event, visit):
            raise Doubtful(
                "the visit was later taken for someone else, so its kept face may not be that event's: "
                "review its latest event, or force it"
            )
        return list(dict.fromkeys([visit.record.track, *self._shown_with(review, visit.record)]))

    def _shown_with(self, review: Review, visit: VisitRecord) -> Sequence[str]:
        """A visit that joined the group after the reviewer looked is not judged unseen."""
        if review.visits is not None:
            return review.visits
        if review.group and visit.group:
            return self._base.texts("ZRANGE", keys.group(visit.group), "-inf", visit.began, "BYSCORE")
        return []

    def _changed_hands(self, event_id: str, visit: StoredVisit) -> bool:
        """Whether the event named someone whom its unreviewed track has since lost, as when two people cross."""
        event = stored_events(self._base, [event_id]).get(event_id)
        named = self._base.person(event.person_id or "") if isinstance(event, TrackEvent) else None
        return named is not None and named != visit.person and not visit.record.verdict

    def _wait_if_young(self, review_id: str) -> None:
        if abs(self._base.clock() - entry_time(review_id)) < _EVENT_PATIENCE:
            raise _TooEarly

    def _reviewed_face(self, review: Review, tracks: list[str]) -> ReviewedFace:
        if review.image is not None:
            face = self._find_face(review.image)
            return ReviewedFace(face, Crop.of(face), self._recogniser.describer.describe(face))
        if not (seen := kept_look(self._base, tracks[0])):
            raise Refused("that event's crop is no longer kept: review a later visit, or push a photo as `image`")
        if not seen.shows_face:
            raise Refused("no face was seen in that visit, so there is nothing to learn from it")
        face = seen.crop.face()
        if seen.method_key == self._recogniser.method.key:
            return ReviewedFace(face, seen.crop, Description(seen.description))
        return ReviewedFace(face, seen.crop, self._recogniser.describer.describe(face))

    def _find_face(self, image: bytes) -> Face:
        from facecase.vision.finding import (  # a matcher that gets no photos needs no models
            Ambiguous,
            choose,
            find_faces,
        )
        from facecase.vision.photos import read_photo

        try:
            photo = read_photo(image, most_pixels=_MOST_PIXELS)
            return choose(find_faces(photo, self._detector), photo).face
        except Ambiguous:
            raise Refused("image: it shows several faces and no evident subject: crop it to one") from None
        except Refused as refusal:
            raise Refused(f"image: {refusal}") from None

    @functools.cached_property
    def _check(self) -> FaceCheck:
        return FaceCheck(self._base, self._settings, self._recogniser)

    @functools.cached_property
    def _detector(self) -> "Detector":
        from facecase.vision.detector import load_detector

        return load_detector(self._settings)


def _refused(review_id: str, refusal: Refused) -> Outcome:
    return Outcome(Result(review_id, "refused", str(refusal), forcible=isinstance(refusal, Doubtful)))
