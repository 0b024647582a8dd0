"""Removes the traces of forgotten people from visits, streams and Redis's files. Every step may be repeated."""

import functools
import re

import msgspec

from facecase.alerts.records import amend_signatures, unlist_alert
from facecase.archive.exports import UNSPELT, Export
from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Change
from facecase.cases.removal import Erasure
from facecase.events import Event, TrackEvent, VisitAlert
from facecase.names import name_key
from facecase.privacy.event_stream import erase_events
from facecase.reviews.records import Outcome, Result, result_fields
from facecase.store import keys
from facecase.store.rewriting import rewrite_files
from facecase.store.store import Entry, Pipe, batches
from facecase.store.streams import Rebuilder
from facecase.visits.mentions import index_next_events
from facecase.visits.records import bar_tracks, drop_look, drop_visit, save_visit, visit_records
from facecase.visits.replay import without

_SOMEONE = "someone forgotten"


def finish_erasures(base: CaseBase) -> list[str]:
    """Finishes every erasure that has begun. Returns a line for each copy that is out of reach."""
    rebuilder = Rebuilder(base)
    with rebuilder.leased():
        begun = base.texts("HKEYS", keys.ERASURES)
        erasures = base.records(keys.ERASURES, begun, Erasure)
        scrub = _Scrub(base, rebuilder, list(erasures.values()))
        scrub.run()
        nameless = {key: Erasure(copies=tuple(map(scrub.blanked, each.copies))) for key, each in erasures.items()}
        base.ask_all(("HSET", keys.ERASURES, key, msgspec.json.encode(nameless.get(key, Erasure()))) for key in begun)
    left = rewrite_files(base)
    base.ask_all(("HDEL", keys.ERASURES, key) for key in begun)
    return list(dict.fromkeys([*left, *(copy for erasure in erasures.values() for copy in erasure.copies)]))


