"""The `[cameras.NAME]` table."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from facecase.names import printable
from facecase.settings.section import Section

NAME = r"[A-Za-z0-9_-]{1,64}"
CameraName = Annotated[str, Meta(pattern=rf"^{NAME}$(?!\n)")]
Share = Annotated[float, Meta(ge=0, le=1)]
Zone = Annotated[list[tuple[Share, Share]], Meta(min_length=3, max_length=1000)]
"""A polygon, with x and y as shares of the frame's width and height."""
Zones = Annotated[list[Zone], Meta(max_length=100)] | Annotated[dict[str, Zone], Meta(max_length=100)]
"""Without names, or by name."""
Rotation = Literal[0, 90, 180, 270]

_FORMS = {
    "aspect": (r"[1-9]\d{0,3}(\.\d+)?:[1-9]\d{0,3}(\.\d+)?", '"16:9"'),
    "size": (r"[1-9]\d{1,3}x[1-9]\d{1,3}", '"1280x720"'),
    "fingerprint": (r"(?i)sha256:([0-9a-f]{2}:?){32}", '"sha256:" and 64 hexadecimal digits'),
}


class Camera(Section, frozen=True):
    url: Annotated[str, Meta(min_length=1, max_length=2000)]
    username: str | None = None
    password: str | None = None
    password_file: str | None = None
    substream: str | None = None
    zones: Zones = []
    min_face: Annotated[float, Meta(ge=10, le=2000)] | None = None
    hardware: str | None = None
    clips: bool = False
    rotate: Rotation | None = None
    aspect: str | None = None
    size: str | None = None
    transport: Literal["tcp", "udp"] | None = None
    ca: str | None = None
    fingerprint: str | None = None
    bodies: bool = True
    photo_check: bool = True

    def __post_init__(self) -> None:
        if self.password is not None and self.password_file is not None:
            raise ValueError("give password or password_file, not both")
        if self.ca is not None and self.fingerprint is not None:
            raise ValueError("give ca or fingerprint, not both")
        for setting, (form, example) in _FORMS.items():
            if (value := getattr(self, setting)) is not None and not re.fullmatch(form, value, re.ASCII):
                raise ValueError(f"write {setting} as {example}")
        for name in self.zones if isinstance(self.zones, dict) else ():
            if not name or name != printable(name, 64).strip():
                raise ValueError("a zone's name has 1 to 64 characters on one line, with no space at either end")

    def __repr__(self) -> str:
        return "Camera(…)"  # even the URL may hold a password
