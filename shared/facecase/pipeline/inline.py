"""One camera's pipeline in the caller's thread: the stages of `facecase run`, without its processes and sockets."""

from facecase.events import new_id
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.detect.stage import DetectStage
from facecase.pipeline.extract import ExtractStage
from facecase.pipeline.match.visits import Announcement, Visits
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Feedback, Stamp, framed
from facecase.vision.picture import Picture


class InlinePipeline:
    """Takes a camera's frames in order. `descriptions` counts the faces that it has described."""

    def __init__(self, gate: Gate, detect: DetectStage, extract: ExtractStage, visits: Visits) -> None:
        self.descriptions = 0
        self._gate, self._detect, self._extract, self._visits = gate, detect, extract, visits
        self._connection, self._feedback = new_id(), Feedback()

    def is_due(self, media_time: float) -> bool:
        """Whether the frame at this time would be looked at. Others need not be converted to a `Picture`."""
        return self._gate.is_due(media_time, self._feedback)

    def feed(self, picture: Picture, media_time: float, time: float) -> list[Announcement]:
        """`media_time` is in seconds and only grows. `time` is the Unix time that the events carry."""
        if not self.is_due(media_time):
            return []
        regions = self._gate.regions(picture, media_time, self._feedback)
        camera, scope = self._visits.camera, self._gate.scope
        stamp = Stamp(camera, self._connection, True, None, time, media_time, scope, FrameCounts())
        tracked, self._feedback = self._detect.update(
            framed(stamp, self._gate.picture, regions, self._feedback), self._visits.curious(), self._visits.settled()
        )
        if tracked is None:
            return []
        self.descriptions += sum(track.look is not None for track in tracked.tracks)
        return self._visits.update(self._extract.update(tracked))

    def close(self, time: float, reason: str = "end of file") -> list[Announcement]:
        """Ends the visits that are still in view."""
        return self._visits.close(reason, time)
