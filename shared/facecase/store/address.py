"""Reads the URL of the user's own Redis. No message here quotes it, since it may hold a password."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from redis.connection import parse_url

from facecase.errors import ConfigError

_FORMS = (
    "the Redis URL is not understood: use redis://[USER:PASSWORD@]HOST[:PORT][/DB], rediss://… for TLS, "
    "unix:///PATH, or redis+sentinel://HOST:PORT,HOST:PORT/SERVICE"
)
_URL = re.compile(r"(rediss?|unix)(\+sentinel)?://(?:(?!/|[^@]*\?\w+=)(.*)@)?([^?#]+)(?:\?(.*))?", re.IGNORECASE)
_OPTION = re.compile(
    r"db|username|password|sentinel_(username|password)|socket_(connect_)?timeout|client_name"
    r"|ssl_(ca_certs|ca_path|certfile|keyfile|password|cert_reqs|check_hostname)"
)


@dataclass(frozen=True)
class RedisAddress:
    """`shown` is the URL without its secrets, and `options` are redis-py's. With `sentinels`, they name `service`."""

    shown: str
    options: dict[str, Any] = field(repr=False)
    sentinels: list[tuple[str, int]] = field(default_factory=list)
    service: str = ""


def parse_address(url: str) -> RedisAddress:
    """The password runs to the last @, so it may be typed as it is or percent-encoded."""
    parts = _URL.fullmatch(url.strip())
    if not parts:
        raise ConfigError(_FORMS)
    scheme, sentinel, credentials, place, query = (part or "" for part in parts.groups())
    pairs = parse_qsl(query)
    if not all(_OPTION.fullmatch(name) and (scheme.lower() == "rediss" or "ssl" not in name) for name, _ in pairs):
        raise ConfigError("the Redis URL has an option that is unknown, or that needs rediss://: see docs/redis.md")
    hosts, _, path = place.partition("/")
    service, _, database = path.partition("/")
    try:
        sentinels = [_host_and_port(host) for host in hosts.split(",")] if sentinel else []
        options = parse_url(f"{scheme}://{'/' + database if sentinel else place}?{query}")  # type: ignore[no-untyped-call]
    except ValueError:
        raise ConfigError(_FORMS) from None
    if (sentinel and not service) or (scheme.lower() == "unix" and (hosts or sentinel)):
        raise ConfigError(_FORMS)
    if scheme.lower() != "unix" and not re.fullmatch(r"[0-9]*/?", database if sentinel else path):
        raise ConfigError(_FORMS)
    user, colon, password = credentials.partition(":")
    if not colon:  # as redis-cli reads it
        user, password = "", user
    options |= {name: unquote(value) for name, value in (("username", user), ("password", password)) if value}
    public = urlencode([pair for pair in pairs if "password" not in pair[0]], safe="/")
    shown = f"{scheme}{sentinel}://{place}{'?' if public else ''}{public}"
    return RedisAddress(shown, options, sentinels, unquote(service) if sentinel else "")


def _host_and_port(text: str) -> tuple[str, int]:
    parts = urlsplit(f"//{text}")
    if not parts.hostname:
        raise ValueError("no host")
    return parts.hostname, parts.port or 26379
