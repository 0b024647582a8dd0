"""Says whom each photo in a folder shows, from its path."""

import re
from collections.abc import Iterator
from pathlib import Path

from facecase.vision.photos import EXTENSION, VIDEO_EXTENSION, photo_files

_SUFFIX = re.compile(r"(?:[ _.#-]+(?:\d{1,4}|copy)|[ _]*\(\d{1,4}\)|(?<=[^\W\d_])\d{1,2})\Z", re.IGNORECASE)


def labelled_photos(path: Path, videos: bool = False) -> Iterator[tuple[str, Path]]:
    """Each photo with its person's name: that of its subfolder, or else its own without the extension."""
    for file in photo_files(path, videos):
        parts = file.relative_to(path).parts
        yield (
            parts[0]
            if len(parts) > 1
            else file.stem
            if VIDEO_EXTENSION.search(file.name)
            else EXTENSION.sub("", file.name),
            file,
        )


def unnumbered(name: str) -> str:
    """A name without the suffix that tells files apart: Ada for Ada_1, Ada2, Ada (2) and Ada - Copy. 10001 has none."""
    while (shorter := _SUFFIX.sub("", name)) and shorter != name:
        name = shorter
    return name


def is_camera_name(name: str) -> bool:
    """Whether a camera or a phone chose this file name, which then names nobody."""
    return (
        re.match(r"(IMG|VID|MVI|DSC[FN]?|PXL|_MG|_DSC)[-_]?\d{4}|(Screenshot|WhatsApp (Image|Video))[ _]\d{4}", name)
        is not None
    )
