"""Groups the waiting visits of one stranger, so that an operator judges them once."""

from msgspec.structs import replace

from facecase.methods import Description, Method, scores
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Pipe, Store
from facecase.visits.records import kept_look, save_visit, visit_records

_COMPARED = 2000
"""A new visit is compared with this many of the latest that wait."""


class Grouper:
    def __init__(self, base: Store, settings: Settings, method: Method) -> None:
        self._base = base
        self._settings = settings
        self._method = method
        self._index = method.index()
        self._held: dict[str, bool] = {}  # by track: whether the index could take it

    def work(self, most: int = 50) -> int:
        """Lets go of visits that no longer wait, and groups up to `most` new ones."""
        fresh = self._base.texts("SRANDMEMBER", keys.UNGROUPED, most)
        waiting = set(self._base.texts("ZREVRANGE", keys.WAITING, 0, _COMPARED - 1)) if fresh or self._held else set()
        for track in self._held.keys() - (waiting - set(fresh)):
            if self._held.pop(track):
                self._index.remove(track)
        if fresh:
            for track in waiting - self._held.keys() - set(self._base.texts("SMEMBERS", keys.UNGROUPED)):
                self._hold(track, self._description(track))
        for track in fresh:
            description = self._description(track)
            self._join(track, self._lookalike(description) if description else None)
            self._hold(track, description)
        return len(fresh)

    def _description(self, track: str) -> Description | None:
        seen = kept_look(self._base, track)
        return Description(seen.description) if seen and seen.method_key == self._method.key else None

    def _hold(self, track: str, description: Description | None) -> None:
        self._held[track] = False
        if description:
            try:
                self._index.add(track, track, description)
                self._held[track] = True
            except ValueError:
                self._base.skip("description")

    def _lookalike(self, description: Description) -> str | None:
        try:
            found = self._index.search(description, 1)
        except ValueError:
            return None
        needed = scores.needed_strength(self._settings, self._method, len(self._held))
        return next((hit.owner for hit in found.hits if hit.strength >= needed and not found.reason), None)

    def _join(self, track: str, lookalike: str | None) -> None:
        def work(pipe: Pipe) -> None:
            if not self._base.ask("SISMEMBER", keys.UNGROUPED, track):  # another host was first
                return
            pipe.srem(keys.UNGROUPED, track)
            match visit_records(self._base, [track, lookalike] if lookalike else []):
                case [visit, other] if visit.group and other.group:
                    save_visit(pipe, visit, replace(visit, group=other.group))

        self._base.transact(work, keys.visit(track))
