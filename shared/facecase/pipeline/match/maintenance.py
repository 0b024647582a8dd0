"""The chores that a running `match` does for the case base. Any number of matchers may share one."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator

from facecase.archive.backups import back_up
from facecase.cases.base import CaseBase
from facecase.cases.recogniser import Recogniser
from facecase.cases.removal import erasures_pending
from facecase.errors import FacecaseError
from facecase.privacy.clock import RetentionClock
from facecase.privacy.event_stream import restore_amended
from facecase.privacy.retention import DAY, expire, redate, retire_descriptions
from facecase.privacy.scrubbing import finish_erasures
from facecase.reviews.reviewer import Reviewer
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.connection import check_server
from facecase.store.rewriting import rewrite_files
from facecase.visits.grouping import Grouper
from facecase.visits.scenes import SceneFolder

_TIDY_EVERY = 10.0
_LONGEST_CATCH_UP = 30.0

log = logging.getLogger(__name__)


class Maintenance:
    def __init__(self, base: CaseBase, settings: Settings, recogniser: Recogniser) -> None:
        self._base = base
        self._settings = settings
        self._recogniser = recogniser
        self._reviewer = Reviewer(base, settings, recogniser)
        self._grouper = Grouper(base, recogniser.method)
        self._clock = RetentionClock(base)
        self._scenes = SceneFolder(settings)
        self._tidier: threading.Thread | None = None
        self._tidy_due = 0.0
        self._complaints: dict[str, str] = {}

    def catch_up(self) -> None:
        """Loads the base and applies the reviews that were pushed while nothing ran, before the first face is judged.

        What a long backlog or a failure leaves, `work` takes over.
        """
        self._recogniser.refresh()
        deadline = time.monotonic() + _LONGEST_CATCH_UP
        with contextlib.suppress(FacecaseError), self._complaining("reviews wait"):
            while time.monotonic() < deadline and self._reviewer.apply_waiting(10):
                pass
        self._recogniser.refresh()

    def work(self, block: float = 0) -> None:
        """Applies reviews and groups visits, or waits up to `block` seconds for a review. Raises `Unavailable`.

        Every few seconds it also starts `tidy` in a thread, as a backup or an erasure must not hold up reviews.
        """
        if time.monotonic() >= self._tidy_due and not (self._tidier and self._tidier.is_alive()):
            self._tidy_due = time.monotonic() + _TIDY_EVERY
            self._tidier = threading.Thread(target=self.tidy, args=(time.time(),), name="tidy", daemon=True)
            self._tidier.start()
        with self._complaining("reviews wait"):
            busy = self._reviewer.apply_waiting() + self._grouper.work()
        if block and not busy:
            if self._base.ask("XLEN", keys.REVIEWS):  # it waits for its event
                time.sleep(min(block, 0.02))
            else:
                self._base.entries(keys.REVIEWS, "0", 1, block)

    def tidy(self, now: float) -> None:
        """Expiry, unfinished erasures and backups. A failure is logged once, and stops none of the others."""
        chores = {
            "the case base is at risk": self._check,
            "nothing expires": self._expire,
            "an erasure is unfinished": self._erase,
            "old scenes stay on the disk": lambda _: self._scenes.sweep(self._base),
            "no backup is written": self._back_up,
        }
        for consequence, chore in chores.items():
            with contextlib.suppress(FacecaseError), self._complaining(consequence):
                chore(now)

    @contextlib.contextmanager
    def _complaining(self, consequence: str) -> Iterator[None]:
        """Logs each new failure, unless Redis is away, which the caller tells of once."""
        try:
            yield
        except FacecaseError as error:
            if self._complaints.get(consequence) != str(error) and self._reachable():
                log.warning("%s: %s", consequence, error)
                self._complaints[consequence] = str(error)
            raise
        self._complaints.pop(consequence, None)

    def _reachable(self) -> bool:
        try:
            return bool(self._base.ask("PING"))
        except FacecaseError:
            return False

    def _check(self, now: float) -> None:
        with self._base.redis() as client:
            check_server(client)

    def _expire(self, now: float) -> None:
        now = self._clock.read(now)
        if not self._clock.is_held:
            redate(self._base, now)
        expire(self._base, self._settings, now)
        retire_descriptions(self._base, self._recogniser.method.key, now)
        # What has expired stays in the server's file until that is rewritten. The user's own server has its own rules.
        if not self._settings.redis and self._base.ask("SET", keys.REWRITTEN, 1, "NX", "EX", DAY):
            rewrite_files(self._base)

    def _erase(self, now: float) -> None:
        if erasures_pending(self._base):
            for copy in finish_erasures(self._base):
                log.warning("someone forgotten is still in %s", copy)
        restore_amended(self._base)

    def _back_up(self, now: float) -> None:
        if self._settings.backup:
            back_up(self._base, self._settings.backup, now)
