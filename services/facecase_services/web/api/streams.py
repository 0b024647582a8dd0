"""What happens now: the stored events and the live preview as server-sent events, and the preview for the page."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Annotated

import anyio
import msgspec
from fastapi import APIRouter, Header, HTTPException, Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from starlette.types import Send

from facecase.errors import Unavailable
from facecase.events import Alert
from facecase.visits.replay import events_after, position
from facecase_services.web.api.answers import answers
from facecase_services.web.api.cameras import CameraState, camera_state
from facecase_services.web.site import Site, TheSite
from facecase_services.web.tokens import Tokens

router = APIRouter(prefix="/api")

_MOST_STREAMS = 100
_KEEPALIVE = 15
_PREVIEW_PAUSE = 0.08
_DOCUMENTED: dict[int | str, dict[str, object]] = {200: {"content": {EventSourceResponse.media_type: {}}}}

_readers = anyio.CapacityLimiter(_MOST_STREAMS)
"""Threads for blocking reads, apart from those that answer requests."""


class CameraPreview(msgspec.Struct):
    state: CameraState
    age: float
    unchanged: bool


class Previews(msgspec.Struct):
    cameras: list[CameraPreview]
    next: float


@router.get("/events", response_class=Response, responses=_DOCUMENTED)
def follow_events(
    request: Request,
    site: TheSite,
    since: str | None = None,
    follow: bool = True,
    alerts: bool = False,
    last_event_id: Annotated[str | None, Header()] = None,
) -> Response:
    """The events of all hosts, from now or after `since`: 0, an event's id, or a message's.

    A client that reconnects with Last-Event-ID misses nothing. With follow=false the stream ends at the present.
    With alerts=true it also has the alerts that rules raise.
    """
    return _Stream(request, site, _events(site, position(site.base, last_event_id or since), follow, alerts))


@router.get("/live", response_class=Response, responses=_DOCUMENTED)
def follow_cameras(request: Request, site: TheSite) -> Response:
    """Each camera as /api/cameras gives it, with a JPEG in base64, as often as it changes and you can take it.

    A camera that is removed is sent once more, as down with the reason `removed`.
    """
    return _Stream(request, site, _previews(site))


@router.get("/preview")
@answers
async def preview_cameras(site: TheSite, camera: str | None = None, after: float = 0) -> Previews:
    """Each camera, or one, with its picture in base64 and the `age` of its last frame in seconds.

    Pictures are made for as long as you keep asking. Pass `next` as `after`, and one that you have already is left
    out and called `unchanged`.
    """
    watch, names, shown = site.watch, site.cameras(), []
    latest_views = watch.latest_views()
    for name in [camera] if camera in names else names:
        watch.glance_at(name)
        latest = latest_views.get(name)
        state = camera_state(name, latest, watch.pictures.get(name))
        if unchanged := watch.pictured.get(name, math.inf) <= after <= time.time():
            state = msgspec.structs.replace(state, picture=None)
        shown.append(CameraPreview(state, time.monotonic() - latest.advanced if latest else 0, unchanged))
    return Previews(shown, time.time())


async def _events(site: Site, after: str, follow: bool, alerts: bool) -> AsyncGenerator[bytes]:
    yield format_sse_event(id=after, retry=1000)  # so that a client can resume before its first event too
    while True:
        end, events = await anyio.to_thread.run_sync(events_after, site.base, after, 200, follow, limiter=_readers)
        if end == after and not follow:
            return
        yield b"".join(_message(event, entry) for entry, event in events if alerts or not isinstance(event, Alert))
        after = end


async def _previews(site: Site) -> AsyncGenerator[bytes]:
    """Sends only each camera's latest state, so a slow reader skips pictures and nothing queues up."""
    sent: dict[str, CameraState] = {}
    looking: dict[str, contextlib.ExitStack] = {}
    try:
        while True:
            latest_views, names = site.watch.latest_views(), site.cameras()
            for name in sent.keys() - set(names):
                del sent[name]
                looking.pop(name).close()
                yield _message(CameraState(name, reason="removed"))
            for name in names:
                if name not in looking:
                    looking[name] = contextlib.ExitStack()
                    looking[name].enter_context(site.watch.looking_at(name))
                state = camera_state(name, latest_views.get(name), site.watch.pictures.get(name))
                if sent.get(name) != state:
                    sent[name] = state
                    yield _message(state)
            yield b""
            await asyncio.sleep(_PREVIEW_PAUSE)
    finally:
        for each in looking.values():
            each.close()


def _message(value: object, entry: str | None = None) -> bytes:
    return format_sse_event(data_str=msgspec.json.encode(value).decode(), id=entry)


class _Stream(EventSourceResponse):
    """Sends `messages` while the token is valid. They must yield once a second, if only b"", so that it is checked."""

    _open = 0

    def __init__(self, request: Request, site: Site, messages: AsyncGenerator[bytes]) -> None:
        if _Stream._open >= _MOST_STREAMS:
            raise HTTPException(429, f"at most {_MOST_STREAMS} streams can be open at once")
        self._messages = messages
        super().__init__(self._while_allowed(site, request.state.token), headers={"x-accel-buffering": "no"})

    async def _while_allowed(self, site: Site, token: str) -> AsyncIterator[bytes]:
        tokens, spoke = Tokens(site.settings), time.monotonic()
        with contextlib.suppress(Unavailable):  # the client reconnects, and is then told why
            async for message in self._messages:
                if site.context.stopping.is_set() or not tokens.holder(token):
                    return
                if message or time.monotonic() - spoke > _KEEPALIVE:
                    spoke = time.monotonic()
                    yield message or KEEPALIVE_COMMENT

    async def stream_response(self, send: Send) -> None:
        _Stream._open += 1
        try:
            await super().stream_response(send)
        finally:  # at once, not when collected: the pipeline makes pictures until then
            _Stream._open -= 1
            await self._messages.aclose()
