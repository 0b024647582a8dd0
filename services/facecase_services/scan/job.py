"""What the process that scans a file is told, and what it gives back."""

from dataclasses import dataclass

import numpy as np

from facecase.visits.recordings import RecordedVisit


@dataclass(frozen=True)
class ScanJob:
    """`began` is the Unix time of a recording's first frame, where its own metadata is not to be used."""

    camera: str
    store: bool = False
    began: float | None = None
    thumbnails: bool = False


@dataclass(frozen=True)
class Scanned:
    """A file's visits by their start, each with a thumbnail if asked for. `trouble` says why it was not read whole."""

    visits: list[tuple[RecordedVisit, np.ndarray | None]]
    trouble: str | None = None
