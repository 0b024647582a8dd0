"""What every request must pass before any route sees it: the right host, the right origin and a token."""

import ipaddress
import socket
from urllib.parse import unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facecase.errors import Unavailable
from facecase.host.loopback import is_loopback
from facecase.settings import Settings
from facecase_services.web.address import listen_address
from facecase_services.web.tokens import Tokens

_OPEN = {"/healthz", "/sign-in", "/page/sign-in.js", "/page/style.css", "/page/icon.svg"}
_PAGES = {"/", "/sign-in", "/api/docs"}
"""What a link on another site may lead to. Opening them changes nothing."""

_READING = {("POST", "/api/identify"), ("POST", "/api/session"), ("DELETE", "/api/session")}
"""What a read-only token may do besides GET."""

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
        "media-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "cache-control": "no-store",  # a forgotten face must not live on in a browser's cache
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def cookie_name(settings: Settings) -> str:
    """Browsers share cookies between ports, so each port's has its own name."""
    return f"facecase-{settings.http.rpartition(':')[2]}"


class Guard:
    """ASGI middleware. It leaves the token and its holder in `request.state`."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._tokens = Tokens(settings)
        self._cookie = cookie_name(settings)
        # The metrics show when someone is at the door. `plain_http` says that the network is a private one.
        private = is_loopback(listen_address(settings).host) or settings.web.plain_http
        self._open = _OPEN | {"/metrics"} if private else _OPEN
        machine = socket.gethostname()
        names = ("localhost", machine, f"{machine}.local", listen_address(settings).host, *settings.web.hosts)
        self._hosts = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        refusal = self._check_source(request) or self._check_token(request)
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _check_source(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            return _refuse(403, "this host name is not one of facecase's: list it under `hosts` in the [web] settings")
        site = request.headers.get("sec-fetch-site", "none")
        origin = request.headers.get("origin", f"//{host}").lower()
        foreign = site not in ("same-origin", "none") or origin.partition("//")[2] != host
        if foreign and not (request.method == "GET" and request.scope["path"] in _PAGES):
            return _refuse(403, "requests from other sites are refused")
        return None

    def _is_ours(self, host: str) -> bool:
        """DNS rebinding needs a name, so any plain address is safe."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name.removesuffix(".") in self._hosts or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def _check_token(self, request: Request) -> Response | None:
        method, path = request.method, request.scope["path"]
        if path in self._open:
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            token = token.strip().encode("latin-1").decode(errors="replace")
        else:  # a proxy in front may ask for a password of its own
            token = unquote(request.cookies.get(self._cookie, ""))
        try:
            holder = self._tokens.holder(token)
        except Unavailable as error:
            return _refuse(503, str(error))
        if holder is None:
            if path in _PAGES and "text/html" in request.headers.get("accept", ""):
                return RedirectResponse("/sign-in", 303)
            return _refuse(401, "a token is needed: `facecase token` prints it", {"www-authenticate": "Bearer"})
        if holder.read_only and method not in ("GET", "HEAD") and (method, path) not in _READING:
            return _refuse(403, "this token is read-only")
        request.state.token, request.state.holder = token, holder
        return None


def _refuse(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
