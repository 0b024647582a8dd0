"""Takes faces from a short video of one person, and picks the few that are worth keeping."""

import io
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from facecase.cases.crops import fingerprint
from facecase.enrolling.agreement import agreement
from facecase.enrolling.check import FaceCheck
from facecase.enrolling.offered import OfferedFace
from facecase.errors import Refused
from facecase.methods.examiner import Examiner
from facecase.vision.duplicates import near_duplicates
from facecase.vision.face import Face
from facecase.vision.finding import Ambiguous, Choice, choose
from facecase.vision.photos import Photo
from facecase.vision.quality import assess

if TYPE_CHECKING:
    from av.container import InputContainer

LONGEST = 120
"""Seconds."""

MOST_KEPT = 4

_CONTAINERS = "mov,matroska,avi,mpegts"
"""None of these makes FFmpeg open another file or an address, as a playlist would."""

_MOST_FRAMES = LONGEST * 240
_MOST_PIXELS = 7680 * 4320
_SAMPLES = 48
_LEAST_PAUSE = 0.1
_PAUSE_IF_UNTIMED = 0.5
_PARTS = 12


def video_faces(examiner: Examiner, content: bytes, choice: Choice | None) -> list[OfferedFace] | None:
    """The best face of each of up to twelve parts of a video, best first. None if the file is no video."""
    import av

    try:
        container = av.open(io.BytesIO(content), options={"format_whitelist": _CONTAINERS})
    except (av.FFmpegError, OSError):
        return None
    assert isinstance(container, av.container.InputContainer)
    seen, crowded = [], 0
    with container:
        try:
            for number, photo in _samples(container):
                try:
                    seen.append(
                        (number, choose(examiner.faces(photo), photo, None if choice == "ask" else choice).face)
                    )
                except Refused as refusal:
                    crowded += isinstance(refusal, Ambiguous)
        except av.FFmpegError as error:
            raise Refused(f"the video is damaged or cut short ({error.strerror})") from None
    if 2 * crowded > len(seen):
        raise Refused("the video shows several people at once: film one person alone")
    if not seen:
        raise Refused("no face found in the video")

    def quality(numbered: tuple[int, Face]) -> float:
        return assess(numbered[1], examiner.method.least_width).value

    size, mark = math.ceil(len(seen) / _PARTS), fingerprint(content)
    best = (max(seen[start : start + size], key=quality) for start in range(0, len(seen), size))
    return [
        OfferedFace(face, probe.description, fingerprint(f"{mark} {number} {choice}".encode()), probe.reason)
        for number, face in sorted(best, key=quality, reverse=True)
        for probe in [examiner.describe(face)]
    ]


def _samples(container: "InputContainer") -> Iterator[tuple[int, Photo]]:
    """Upright frames at even intervals, with their numbers."""
    too_long = Refused(f"the video is longer than {LONGEST} s: cut out a part that shows the person")
    if not container.streams.video:
        raise Refused("the file has no picture")
    stream, seconds = container.streams.video[0], (container.duration or 0) / 1e6
    if seconds > LONGEST:
        raise too_long
    if stream.codec_context is None:
        raise Refused("the video's codec is unknown")
    stream.codec_context.options = {"max_pixels": str(_MOST_PIXELS)}
    pause = max(_LEAST_PAUSE, seconds / _SAMPLES) if seconds else _PAUSE_IF_UNTIMED
    start, due = None, 0.0
    for number, frame in enumerate(container.decode(stream)):
        time = number / 25 if frame.time is None else frame.time
        start = time if start is None else start
        if time - start > LONGEST + 1 or number > _MOST_FRAMES:
            raise too_long
        if time - start >= due:
            due = time - start + pause
            width = round(frame.width * min(4, max(0.25, float(stream.sample_aspect_ratio or 1))))
            picture = frame.reformat(width, frame.height, "bgr24").to_ndarray()
            yield number, Photo(np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90))))


def best_few(check: FaceCheck, faces: list[OfferedFace]) -> tuple[list[OfferedFace], bool]:
    """The clearest faces of a video's commonest person, no two alike, and whether it shows only that person."""
    seen = [check.likeness(each.face, each.description) for each in faces]
    agreed = agreement(check, seen)
    clearest = max(seen[place].bar for place in agreed.core)
    kept: list[OfferedFace] = []
    for place in sorted(agreed.core):
        fresh = not any(near_duplicates(faces[place].face, each.face) for each in kept)
        if seen[place].bar == clearest and fresh and len(kept) < MOST_KEPT:
            kept.append(faces[place])
    return kept, agreed.unlike <= len(faces) / 10
