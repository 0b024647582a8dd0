"""facecase from Python. See docs/python.md."""

import contextlib
import functools
import re
import threading
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import IO, Self

from facecase import methods
from facecase.cases.base import open_base
from facecase.cases.identification import identify
from facecase.cases.recogniser import Recogniser
from facecase.cases.records import Person
from facecase.cases.removal import erasures_pending
from facecase.enrolling.enrolled import Enrolled
from facecase.enrolling.enrolment import enroll
from facecase.enrolling.roster.applying import Progress, apply_roster
from facecase.enrolling.roster.files import RosterFiles, on_disk
from facecase.enrolling.roster.report import RosterOptions, RosterReport
from facecase.errors import ConfigError, Refused
from facecase.events import Identification, Status
from facecase.host.parallel import in_order
from facecase.methods.examiner import Examiner
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.recall import Recall
from facecase.pipeline.match.visits import Visits
from facecase.pipeline.stream import EventStream
from facecase.pipeline.subscription import Subscription
from facecase.pipeline.visit_tracker import VisitTracker
from facecase.privacy.disclosure import disclose
from facecase.privacy.forgetting import erase, finish_here, forget
from facecase.privacy.searching import Sought, VisitSearch
from facecase.privacy.subjects import Disclosed, Forgotten, Selection, Subject
from facecase.reviews.hindsight import Hindsight, hindsight
from facecase.reviews.records import Result, Review, result, submit
from facecase.reviews.reviewer import Reviewer
from facecase.settings import MethodName, Settings
from facecase.settings.loading import load_settings
from facecase.settings.pipeline import NAME
from facecase.vision.finding import Choice
from facecase.vision.photos import PhotoSource, read_photo
from facecase.visits.index import VisitIndex
from facecase.visits.lines import FoundVisits, VisitLine
from facecase.visits.reports import When, typed_filter, visit_lines

_PIPELINE_ANSWERS_WITHIN = 0.3


