"""The `[mqtt]` and `[[webhooks]]` tables."""

import base64
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta
from msgspec.structs import force_setattr

from facecase.settings.pipeline import NAME
from facecase.settings.rules import rule_name
from facecase.settings.section import Section
from facecase.settings.web import HostName

Word = Annotated[str, Meta(pattern=rf"^{NAME}$(?!\n)")]
Topic = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*$(?!\n)", max_length=200)]
_OWN_HEADERS = r"webhook-|(content-length|transfer-encoding)$"


class Receiver(Section, frozen=True, kw_only=True):
    """Which events a receiver gets and with what in them. `ca` vouches for it where the system's certificates don't."""

    types: tuple[Literal["identity", "left", "camera", "alert"], ...] | None = None
    cameras: tuple[Word, ...] = ()
    rules: tuple[str, ...] = ()
    candidates: bool = False
    pictures: bool = False
    ca: str | None = None

    def __post_init__(self) -> None:
        force_setattr(self, "rules", tuple(map(rule_name, self.rules)))
        if self.rules and "alert" not in self.wanted_types():
            raise ValueError('`rules` chooses among alerts, so `types` must have "alert" or be left out')

    def wanted_types(self) -> tuple[str, ...]:
        """Alerts go only to a receiver that asks for them, by `types` or by `rules`."""
        if self.types is not None:
            return self.types
        return ("alert",) if self.rules else ("identity", "left", "camera")


class Mqtt(Receiver, frozen=True, kw_only=True):
    host: Annotated[str, Meta(pattern=r"^([A-Za-z0-9._-]{1,253}|[0-9A-Fa-f:]+)$(?!\n)")]
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = False
    username: str | None = None
    password: str | None = None
    prefix: Topic = "facecase"
    node: HostName | None = None
    discovery: bool = True
    discovery_prefix: Topic = "homeassistant"
    last_seen: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ca and not self.tls:
            raise ValueError("`ca` needs `tls = true`")
        if self.password and not self.username:
            raise ValueError("`password` needs a `username`")


class Webhook(Receiver, frozen=True, kw_only=True):
    url: str
    secret: Annotated[str, Meta(min_length=16)]
    name: Word | None = None
    headers: dict[str, str] = {}
    timeout: Annotated[float, Meta(gt=0, le=60)] = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.headers.items():
            if not re.fullmatch(NAME, name) or re.match(_OWN_HEADERS, name.lower()):
                raise ValueError(f"`headers` cannot have {name[:64]!r}: facecase sets it, or it is no header's name")
            if not (value.isascii() and value.isprintable()):
                raise ValueError(f"the header {name} must be one line of ASCII")
        # The parsers' own messages would quote the address or the secret.
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not self.url.isprintable():
            raise ValueError("`url` must be an http:// or https:// address")
        try:
            self.signing_key()
        except ValueError:
            raise ValueError("a `secret` that starts with whsec_ must go on in base64") from None

    def signing_key(self) -> bytes:
        if self.secret.startswith("whsec_"):
            return base64.b64decode(self.secret.removeprefix("whsec_"), validate=True)
        return self.secret.encode()