class _Scrub:
    def __init__(self, base: CaseBase, rebuilder: Rebuilder, erasures: list[Erasure]) -> None:
        self._base = base
        self._rebuilder = rebuilder
        self._ids = {person_id for erasure in erasures for person_id in erasure.ids}
        self._withdrawn = base.withdrawn(self._ids)
        self._any_id = re.compile("|".join(map(re.escape, self._ids)).encode())
        self._names = {name for erasure in erasures for name in erasure.names}
        spellings = "|".join(re.escape(name).replace(r"\ ", "[ _-]") for name in self._names) or "(?!)"
        self._any_name = re.compile(rf"(?<![^\W_])(?:{spellings})(?![^\W\d_])")
        self._tracks: set[str] = set()

    def run(self) -> None:
        self._bar_named_visits()
        self._catch_up()
        self._tracks = set(self._base.texts("ZRANGE", keys.ERASING, 0, -1))
        self._clear_visits()
        self._catch_up()
        if self._ids or self._tracks:
            erase_events(self._base, self._rebuilder, self._ids, self._tracks, self._cleaned)
        self._rebuilder.rebuild(keys.REVIEWS, self._sieve_reviews, page=20)
        if self._ids:
            self._rebuilder.rebuild(keys.RESULTS, self._sieve_results)
            self._amend_cases()
            self._rebuilder.rebuild(keys.CHANGES, self._sieve_changes)
            self._amend_exports()
            amend_signatures(self._base, self._signature)

    def blanked(self, text: str) -> str:
        """The text without the forgotten names."""
        return self._any_name.sub(UNSPELT, name_key(text)) if self._mentions(text) else text

    def _catch_up(self) -> None:
        while index_next_events(self._base):
            self._rebuilder.renew()

    def _amend_exports(self) -> None:
        """An archive that holds other people is still listed when those are forgotten, without the name in its path."""
        for export in list(self._base.scan(keys.EXPORTS, Export)):
            if export.person_id not in self._ids:
                if not self._mentions(export.path or ""):
                    continue
                blanked = msgspec.structs.replace(export, path=self.blanked(export.path or ""))
                self._base.ask("HSET", keys.EXPORTS, blanked.place, msgspec.json.encode(blanked))
            self._base.ask("HDEL", keys.EXPORTS, export.place)

    def _mentions(self, text: str) -> bool:
        return self._any_name.search(name_key(text)) is not None

    def _signature(self, by: str) -> str:
        """The person may have been an operator too."""
        return _SOMEONE if name_key(by) in self._names else by

    def _visits_of(self, people: set[str]) -> list[str]:
        timelines = (self._base.texts("ZRANGE", keys.timeline(person_id), 0, -1) for person_id in people)
        return [cursor.partition(":")[2] for cursors in timelines for cursor in cursors]

    def _bar_named_visits(self) -> None:
        for tracks in batches(self._visits_of(self._ids - self._withdrawn), 1000):
            self._rebuilder.write(functools.partial(bar_tracks, tracks=tracks))

    def _clear_visits(self) -> None:
        for tracks in batches({*self._tracks, *self._visits_of(self._withdrawn)}, 500):
            self._clear_tracks(tracks)
            self._rebuilder.renew()

    def _clear_tracks(self, tracks: list[str]) -> None:
        def work(pipe: Pipe) -> None:
            for visit in visit_records(self._base, tracks):
                if visit.track in self._tracks:
                    drop_visit(pipe, visit)
                elif visit.person_id in self._withdrawn:
                    save_visit(pipe, visit, msgspec.structs.replace(visit, status="unknown", person_id=None))

        self._base.transact(work, *map(keys.visit, tracks))

    def _cleaned(self, pipe: Pipe, event: Event) -> Event | None:
        """What may stay of an event that mentions a forgotten person or an erased track."""
        if not isinstance(event, TrackEvent):
            return event
        if event.track in self._tracks:
            if isinstance(event, VisitAlert):
                unlist_alert(pipe, event)
            return None
        if event.person_id in self._ids - self._withdrawn:
            self._drop_doubtful_crop(pipe, event.track)
        return without(event, self._ids)

    def _drop_doubtful_crop(self, pipe: Pipe, track: str) -> None:
        """The track was taken for the person, and later not, with no review to say which was right."""
        if any(not visit.verdict for visit in visit_records(self._base, [track])):
            drop_look(pipe, track)

    def _sieve_reviews(self, pipe: Pipe, entries: list[Entry]) -> list[Entry]:
        settled = self._base.ask_all(("EXISTS", keys.outcome(entry)) for entry, _ in entries)
        return [entry for entry, done in zip(entries, settled, strict=True) if not done]

    def _sieve_results(self, pipe: Pipe, entries: list[Entry]) -> list[Entry]:
        """Each review keeps its one result, without whom it was about."""
        kept = []
        for entry, fields in entries:
            forgotten = fields.get(b"person_id", b"").decode(errors="replace") in self._ids - self._withdrawn
            if forgotten or self._any_id.search(fields.get(b"reason", b"")):
                review, status = (fields.get(name, b"").decode(errors="replace") for name in (b"review", b"status"))
                blank = Result(review, status, f"it concerned {_SOMEONE}" if status == "refused" else None)
                pipe.set(keys.outcome(review), msgspec.json.encode(Outcome(blank)), xx=True, keepttl=True)
                fields = result_fields(blank)
            kept.append((entry, fields))
        return kept

    def _sieve_changes(self, pipe: Pipe, entries: list[Entry]) -> list[Entry]:
        kept = []
        for entry, fields in entries:
            change = self._base.parse(fields.get(b"json", b""), Change)
            if change and (by := self._signature(change.by)) != change.by:
                fields = {b"json": msgspec.json.encode(msgspec.structs.replace(change, by=by))}
            kept.append((entry, fields))
        return kept

    def _amend_cases(self) -> None:
        """Other people's cases may have come from a file with the name in its path."""
        for cases in batches(self._base.scan(keys.CASES, Case), 5000):
            self._rebuilder.renew()
            if marked := [case.case_id for case in cases if self._amendment(case)]:
                self._amend(marked)

    def _amendment(self, case: Case) -> dict[str, str]:
        fields = {"by": self._signature(case.by), "origin": "withheld" if self._mentions(case.origin) else case.origin}
        return {name: value for name, value in fields.items() if value != getattr(case, name)}

    def _amend(self, ids: list[str]) -> None:
        def work(edit: Edit) -> None:
            for case in self._base.records(keys.CASES, ids, Case).values():
                edit.amend_case(case, **self._amendment(case))

        self._base.edit("redact", "facecase", work)
