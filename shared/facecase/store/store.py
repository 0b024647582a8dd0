"""Reads and transactions, on which the rest of the case base is built."""

import contextlib
import itertools
import logging
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec
import redis
from redis import exceptions

from facecase.store.connection import LONGEST_BLOCK, explained

T = TypeVar("T")
Pipe = Any
"""A redis-py pipeline inside MULTI."""
Entry = tuple[str, dict[bytes, bytes]]

log = logging.getLogger(__name__)


class Store:
    """A Redis client whose failures are `Unavailable`. `skipped` counts the unreadable records met, by kind."""

    def __init__(self, client: redis.Redis) -> None:
        self.client = client
        self.skipped: Counter[str] = Counter()

    @contextlib.contextmanager
    def redis(self) -> Iterator[Any]:
        with explained(self.client):
            yield self.client

    def ask(self, *command: object) -> Any:
        """One command's reply. It is sent again if the connection breaks, so it must be safe to repeat."""
        return self.ask_all([command])[0]

    def ask_all(self, commands: Iterable[tuple[object, ...]], *, at_once: bool = False) -> list[Any]:
        """Many commands' replies in one round trip. `at_once` lets no other client's command come between them."""
        commands = list(commands)

        def send(client: Any) -> list[Any]:
            with client.pipeline(transaction=at_once) as pipe:
                for command in commands:
                    pipe.execute_command(*command)
                return pipe.execute()

        with self.redis() as client:
            try:
                return send(client)
            except exceptions.ConnectionError:
                return send(client)

    def texts(self, *command: object) -> list[str]:
        """The reply of a command that lists ids."""
        return [member.decode(errors="replace") for member in self.ask(*command)]

    def fields(self, key: str, names: Iterable[str]) -> dict[str, bytes]:
        """Those of a hash's fields that exist."""
        names = [name for name in names if name.isascii()]
        values = self.ask("HMGET", key, *names) if names else []
        return {name: value for name, value in zip(names, values, strict=True) if value is not None}

    def parse(self, raw: bytes | None, kind: type[T], decode: Callable[..., T] = msgspec.json.decode) -> T | None:
        """A stored record, or None where it is missing or unreadable."""
        try:
            return None if raw is None else decode(raw, type=kind)
        except (ValueError, RecursionError):
            self.skip(kind.__name__.lower())
            return None

    def records(self, key: str, names: Iterable[str], kind: type[T]) -> dict[str, T]:
        return {name: record for name, raw in self.fields(key, names).items() if (record := self.parse(raw, kind))}

    def scan(self, key: str, kind: type[T]) -> Iterator[T]:
        """Every record of a hash, some perhaps twice."""
        with self.redis() as client:
            yield from filter(None, (self.parse(raw, kind) for _, raw in client.hscan_iter(key, count=1000)))

    def skip(self, kind: str) -> None:
        if not self.skipped[kind]:
            log.warning("skipping an unreadable %s in Redis; further ones are only counted", kind)
        self.skipped[kind] += 1

    def entries(self, stream: str, after: str = "0", count: int = 500, block: float = 0) -> list[Entry]:
        """A stream's next entries, waiting up to `block` seconds (at most `LONGEST_BLOCK`) for the first."""
        with self.redis() as client:
            found = client.xread({stream: after}, count, round(min(block, LONGEST_BLOCK) * 1000) or None)
        return [(entry.decode(), fields) for _, entries in found for entry, fields in entries]

    def all_entries(self, stream: str, after: str = "0", page: int = 500) -> Iterator[Entry]:
        while entries := self.entries(stream, after, page):
            yield from entries
            after = entries[-1][0]

    def last_entry(self, stream: str) -> str:
        """The id after which a stream's future entries come."""
        newest = self.ask("XREVRANGE", stream, "+", "-", "COUNT", 1)
        return newest[0][0].decode() if newest else "0-0"

    def clock(self) -> float:
        """The server's Unix time, which stream ids follow."""
        whole, micro = self.ask("TIME")
        return whole + micro / 1e6

    def transact(self, work: Callable[[Pipe], T], *watched: str) -> T:
        """Runs `work`, which reads through this store and queues writes, until nobody changed `watched` meanwhile.

        A lost connection leaves it unknown whether the writes happened, so `work` must find out from what it reads.
        """
        losses = 0
        with self.redis() as client:
            for attempt in itertools.count():
                try:
                    with client.pipeline() as pipe:
                        pipe.watch(*watched)
                        pipe.multi()
                        result = work(pipe)
                        pipe.execute()
                        break
                except exceptions.WatchError as error:
                    if isinstance(error.__context__, exceptions.RedisError) and (losses := losses + 1) > 1:
                        raise error.__context__ from None
                time.sleep(random.uniform(0, min(0.002 * attempt, 0.05)))
        return result


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(itertools.islice(iterator, size)):
        yield batch


def entry_time(entry: str) -> float:
    """The Unix time at which a stream entry was added."""
    return int(entry.partition("-")[0]) / 1000


def entry_order(entry: str) -> tuple[int, int]:
    """Sorts stream ids."""
    milliseconds, _, sequence = entry.partition("-")
    return int(milliseconds), int(sequence or 0)


def is_entry_id(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,19}(-[0-9]{1,19})?", text) is not None
