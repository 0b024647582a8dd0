"""Merges two people, and gives the visits that were unclear only between those two their name."""

import functools

from msgspec.structs import replace

from facecase.cases import people
from facecase.cases.base import CaseBase
from facecase.cases.decision import MARGIN, TIED
from facecase.cases.records import Person
from facecase.events import TrackEvent
from facecase.methods import scores
from facecase.store import keys
from facecase.store.store import Pipe, batches
from facecase.visits.mentions import entries_about, index_next_events
from facecase.visits.records import StoredVisit, save_visit, stored_visits
from facecase.visits.replay import entries_at, parse_event


def merge_people(base: CaseBase, source: str, target: str, by: str | None = None) -> Person:
    """As `people.merge`. The stored events stay as they were sent."""
    merged = people.merge(base, source, target, by)
    while index_next_events(base):
        pass
    for entries in batches(entries_about(base, merged.merged, ()), 500):
        events = (parse_event(base, fields) for _, fields in entries_at(base, entries))
        if tracks := {event.track for event in events if isinstance(event, TrackEvent) and event.reason == TIED}:
            base.transact(functools.partial(_name, base, merged, tracks), keys.GONE, *map(keys.visit, tracks))
    return merged


def _name(base: CaseBase, person: Person, tracks: set[str], pipe: Pipe) -> None:
    for visit in stored_visits(base, tracks) if base.person(person.person_id) else ():
        if _is_settled(visit, person):
            save_visit(
                pipe, visit.record, replace(visit.record, status="known", person_id=person.person_id, group=None)
            )


def _is_settled(visit: StoredVisit, person: Person) -> bool:
    """Whether the visit is a tie that no review has judged, and in which the merged person now has a clear lead."""
    event = visit.event
    if visit.record.verdict or event.reason != TIED or not event.candidates:
        return False
    best, *rest = event.candidates
    rival = next((each.score for each in rest if each.person_id not in person.ids), 0.0)
    return best.person_id in person.ids and scores.strength(best.score) - scores.strength(rival) >= MARGIN
