"""Turns what goes wrong with a request into an answer of one plain line."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facecase.errors import ConfigError, Doubtful, Refused
from facecase_services.web.api.answers import json_response
from facecase_services.web.photo_worker import SeveralFaces

_COMPLAINTS = {
    "missing": "is missing",
    "string_too_short": "is empty or too short",
    "string_too_long": "is longer than {max_length} characters",
    "string_pattern_mismatch": "has a character or a length that is not allowed",
}


async def explain(_request: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError():  # FastAPI's own answer repeats the input, which may be a camera's password
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"][1:] or first["loc"]))
            complaint = _COMPLAINTS.get(first["type"], "").format(**first.get("ctx", {}))
            return json_response({"detail": f"{field} {complaint}" if complaint else f"{field}: {first['msg']}"}, 422)
        case SeveralFaces():
            return json_response({"detail": str(error), "faces": error.faces}, 422)
        case Doubtful():
            return json_response({"detail": str(error), "forcible": True}, 422)
    return json_response({"detail": str(error)}, 422 if isinstance(error, Refused | ConfigError) else 503)


class LimitNotice:
    """ASGI middleware. It replaces the bare "Content Too Large" with an answer that gives the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def send_or_replace(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == 413 and (limit := scope.get(MAX_BODY_SIZE_SCOPE_KEY)):
                replaced = True
                size = f"{limit >> 20:,} MB" if limit >> 20 else f"{limit >> 10} kB"
                await json_response({"detail": f"it is larger than the limit of {size}"}, 413)(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, send_or_replace)
