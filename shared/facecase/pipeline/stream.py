"""Lets a program read a subscription with `for` or with `async for`."""

import itertools
from collections.abc import Generator
from typing import TYPE_CHECKING, Self

from facecase.events import Event

if TYPE_CHECKING:
    import asyncio


class EventStream:
    """`source` gives None whenever it has waited for a moment in vain."""

    def __init__(self, source: Generator[Event | None]) -> None:
        self._source = source
        self._under_way: asyncio.Future[tuple[Event | None, ...]] | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        return next(filter(None, self._source))

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        """A wait that is cancelled loses no event: the next one takes it over."""
        import asyncio

        while True:
            self._under_way = self._under_way or asyncio.get_running_loop().run_in_executor(None, self._step)
            step, self._under_way = await asyncio.shield(self._under_way), None
            if not step:
                raise StopAsyncIteration
            if step[0]:
                return step[0]

    def close(self) -> None:
        """Frees its socket. To end a stream that another thread is waiting on, close the client instead."""
        self._source.close()

    def _step(self) -> tuple[Event | None, ...]:
        return tuple(itertools.islice(self._source, 1))
