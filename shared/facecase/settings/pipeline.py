"""The `[cameras.NAME]` and `[links]` tables."""

from typing import Annotated

from msgspec import Meta

from facecase.settings.section import Section

CameraName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]
Share = Annotated[float, Meta(ge=0, le=1)]
Zone = Annotated[list[tuple[Share, Share]], Meta(min_length=3, max_length=1000)]
"""A polygon, with x and y as shares of the frame's width and height."""


class Camera(Section, frozen=True):
    url: str
    username: str | None = None
    password: str | None = None
    zones: list[Zone] = []
    min_face: Annotated[float, Meta(ge=10)] | None = None


class Links(Section, frozen=True):
    """Where each stage listens. What is left out is a socket file in the run folder."""

    detect: str | None = None
    extract: str | None = None
    match: str | None = None
    views: str | None = None
    key: str | None = None
    peers: str | None = None
    open_events: bool = False
