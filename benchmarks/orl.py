"""The ORL photos, and the galleries into which the accuracy benchmarks divide them."""

from collections.abc import Iterator
from pathlib import Path

from facecase.vision.photos import Photo, read_photo

Key = tuple[int, int]
"""A person from 1 to 40, and their photo from 1 to 10."""

EVERYONE = [range(1, 41)]
HALVES = [range(1, 21), range(21, 41), range(1, 41, 2), range(2, 41, 2)]


def orl_photos(data: Path) -> Iterator[tuple[Key, Photo]]:
    for file in (data / "orl").glob("s*/*.pgm"):
        yield (int(file.parent.name[1:]), int(file.stem)), read_photo(file)


def few(people: int) -> list[range]:
    """Ten groups of so many people."""
    return [range(first, first + people) for first in range(1, 41, 4)]


def galleries(groups: list[range], photos: int) -> list[list[Key]]:
    """Each group of people enrolled twice: with photos from the first on, and from the sixth on."""
    return [[(each, start + n) for each in group for n in range(photos)] for group in groups for start in (1, 6)]
