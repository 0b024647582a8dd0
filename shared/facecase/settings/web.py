"""The `[web]` table."""

from typing import Annotated

from msgspec import Meta

from facecase.settings.section import Section

HostName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,253}$(?!\n)")]


class Web(Section, frozen=True):
    """Beyond loopback the server speaks TLS, with its own certificate where none is given, unless `plain_http`."""

    certificate: str | None = None
    key: str | None = None
    plain_http: bool = False
    hosts: list[HostName] = []
    photo_mb: Annotated[int, Meta(ge=1)] = 32
    archive_mb: Annotated[int, Meta(ge=1)] = 4096

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise ValueError("`key` needs a `certificate`")
        if self.certificate and self.plain_http:
            raise ValueError("set either `certificate` or `plain_http`")
