"""Rebuilds a stream. Redis cannot edit an entry, and keeps a deleted one's bytes while others share its node."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from facecase.errors import Unavailable
from facecase.store import keys
from facecase.store.lease import Lease
from facecase.store.store import Entry, Pipe, Store

Sieve = Callable[[Pipe, list[Entry]], list[Entry]]
"""Given a page of entries, returns what is to be kept of them. It may queue other writes that go with that."""

_LEASE_SECONDS = 15


class Rebuilder:
    """Holds the lease that lets one process at a time rebuild. Two would each undo what the other had removed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lease = Lease(store, keys.SCRUBBER, _LEASE_SECONDS)

    @contextlib.contextmanager
    def leased(self) -> Iterator[None]:
        while not self._lease.take():
            time.sleep(0.05)
        try:
            yield
        finally:
            with contextlib.suppress(Unavailable):
                self._lease.release(keys.DRAFT)

    def renew(self) -> None:
        self.write(lambda pipe: None)

    def rebuild(self, stream: str, sieve: Sieve, page: int = 1000) -> None:
        """Replaces a stream with a sieved copy, keeping ids and consumer groups. Writers and readers carry on."""
        self.refill(stream, lambda after: self._store.entries(stream, after, page), sieve, page)

    def refill(self, stream: str, read: Callable[[str], list[Entry]], sieve: Sieve, page: int, *merged: str) -> None:
        """As `rebuild`, where `read` gives the page after an id. The `merged` keys that it draws on are deleted."""
        self.write(lambda pipe: pipe.delete(keys.DRAFT))
        if not self._store.ask("EXISTS", stream):
            return
        copied = "0"

        def copy(pipe: Pipe, entries: list[Entry]) -> None:
            for entry, fields in sieve(pipe, entries):
                pipe.xadd(keys.DRAFT, fields, id=entry)

        def swap(pipe: Pipe) -> None:
            pipe.xgroup_create(keys.DRAFT, "facecase", mkstream=True)  # makes the draft even if nothing is kept
            pipe.xgroup_destroy(keys.DRAFT, "facecase")
            after = copied
            while rest := read(after):
                copy(pipe, rest)
                after = rest[-1][0]
            with self._store.redis() as client:
                pipe.execute_command("XSETID", keys.DRAFT, client.xinfo_stream(stream)["last-generated-id"])
                _copy_groups(client, pipe, stream)
            pipe.rename(keys.DRAFT, stream)
            for key in merged:
                pipe.delete(key)

        while len(entries := read(copied)) > page // 10:
            self.write(lambda pipe: copy(pipe, entries))
            copied = entries[-1][0]
        self.write(swap, stream)

    def write(self, work: Callable[[Pipe], object], *watched: str) -> None:
        """A transaction that happens only while the lease is held, and renews it."""

        def attempt(pipe: Pipe) -> None:
            if not self._lease.is_held():
                raise Unavailable("erasing was held up for too long: run the command again to finish it")
            pipe.expire(keys.SCRUBBER, _LEASE_SECONDS)
            work(pipe)

        self._store.transact(attempt, keys.SCRUBBER, *watched)


def _copy_groups(client: Any, pipe: Pipe, stream: str) -> None:
    for group in client.xinfo_groups(stream):
        name = group["name"]
        pipe.xgroup_create(keys.DRAFT, name, group["last-delivered-id"])
        for pending in client.xpending_range(stream, name, "-", "+", group["pending"]) if group["pending"] else ():
            pipe.xclaim(
                keys.DRAFT,
                name,
                pending["consumer"],
                0,
                [pending["message_id"]],
                idle=pending["time_since_delivered"],
                retrycount=pending["times_delivered"],
                force=True,
                justid=True,
            )
