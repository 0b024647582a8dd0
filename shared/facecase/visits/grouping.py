"""Groups the waiting visits of one stranger, so that an operator judges them once."""

from msgspec.structs import replace

from facecase.methods import Method
from facecase.store import keys
from facecase.store.store import Pipe, Store
from facecase.visits.bars import bars
from facecase.visits.index import VisitIndex
from facecase.visits.records import save_visit, visit_records

_CONSIDERED = 100
"""Of this many of the nearest kept visits, those that wait are compared with a new one."""


class Grouper:
    """A verdict on a group covers all its visits, so two faces join only when they are surely one person."""

    def __init__(self, base: Store, method: Method) -> None:
        self._base = base
        self._index = VisitIndex(base, method)

    def work(self, most: int = 50) -> int:
        """Groups up to `most` visits that are new or have a better face now, and says how many there were."""
        self._index.refresh()
        fresh = self._base.texts("SRANDMEMBER", keys.UNGROUPED, most)
        for track in fresh:
            self._join(track, self._same_face(track))
        return len(fresh)

    def _same_face(self, track: str) -> list[str]:
        if not (face := self._index.descriptions([track]).get(track)):
            return []
        near = [other for other in self._index.nearest(face, _CONSIDERED) if other != track]
        waiting = {visit.track: visit for visit in visit_records(self._base, near) if visit.group}
        matches = self._index.compare([face], waiting)
        sure = bars(self._base.ask("ZCARD", keys.WAITING), (match.strength for match in matches)).sure
        return [match.track for match in matches if match.strength >= sure]

    def _join(self, track: str, others: list[str]) -> None:
        """Moves the groups of all these visits into the largest of them."""

        def members() -> dict[str, list[str]]:
            groups = {visit.group for visit in visit_records(self._base, [track, *others]) if visit.group}
            return {group: self._base.texts("ZRANGE", keys.group(group), 0, -1) for group in sorted(groups)}

        groups = members()
        largest = max(groups, key=lambda group: len(groups[group]), default=None)
        moving = [member for group in groups if group != largest for member in groups[group]]

        def work(pipe: Pipe) -> None:
            if not self._base.ask("SISMEMBER", keys.UNGROUPED, track):  # another host was first, or a verdict
                return
            pipe.srem(keys.UNGROUPED, track)
            for visit in visit_records(self._base, moving):
                if visit.group in groups:
                    save_visit(pipe, visit, replace(visit, group=largest))

        self._base.transact(work, *map(keys.visit, {track, *moving}))
