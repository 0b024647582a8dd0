"""Where the page is served, and how a person gets in."""

import socket
import sys
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from facecase.errors import ConfigError
from facecase.host.loopback import is_loopback
from facecase.settings import Settings
from facecase_services.web.tokens import Tokens

_LEAST_TOKEN = 16


@dataclass(frozen=True)
class HttpAddress:
    host: str
    port: int
    tls: bool

    @property
    def url(self) -> str:
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"


def listen_address(settings: Settings) -> HttpAddress:
    """Reads `settings.http`. Beyond loopback, TLS is on unless it is declined, and the token must be a long one."""
    try:
        parts = urlsplit(f"//{settings.http}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.netloc != settings.http or "@" in settings.http:
        raise ConfigError("--http must be HOST:PORT, such as 127.0.0.1:8570, or off")
    exposed = not is_loopback(host)
    if exposed and len(Tokens(settings).owner) < _LEAST_TOKEN:
        raise ConfigError(f"to serve the page on {host}, FACECASE_TOKEN needs {_LEAST_TOKEN} characters or more")
    return HttpAddress(host, port, bool(settings.web.certificate) or (exposed and not settings.web.plain_http))


def sign_in_link(settings: Settings, token: str) -> str:
    """A browser sends no fragment, so the token reaches no server's or proxy's log."""
    return f"{listen_address(settings).url}/sign-in#{quote(token, safe='')}"


def announce(settings: Settings) -> str:
    """The line that tells of the page. It holds the token only where a terminal shows it, and no log keeps it."""
    if sys.stderr.isatty():
        return f"open the page at {sign_in_link(settings, Tokens(settings).owner)}"
    return f"the page is at {listen_address(settings).url}; `facecase token` prints the token that signs you in"
