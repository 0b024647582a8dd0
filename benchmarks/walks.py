"""Plays the door clips through the pipeline's stages, and compares the events with the truth."""

import bisect
import json
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import av

from facecase import Client, methods
from facecase.cases.recogniser import Recogniser
from facecase.events import TrackEvent
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.detect.stage import DetectStage
from facecase.pipeline.extract import ExtractStage
from facecase.pipeline.inline import InlinePipeline
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.visits import Visits
from facecase.pipeline.views import FrameCounts
from facecase.settings import Settings
from facecase.settings.pipeline import Camera
from facecase.vision.labels import labelled_photos
from facecase_services.capture.decoder import Decoder

PEOPLE = 500
_BETWEEN_WALKS = 0.3


@dataclass
class Walk:
    """One pass of one person. `said` holds each answer that was given, as seconds, status and name."""

    person: str
    start: float
    said: list[tuple[float, str, str | None]] = field(default_factory=list)

    @property
    def names(self) -> set[str]:
        return {name for _, _, name in self.said if name}

    @property
    def raised_unknown(self) -> bool:
        return any(status == "unknown" for _, status, _ in self.said)


@dataclass(frozen=True)
class WalkRates:
    """Percentages of walks, and the median seconds from the start of a walk to its name."""

    named: float
    misnamed: float
    false_unknown: float
    strangers_unknown: float
    strangers_named: float
    delay: float


def gallery(data: Path) -> list[tuple[str, Path]]:
    return [*labelled_photos(data / "door/gallery"), *labelled_photos(data / "faces/gallery")][:PEOPLE]


def enrolled(data: Path) -> set[str]:
    return {folder.name for folder in (data / "door/gallery").iterdir()}


class Door:
    """A site with the gallery enrolled. What it learns from one clip, it keeps for the next."""

    def __init__(self, data: Path, settings: Settings, recogniser: Recogniser) -> None:
        self.data, self.settings, self.judge = data, settings, CaseJudge(recogniser)
        self.descriptions = 0
        """How many the last clip took."""
        self._detect, self._extract = DetectStage(settings), ExtractStage(settings)
        self.unlearn()

    def unlearn(self, for_good: bool = False) -> None:
        self.lessons = Lessons(self.judge, 0 if for_good else self.settings.retention.crop_hours)

    def play(self, clip: str, seconds: float = math.inf) -> list[TrackEvent]:
        visits = Visits(clip, self.judge, self.lessons)
        pipeline, news = InlinePipeline(Gate(Camera(clip)), self._detect, self._extract, visits), []
        with av.open(self.data / "door" / f"{clip}.mp4") as video:
            decoder = Decoder(video.streams.video[0], FrameCounts())
            for frame in video.decode(video=0):
                if frame.time >= seconds:
                    break
                if pipeline.is_due(frame.time):
                    news += pipeline.feed(decoder.picture(frame), frame.time, time.time())
        news += pipeline.close(time.time())
        self.descriptions = pipeline.descriptions
        return [each.event for each in news if isinstance(each.event, TrackEvent)]

    def walks(self, clip: str, seconds: float = math.inf) -> list[Walk]:
        said = [(event.media_time, event.status, event.person) for event in self.play(clip, seconds)]
        return walks(self.data, clip, said, seconds)


@contextmanager
def door(data: Path, folder: Path, **options: object) -> Iterator[Door]:
    """Enrols the gallery in a data folder, unless that has been done."""
    with Client(folder, **options) as client:
        if not client.people():
            client.enroll_all(gallery(data), face="central")
        recogniser = Recogniser(client.base, client.settings, methods.load(client.settings))
        recogniser.refresh()
        yield Door(data, client.settings, recogniser)


def walks(data: Path, clip: str, said: list[tuple[float, str, str | None]], seconds: float = math.inf) -> list[Walk]:
    """The clip's walks that end within `seconds`, each with what was said from its start until the next one's."""
    truth = json.loads((data / "door" / f"{clip}.json").read_text())
    found = [Walk(each["person"], each["start"]) for each in truth]
    for answer in said:
        found[bisect.bisect(found, answer[0] + _BETWEEN_WALKS, key=lambda walk: walk.start) - 1].said.append(answer)
    return [walk for walk, each in zip(found, truth, strict=True) if each["end"] <= seconds]


def rates(walks: list[Walk], people: set[str]) -> WalkRates:
    known, strangers = ([walk for walk in walks if (walk.person in people) == side] for side in (True, False))
    named = [walk for walk in known if walk.person in walk.names]
    return WalkRates(
        named=100 * len(named) / len(known),
        misnamed=100 * statistics.fmean(bool(walk.names - {walk.person}) for walk in known),
        false_unknown=100 * statistics.fmean(walk.raised_unknown for walk in known),
        strangers_unknown=100 * statistics.fmean(walk.raised_unknown for walk in strangers),
        strangers_named=100 * statistics.fmean(bool(walk.names) for walk in strangers),
        delay=statistics.median([min(at for at, _, name in walk.said if name) - walk.start for walk in named] or [0]),
    )


@dataclass(frozen=True)
class CrowdVisit:
    """The names that a visit was given, and whom the truth has at the boxes of its `known` and `unknown` events.

    The truth has nobody at a reflection, and misses some faces.
    """

    names: set[str]
    named: set[str]
    called_unknown: set[str | None]


def crowd_visits(data: Path, events: list[TrackEvent]) -> list[CrowdVisit]:
    truth, tracks = json.loads((data / "door/crowd.json").read_text()), defaultdict(list)
    for event in events:
        tracks[event.track].append(event)

    def person_at(event: TrackEvent) -> str | None:
        x, y, width, height = event.box
        near = [
            (math.dist((x + width / 2, y + height / 2), (left + across / 2, top + down / 2)), person)
            for person, boxes in truth.items()
            for frame, left, top, across, down in boxes
            if abs(frame - event.media_time * 30) <= 1
        ]
        return min(near)[1] if near and min(near)[0] < width / 2 else None

    return [
        CrowdVisit(
            {event.person for event in said if event.person},
            {person for event in said if event.person and (person := person_at(event))},
            {person_at(event) for event in said if event.status == "unknown"},
        )
        for said in tracks.values()
    ]
