"""Lets one process at a time do a job, on whichever host. A lease ends by itself if its holder dies.

redis-py's own lock needs SCRIPT LOAD, which facecase's ACL does not grant.
"""

from facecase.events import new_id
from facecase.store.store import Store

_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', unpack(KEYS)) end"


class Lease:
    def __init__(self, store: Store, key: str, seconds: float) -> None:
        self.key, self.milliseconds = key, round(1000 * seconds)
        self._store, self._token = store, new_id().encode()

    def take(self) -> bool:
        """False where another process holds it."""
        return bool(self._store.ask("SET", self.key, self._token, "NX", "PX", self.milliseconds))

    def is_held(self) -> bool:
        return self._store.ask("GET", self.key) == self._token

    def release(self, *scratch: str) -> None:
        """Gives it up, and deletes the `scratch` keys. It does neither if the lease has run out meanwhile."""
        self._store.ask("EVAL", _RELEASE, 1 + len(scratch), self.key, *scratch, self._token)
