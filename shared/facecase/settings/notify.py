"""The `[mqtt]` and `[[webhooks]]` tables."""

import base64
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta

from facecase.settings.pipeline import NAME
from facecase.settings.section import Section
from facecase.settings.web import HostName

Word = Annotated[str, Meta(pattern=rf"^{NAME}$(?!\n)")]
Topic = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*$(?!\n)", max_length=200)]


class Receiver(Section, frozen=True, kw_only=True):
    """What a receiver gets beyond the bare event, and the certificates that vouch for it where the system's don't."""

    candidates: bool = False
    pictures: bool = False
    ca: str | None = None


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

    def __post_init__(self) -> None:
        if self.ca and not self.tls:
            raise ValueError("`ca` needs `tls = true`")
        if self.password and not self.username:
            raise ValueError("`password` needs a `username`")


class Webhook(Receiver, frozen=True, kw_only=True):
    url: str
    secret: Annotated[str, Meta(min_length=16)]
    name: Word | None = None
    types: tuple[Literal["identity", "left", "camera"], ...] = ("identity", "left", "camera")
    timeout: Annotated[float, Meta(gt=0, le=60)] = 10

    def __post_init__(self) -> None:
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
