"""One camera's pipeline in the caller's thread: the stages of `facecase run`, without its processes and sockets."""

from facecase.events import new_id
from facecase.pipeline.capture.gate import Gate
from facecase.pipeline.detect.stage import DetectStage
from facecase.pipeline.extract import ExtractStage
from facecase.pipeline.match.visits import Announcement, Visits
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Feedback, Frame, Stamp, TrackedFrame, framed
from facecase.vision.picture import Picture


class InlineStages:
    """`detect`, `extract` and `match`. `descriptions` counts the faces that it has described."""

    def __init__(self, detect: DetectStage, extract: ExtractStage, visits: Visits) -> None:
        self.visits, self.feedback, self.descriptions = visits, Feedback(), 0
        self.tracked: TrackedFrame | None = None
        """What `detect` made of the last frame, if it had news."""
        self._detect, self._extract = detect, extract

    def send(self, frame: Frame) -> list[Announcement]:
        self.tracked, self.feedback = self._detect.update(frame, self.visits.curious(), self.visits.settled())
        if self.tracked is None:
            return []
        self.descriptions += sum(track.look is not None for track in self.tracked.tracks)
        return self.visits.update(self._extract.update(self.tracked))


class InlinePipeline:
    """The stages behind capture's gate. It takes a camera's frames in order."""

    def __init__(self, gate: Gate, detect: DetectStage, extract: ExtractStage, visits: Visits) -> None:
        self._gate, self._stages, self._connection = gate, InlineStages(detect, extract, visits), new_id()

    @property
    def descriptions(self) -> int:
        return self._stages.descriptions

    def is_due(self, media_time: float) -> bool:
        """Whether the frame at this time would be looked at. Others need not be converted to a `Picture`."""
        return self._gate.is_due(media_time, self._stages.feedback)

    def feed(self, picture: Picture, media_time: float, time: float) -> list[Announcement]:
        """`media_time` is in seconds and only grows. `time` is the Unix time that the events carry."""
        if not self.is_due(media_time):
            return []
        camera, feedback = self._stages.visits.camera, self._stages.feedback
        regions = self._gate.regions(picture, media_time, feedback)
        stamp = Stamp(camera, self._connection, True, None, time, media_time, self._gate.scope, FrameCounts())
        return self._stages.send(framed(stamp, self._gate.picture, regions, feedback))

    def close(self, time: float, reason: str = "end of file") -> list[Announcement]:
        """Ends the visits that are still in view."""
        return self._stages.visits.close(reason, time)
