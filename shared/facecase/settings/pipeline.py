"""The `[cameras.NAME]` table."""

from typing import Annotated

from msgspec import Meta

from facecase.settings.section import Section

NAME = r"[A-Za-z0-9_-]{1,64}"
CameraName = Annotated[str, Meta(pattern=rf"^{NAME}$(?!\n)")]
Share = Annotated[float, Meta(ge=0, le=1)]
Zone = Annotated[list[tuple[Share, Share]], Meta(min_length=3, max_length=1000)]
"""A polygon, with x and y as shares of the frame's width and height."""


class Camera(Section, frozen=True):
    url: Annotated[str, Meta(min_length=1, max_length=2000)]
    username: str | None = None
    password: str | None = None
    password_file: str | None = None
    substream: str | None = None
    zones: Annotated[list[Zone], Meta(max_length=100)] = []
    min_face: Annotated[float, Meta(ge=10, le=2000)] | None = None
    hardware: str | None = None

    def __post_init__(self) -> None:
        if self.password is not None and self.password_file is not None:
            raise ValueError("give password or password_file, not both")

    def __repr__(self) -> str:
        return "Camera(…)"  # even the URL may hold a password
