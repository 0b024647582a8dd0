"""Labelled photos, divided into gallery, probes and strangers."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from facecase.errors import ConfigError
from facecase.names import name_key, printable
from facecase.vision.labels import labelled_photos

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Sample:
    """A photo of `person`. `kind` is the row of the report that it counts in."""

    person: str
    file: Path
    kind: str = "bare"


@dataclass(frozen=True)
class Split:
    gallery: list[Sample]
    probes: list[Sample]
    strangers: list[Sample]


def from_folders(gallery: Path, probes: Sequence[Path], strangers: Sequence[Path], first: int | None = None) -> Split:
    """Each folder is laid out as for enrolling, and is one kind, unless it holds one such folder a kind.

    With `first`, only that many photos a person stay in the gallery, and the rest are probes.
    """
    enrolled, asked = _samples(gallery), list[Sample]()
    if first:
        enrolled, asked = sequential(sorted(enrolled, key=_with_2_before_10), first)
    people = {sample.person for sample in enrolled}
    for folder in probes:
        found = _samples(folder)
        asked += found if any(sample.person in people for sample in found) else _by_kind(folder)
    kinds = {sample.kind for sample in asked}
    others = []
    for folder in strangers:
        others += _by_kind(folder) if any(each.name in kinds for each in folder.glob("*/")) else _samples(folder)
    stored = {sample.file.resolve() for sample in enrolled}
    if twice := next((each for each in asked + others if each.file.resolve() in stored), None):
        raise ConfigError(printable(f"{twice.file} is in the gallery too: to divide one folder, use --split N alone"))
    if absent := [sample for sample in asked if sample.person not in people]:
        log.warning("%d probes show nobody in the gallery, and count as strangers", len(absent))
    asked = [sample for sample in asked if sample.person in people]
    if not asked:
        raise ConfigError("no probe shows anyone in the gallery: give --probes with the same names, or --split N")
    return Split(enrolled, asked, others + absent)


def sequential(samples: Iterable[Sample], first: int, most: int | None = None) -> tuple[list[Sample], list[Sample]]:
    """Each person's `first` photos, and those that follow up to `most`."""
    photos = defaultdict(list)
    for sample in samples:
        photos[sample.person].append(sample)
    return (
        [sample for own in photos.values() for sample in own[:first]],
        [sample for own in photos.values() for sample in own[first:most]],
    )


def _with_2_before_10(sample: Sample) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(sample.file))


def _samples(folder: Path) -> list[Sample]:
    kind = printable(folder.resolve().name)
    if found := [Sample(name_key(name), file, kind) for name, file in labelled_photos(folder)]:
        return found
    raise ConfigError(printable(f"{folder} holds no photos"))


def _by_kind(folder: Path) -> list[Sample]:
    found = _samples(folder)
    kinds = sorted({parts[0] for sample in found if len(parts := sample.file.relative_to(folder).parts) > 1})
    return [sample for sample in found if sample.file.parent == folder] + [
        sample for kind in kinds for sample in _samples(folder / kind)
    ]
