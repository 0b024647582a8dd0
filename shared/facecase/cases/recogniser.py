"""The case base mirrored in memory."""

import functools
import logging
import sys
import threading
from collections.abc import Collection, Iterable

import msgspec
import numpy as np

from facecase.cases.base import CaseBase
from facecase.cases.changes import changes_after
from facecase.cases.decision import decide
from facecase.cases.records import Case, Person, now
from facecase.cases.vetoes import Veto, Vetoes
from facecase.events import Decision
from facecase.methods import Describer, Description, Hit, Method, Retrieval, scores
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import batches

CANDIDATES = 5

RESEMBLANCE = 3.0
"""The strength from which two faces are taken for one person where no name depends on it: one chance in 1,000."""

log = logging.getLogger(__name__)


class Recogniser:
    """Safe for several threads. Only `refresh` touches Redis, so recognition goes on while Redis is away."""

    def __init__(self, base: CaseBase, settings: Settings, method: Method) -> None:
        self.method = method
        self.version = 0
        self._base = base
        self._settings = settings
        self._index = method.index()
        self._people: dict[str, Person] = {}
        self._owners: dict[str, str] = {}  # by case in the index
        self._vetoes = Vetoes(method)
        self._undescribed: set[str] = set()
        self._position = "0"
        self._head: str | None = None
        self._fitted = 0
        self._warn_of_strips = functools.cache(
            lambda: log.warning("%s needs whole faces, and leaves out the cases that are eye strips", method.name)
        )
        self._index_lock = threading.Lock()
        self._refresh_lock = threading.Lock()

    def __len__(self) -> int:
        """The number of people."""
        return len(self._people)

    @functools.cached_property
    def describer(self) -> Describer:
        return self.method.describer()

    def needed_strength(self) -> float:
        return scores.needed_strength(self._settings, self.method, len(self._people))

    def search(self, description: Description) -> Retrieval:
        """The best enrolled people, without those whom a review has ruled out for a face more like this one."""
        return self.examine(description)[0]

    def examine(self, description: Description) -> tuple[Retrieval, list[str]]:
        """As `search`, and also the cases that resemble the face, vetoed ones and vetoes among them."""
        with self._index_lock:
            vetoes = [veto for veto in self._vetoes.near(description) if veto.resemblance >= RESEMBLANCE]
            found = self._index.search(description, CANDIDATES + len(vetoes))
        hits = [hit for hit in found.hits if self._stands(hit, vetoes)]
        similar = [hit.case for hit in found.hits if hit.resemblance >= RESEMBLANCE]
        similar += [veto.case.case_id for veto in vetoes]
        ruled_out = max((hit.strength for hit in found.hits if hit not in hits and self._person(hit.owner)), default=0)
        return msgspec.structs.replace(found, hits=hits[:CANDIDATES], ruled_out=ruled_out), similar

    def holders(self, description: Description) -> Retrieval:
        """The best of all whose faces are held, also those who are no longer named or whom a review ruled out."""
        with self._index_lock:
            return self._index.search(description, CANDIDATES)

    def _stands(self, hit: Hit, vetoes: list[Veto]) -> bool:
        if (person := self._person(hit.owner)) is None:
            return False
        resemblance = hit.resemblance + hit.crowding  # as between the two faces alone, which is how a veto is compared
        return not any(veto.resemblance >= resemblance and veto.is_against(person) for veto in vetoes)

    def decide(self, retrieval: Retrieval, needed: float | None = None) -> Decision:
        """`needed` replaces `needed_strength`."""
        names = {hit.owner: person.name for hit in retrieval.hits if (person := self._person(hit.owner))}
        decision = decide(retrieval, names, self.needed_strength() if needed is None else needed, self.method.name)
        named = self._people.get(decision.person_id or "")
        return msgspec.structs.replace(decision, ref=named.ref, groups=list(named.groups)) if named else decision

    def agreement(self, description: Description, case: str) -> np.ndarray | None:
        """See `Index.agreement`. None for a case that is gone."""
        with self._index_lock:
            return self._index.agreement(description, case) if case in self._owners else None

    def _person(self, person_id: str) -> Person | None:
        person = self._people.get(person_id)
        return None if person and (person.unlisted or (person.expires and person.expires <= now())) else person

    def refresh(self, block: float = 0) -> bool:
        """Catches up with the base, waiting up to `block` seconds for a change. True if anything changed.

        After a change of method or model this describes every case anew, which takes a while.
        """
        before = self.version
        waits = block and self._head is not None and not self._undescribed
        news = self._base.entries(keys.CHANGES, self._position, 1, block) if waits else []
        with self._refresh_lock:
            self._follow()
            if news and self.version == before:  # an entry that is no change would wake us for ever
                self._base.skip("change")
                self._position = news[0][0]
            if len(self._undescribed) > 100:
                log.info("describing %d cases for %s, once", len(self._undescribed), self.method.name)
            while self._undescribed:
                self._describe(next(batches(self._undescribed, 16)))
                self._follow()
            if self._fitted != self.version:
                self._index.refit()
                self._vetoes.refit()
                self._fitted = self.version
        return self.version != before

    def _follow(self) -> None:
        """Applies the logged changes. Where they do not lead to the base's head, some were missed or rolled back."""
        head = (self._base.ask("GET", keys.HEAD) or b"").decode(errors="replace")
        while self._head != head:
            if self._head is None:
                return self._reload()
            position, changes = changes_after(self._base, self._position, 100)
            chain = [self._head, *(change.change_id for change in changes)]
            if position == self._position or chain[:-1] != [change.after for change in changes]:
                log.info("the case base changed while Redis was out of reach: loading it again")
                return self._reload()
            self._sync_people({person for change in changes for person in change.people})
            self._sync_cases({case for change in changes for case in change.cases})
            self._position, self._head = position, chain[-1]
            self.version += 1
            if head in chain:
                break
        return None

    def _reload(self) -> None:
        head, newest = self._base.ask_all(
            [("GET", keys.HEAD), ("XREVRANGE", keys.CHANGES, "+", "-", "COUNT", 1)], at_once=True
        )
        self._people = {sys.intern(person.person_id): person for person in self._base.scan(keys.PEOPLE, Person)}
        stale = self._vetoes.ids().union(self._owners)
        for cases in batches(self._base.scan(keys.CASES, Case), 250):
            stale.difference_update(case.case_id for case in cases)
            self._hold(cases)
        self._release(stale)
        self._position, self._head = newest[0][0].decode() if newest else "0", (head or b"").decode(errors="replace")
        self.version += 1

    def _sync_people(self, ids: Collection[str]) -> None:
        found = self._base.records(keys.PEOPLE, ids, Person)
        self._people.update(found)
        for person_id in set(ids) - found.keys():
            self._people.pop(person_id, None)

    def _sync_cases(self, ids: Iterable[str]) -> None:
        for batch in batches(ids, 250):
            found = self._base.records(keys.CASES, batch, Case)
            self._release(set(batch) - found.keys())
            self._hold(found.values())

    def _hold(self, cases: Iterable[Case]) -> None:
        wanted = [case for case in cases if case.kind != "face" or self._owners.get(case.case_id) != case.person_id]
        descriptions = self._base.descriptions(self.method.key, (case.case_id for case in wanted))
        for case in wanted:
            if case.case_id not in descriptions or not self._add(case, descriptions[case.case_id]):
                self._undescribed.add(case.case_id)

    def _add(self, case: Case, description: Description) -> bool:
        with self._index_lock:
            self._remove(case.case_id)
            try:
                if case.kind == "face" and case.person_id:
                    self._index.add(case.case_id, owner := sys.intern(case.person_id), description)
                    self._owners[case.case_id] = owner
                else:
                    self._vetoes.add(case, description)
            except ValueError:
                self._base.skip("description")
                return False
        return True

    def _release(self, ids: Iterable[str]) -> None:
        for case_id in ids:
            with self._index_lock:
                self._remove(case_id)

    def _remove(self, case_id: str) -> None:
        if self._owners.pop(case_id, None):
            self._index.remove(case_id)
        self._vetoes.remove(case_id)

    def _describe(self, ids: list[str]) -> None:
        """Describes cases from their crops, unless another process has just done so."""
        cached, made = self._base.descriptions(self.method.key, ids), {}
        for case_id, case in self._base.records(keys.CASES, ids, Case).items():
            if (case_id in cached and self._add(case, cached[case_id])) or not (crop := self._base.crop(case_id)):
                continue
            if crop.strip and self.method.name != "eyestrip":
                self._warn_of_strips()
                continue
            try:
                face = crop.face()
            except ValueError:
                self._base.skip("crop")
                continue
            made[case_id] = self.describer.describe(face)
            self._add(case, made[case_id])
        self.version += 1
        self._undescribed.difference_update(ids)
        if made:
            self._base.cache_descriptions(self.method.key, made)