class Client:
    """A case base and its events. The arguments are the commands' options, with the same defaults.

    Models load when a photo first needs them. Close it, or use it in a `with` block.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        *,
        redis: str | None = None,
        method: MethodName | None = None,
        events: str | None = None,
        config: str | Path | None = None,
    ) -> None:
        self._open(load_settings(config, data=data and str(data), redis=redis, method=method, events=events))

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """A client for settings that are loaded already, as a command or a service has them."""
        client = cls.__new__(cls)
        client._open(settings)
        return client

    def _open(self, settings: Settings) -> None:
        self.settings = settings
        self._closed = threading.Event()
        self._stack = contextlib.ExitStack()
        self.base = self._stack.enter_context(open_base(settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        self._stack.close()

    def events(
        self,
        since: str | date | None = None,
        *,
        follow: bool = True,
        timeout: float | None = None,
        alerts: bool = False,
    ) -> EventStream:
        """Each event after `since` once, in its camera's order: from now, or from an event's id, a time or "0".

        It ends after `timeout` seconds without one or, unless `follow`, with the last that is stored.
        `alerts` adds those that rules raise. Read it with `for` or `async for`. Closing the client ends it.
        """
        subscription = Subscription(
            self.base, self.settings, None if since is None else str(since), alerts, self._closed
        )
        return EventStream(subscription.follow(timeout) if follow else subscription.stored())

    def enroll(
        self, person: str, photo: PhotoSource, *, face: Choice | None = None, strip: bool = False, force: bool = False
    ) -> Enrolled:
        """Stores a photo of `person`: a name, a ref or an id. Raises `Refused` where it cannot be used.

        That is a `Doubtful` where the face does not seem to be theirs, which `force` overrules.
        """
        (enrolled,) = self.enroll_each([(person, photo)], face=face, strip=strip, force=force)
        if isinstance(enrolled, Refused):
            raise enrolled
        return enrolled

    def enroll_all(
        self,
        photos: Iterable[tuple[str, PhotoSource]],
        *,
        face: Choice | None = None,
        strip: bool = False,
        force: bool = False,
    ) -> list[Enrolled | Refused]:
        """As `enroll`, on all cores, with one result or refusal for each (person, photo)."""
        return list(self.enroll_each(photos, face=face, strip=strip, force=force))

    def enroll_each(
        self,
        photos: Iterable[tuple[str, PhotoSource]],
        *,
        face: Choice | None = None,
        strip: bool = False,
        force: bool = False,
        new: bool = False,
        by: str | None = None,
    ) -> Iterator[Enrolled | Refused]:
        """As `enroll_all`, giving each result as soon as it is stored.

        `new` makes a new person of each name, even of one in use. `by` is who the audit log says did it.
        """
        return enroll(self.base, self.examiner, photos, face, strip, by, force, new, self.recogniser)

    def roster(
        self,
        file: str | Path | RosterFiles,
        options: RosterOptions | None = None,
        *,
        by: str | None = None,
        progress: Progress = iter,
    ) -> RosterReport:
        """Makes the people agree with a CSV or Excel file. Raises `Doubtful` for one that drops many. See roster.md."""
        files = file if isinstance(file, RosterFiles) else on_disk(Path(file))
        return apply_roster(
            self.base, lambda: (self.examiner, self.recogniser), files, options or RosterOptions(), by, progress
        )

    def identify(self, photo: PhotoSource, *, strip: bool = False) -> list[Identification]:
        """Every face in a photo, largest first. Raises `Refused` where the photo cannot be read."""
        self.recogniser.refresh()
        return identify(self.recogniser, self.examiner, read_photo(photo), strip)

    def identify_all(
        self, photos: Iterable[PhotoSource], *, strip: bool = False
    ) -> Iterator[list[Identification] | Refused]:
        """As `identify`, on all cores, with one result or refusal for each photo."""
        self.recogniser.refresh()
        examiner = self.examiner
        return in_order(lambda photo: identify(self.recogniser, examiner, read_photo(photo), strip), photos)

    def tracker(self, camera: str = "camera") -> VisitTracker:
        """Turns your own frames into events. A `camera` of the config file brings its zones and other settings."""
        return VisitTracker(self.settings, self.recogniser, self.camera_visits(camera))

    def camera_visits(self, camera: str) -> Visits:
        """The `match` stage for one camera, knowing all that a run would know now."""
        if not re.fullmatch(NAME, camera):
            raise ConfigError("a camera's name has only letters, digits, _ and -")
        self.recogniser.refresh()
        judge = CaseJudge(self.recogniser)
        lessons = Lessons(judge, self.settings.retention.crop_hours)
        Recall(self.base, self.recogniser, lessons).catch_up()
        return Visits(camera, judge, lessons)

    def review(self, review: Review) -> Result:
        """Applies a review, whether or not a pipeline runs. One that is refused comes back with its reason."""
        review_id = submit(self.base, review)
        # A running pipeline has the cases in memory already, so it gets a moment to answer before they are loaded here.
        answered = result(self.base, review_id, wait=0 if self._has_cases() else _PIPELINE_ANSWERS_WITHIN)
        answered = answered or self._reviewer.see_through(review_id)
        if erasures_pending(self.base):  # undo removes a person whom the review had made
            self.finish_erasures()
        return answered

    def visits(
        self,
        *,
        since: When | None = None,
        until: When | None = None,
        person: str | None = None,
        group: str | None = None,
        camera: str | None = None,
        zone: str | None = None,
        status: Status | None = None,
    ) -> Iterator[VisitLine]:
        """The stored visits that fit, oldest first. A time is a datetime, or text such as "yesterday" or "2h"."""
        wanted = typed_filter(
            self.base, since=since, until=until, person=person, group=group, camera=camera, zone=zone, status=status
        )
        return visit_lines(self.base, wanted)

    def search(
        self,
        photo: PhotoSource | None = None,
        *,
        event: str | None = None,
        person: str | None = None,
        face: Choice | None = None,
        by: str | None = None,
    ) -> FoundVisits:
        """The kept visits that show the face in a photo, of an event's visit or of an enrolled person, best first."""
        return self._visit_search.visits(Sought(photo, event, person, face), by)

    def subject(
        self,
        photo: PhotoSource | None = None,
        *,
        event: str | None = None,
        person: str | None = None,
        face: Choice | None = None,
        by: str | None = None,
    ) -> Subject:
        """What is held of someone, who is given as for `search`. Pass its `selection()` to `disclose` or `erase`."""
        return self._visit_search.subject(Sought(photo, event, person, face), by)

    def disclose(self, selection: Selection, target: str | Path | IO[bytes], *, by: str | None = None) -> Disclosed:
        """Writes a ZIP file for the person, with nobody else's name or face."""
        return disclose(self.base, self.settings, selection, Path(target) if isinstance(target, str) else target, by)

    def erase(self, selection: Selection, *, by: str | None = None) -> Forgotten:
        """Erases what was selected, for good."""
        return erase(self.base, self.settings, selection, by)

    def forget(self, person: str, *, by: str | None = None) -> Forgotten:
        """Erases an enrolled person for good, with the nameless visits that surely show them."""
        return forget(self.base, self.settings, person, by)

    def finish_erasures(self) -> list[str]:
        """Finishes those that were cut short, and lists the copies that are out of reach."""
        return finish_here(self.base, self.settings)

    def hindsight(self, track: str) -> Hindsight:
        """What the cases of today say of a stored visit's face."""
        return hindsight(self.base, self.recogniser, track)

    def refresh(self, *, load: bool = False) -> None:
        """Brings the cases in memory up to date and drops forgotten people. `load` loads them if need be."""
        if load or self._has_cases():
            self.recogniser.refresh()
        if "_visit_index" in vars(self):
            self._visit_index.refresh()

    def _has_cases(self) -> bool:
        return "recogniser" in vars(self)

    def people(self) -> list[Person]:
        return self.base.people()

    @functools.cached_property
    def examiner(self) -> Examiner:
        return Examiner(self.settings)

    @functools.cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self.base, self.settings, methods.load(self.settings))

    @functools.cached_property
    def _visit_index(self) -> VisitIndex:
        return VisitIndex(self.base, methods.load(self.settings))

    @property
    def _visit_search(self) -> VisitSearch:
        return VisitSearch(self.base, self.settings, self._visit_index, lambda: self.examiner, lambda: self.recogniser)

    @functools.cached_property
    def _reviewer(self) -> Reviewer:
        return Reviewer(self.base, self.settings, self.recogniser)
