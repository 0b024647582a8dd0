"""Signing in, and how facecase is doing."""

from urllib.parse import quote

import msgspec
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from facecase.store import keys
from facecase.visits import records as visits
from facecase_services.web.api.answers import answers, json_response
from facecase_services.web.guard import cookie_name
from facecase_services.web.metrics import exposition
from facecase_services.web.site import TheSite, You
from facecase_services.web.tokens import Holder

router = APIRouter()

_SESSION = 30 * 86400
_NO_TOKEN: dict[str, object] = {"security": []}


class Status(msgspec.Struct):
    you: Holder
    method: str
    problems: list[str]
    versions: dict[str, str]
    people: int | None = None
    cases: int | None = None
    waiting: int | None = None
    open_alerts: int | None = None
    seen_cameras: list[str] = []


@router.post("/api/session")
def sign_in(request: Request, site: TheSite, you: You) -> Response:
    """Sets a cookie that stands for the token that this request shows."""
    response = json_response(you)
    value, secure = quote(request.state.token, safe=""), request.url.scheme == "https"
    response.set_cookie(cookie_name(site.settings), value, _SESSION, secure=secure, httponly=True, samesite="lax")
    return response


@router.delete("/api/session")
def sign_out(site: TheSite) -> Response:
    """Removes the cookie."""
    response = json_response(None)
    response.delete_cookie(cookie_name(site.settings))
    return response


@router.get("/api/status")
@answers
def status(site: TheSite, you: You) -> Status:
    """Who you are, what is wrong, how much the base holds, and every camera that has stored an event on any host.

    Each of the `versions` changes when its subject does, which tells a client when to ask for that again.
    """
    held, problems = site.condition()
    known = Status(you, site.settings.method, problems, {"cameras": " ".join(site.cameras())})
    if held is None:
        return known
    changes, events, results = map(site.base.last_entry, (keys.CHANGES, keys.EVENTS, keys.RESULTS))
    known.versions["people"] = changes
    known.versions["visits"] = f"{changes} {events} {results} {held.events} {held.crops} {held.waiting} {held.groups}"
    known.people, known.cases, known.waiting = held.people, held.cases, held.waiting
    known.open_alerts = site.base.ask("ZCARD", keys.OPEN_ALERTS)
    known.versions["alerts"] = f"{known.open_alerts} {site.base.ask('ZCARD', keys.ALERTS)}"
    known.seen_cameras = visits.cameras(site.base)
    return known


@router.get("/healthz", openapi_extra=_NO_TOKEN)
def health(site: TheSite) -> Response:
    """503 while a process is down, nothing comes through the pipeline, or Redis is away. Needs no token."""
    held, problems = site.condition()
    if held is None:
        problems[-1] = "Redis does not answer"  # the full reason has its address
    return json_response({"healthy": not problems, "problems": problems}, 503 if problems else 200)


@router.get("/metrics", response_class=Response, openapi_extra=_NO_TOKEN)
def metrics(site: TheSite) -> Response:
    """The metrics of all processes, for Prometheus. Needs no token."""
    return Response(exposition(site), media_type=CONTENT_TYPE_PLAIN_0_0_4)
