"""The review queue: visits that wait for a verdict, grouped by who they seem to be."""

from dataclasses import dataclass

from facecase.cases.base import CaseBase
from facecase.store import keys
from facecase.visits.records import StoredVisit, stored_visits


@dataclass(frozen=True)
class Group:
    """`size` waiting visits by one face, of which `visits` are the newest, newest first."""

    group_id: str
    size: int
    visits: list[StoredVisit]


def review_queue(base: CaseBase, offset: int = 0, limit: int = 20, visits_each: int = 6) -> list[Group]:
    """A page of groups, the one seen last first."""
    ids = base.texts("ZREVRANGE", keys.QUEUE, offset, offset + limit - 1) if limit > 0 else []
    sizes = base.ask_all(("ZCARD", keys.group(group_id)) for group_id in ids)
    members = base.ask_all(("ZREVRANGE", keys.group(group_id), 0, visits_each - 1) for group_id in ids)
    groups = {group_id: Group(group_id, size, []) for group_id, size in zip(ids, sizes, strict=True)}
    for visit in stored_visits(base, (track.decode() for tracks in members for track in tracks)):
        if visit.has_crop and visit.record.group in groups:
            groups[visit.record.group].visits.append(visit)
    return [group for group in groups.values() if group.visits]
