"""Says whom each photo in a folder shows, from its path."""

import re
from collections.abc import Iterator
from pathlib import Path

from facecase.vision.photos import EXTENSION, photo_files


def labelled_photos(path: Path) -> Iterator[tuple[str, Path]]:
    """Each photo with its person's name: that of its subfolder, or else its own without the extension."""
    for file in photo_files(path):
        parts = file.relative_to(path).parts
        yield parts[0] if len(parts) > 1 else EXTENSION.sub("", file.name), file


def is_camera_name(name: str) -> bool:
    """Whether a camera or a phone chose this file name, which then names nobody."""
    return re.match(r"(IMG|DSC[FN]?|PXL|_MG|_DSC)[-_]?\d{4}|(Screenshot|WhatsApp Image)[ _]\d{4}", name) is not None
