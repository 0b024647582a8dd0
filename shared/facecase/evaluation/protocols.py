"""The two papers' experiments, on the data sets as their makers ship them."""

import re
from pathlib import Path

import numpy as np

from facecase.errors import ConfigError, Refused
from facecase.evaluation.samples import Sample, Split, sequential
from facecase.vision.photos import Photo, read_photo

_AR_SHAPE = (3, 576, 768)
_AR_KINDS = {1: "gallery", 5: "light", 6: "light", 8: "sunglasses", 11: "scarf"}
"""By a photo's place among the 13 of its session. The gallery is the paper's training and validation sets together."""


def ar(folder: Path) -> Split:
    samples = [
        Sample(f"{sex.lower()}-{int(person)}", file, kind)
        for (sex, person, number), file in _files(folder, r"([mwf])-(\d+)-(\d+)\.[a-z]{3,4}", "m-001-1.raw")
        if (kind := _AR_KINDS.get(int(number) % 13))
    ]
    gallery = [sample for sample in samples if sample.kind == "gallery"]
    people = {sample.person for sample in gallery}
    return Split(gallery, [each for each in samples if each.kind != "gallery" and each.person in people], [])


def jaffe(folder: Path) -> Split:
    found = _files(folder, r"([a-z]{2})\.([a-z]{2}\d)\.(\d+)\.[a-z]{3,4}", "KA.AN1.39.tiff")
    return Split(*sequential((Sample(parts[0], file) for parts, file in sorted(found)), 11, 20), [])


def yale(folder: Path) -> Split:
    """The archive calls one centerlight photo subject01.gif, and holds subject01.glasses twice."""
    found = _files(folder, r"(subject\d\d)(?:\.(?!gif)([a-z]+))?(?:\.gif|\.png|\.pgm|\.jpg)?", "subject01.glasses")
    photos = sorted((person, look or "centerlight", file) for (person, look), file in found)
    return Split(*sequential([Sample(person, file) for person, _, file in photos], 5, 11), [])


def faces94(folder: Path) -> Split:
    found = _files(folder, r"([^.]+)\.(\d+)\.jpe?g", "female/9336923/9336923.1.jpg")
    photos = sorted((person, int(number), file) for (person, number), file in found)
    return Split(*sequential([Sample(person, file) for person, _, file in photos], 10, 20), [])


PROTOCOLS = {"ar": ar, "jaffe": jaffe, "yale": yale, "faces94": faces94}


def read_sample(file: Path) -> Photo:
    """Reads AR's files, which are three bare planes of red, green and blue, as well as photos."""
    if file.suffix.lower() != ".raw":
        return read_photo(file)
    try:
        planes = np.fromfile(file, np.uint8, np.prod(_AR_SHAPE)).reshape(_AR_SHAPE)
    except (OSError, ValueError):
        raise Refused("not a readable 768×576 picture of the AR set") from None
    return Photo(np.dstack(list(planes[::-1])))


def _files(folder: Path, pattern: str, example: str) -> list[tuple[tuple[str, ...], Path]]:
    """The parts of each name that fits the pattern, with one file for each."""
    found: dict[tuple[str, ...], Path] = {}
    for file in sorted(folder.rglob("*")):
        if (match := re.fullmatch(pattern, file.name, re.IGNORECASE)) and file.is_file():
            found.setdefault(match.groups(""), file)
    if not found:
        raise ConfigError(f"{folder} holds no file named like {example}: unpack and decompress the data set there")
    return list(found.items())
