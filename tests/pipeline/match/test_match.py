from unittest.mock import MagicMock

from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Stamp, TrackedFrame, TrackState
from facecase.tracking.scope import Scope
from facecase.vision.face import TEMPLATE
from facecase_services.match.cameras import Cameras


def tracked(camera, *tracks):
    stamp = Stamp(camera, "1", True, None, 0, 0, Scope((640, 360)), FrameCounts())
    return TrackedFrame(stamp, [TrackState(track, (0, 0, 9, 9), TEMPLATE.tolist(), 0, 0, False) for track in tracks])


def test_each_answer_asks_for_the_undecided_tracks_of_all_cameras_until_they_end():
    cameras = Cameras(
        recogniser=MagicMock(), lessons=MagicMock(), publisher=MagicMock(), views=MagicMock(), base=MagicMock()
    )
    assert cameras.stage(tracked("door", "a", "b")).curious == ["a", "b"]
    assert cameras.stage(tracked("yard", "c")).curious == ["a", "b", "c"]
    assert cameras.stage(tracked("door", "b")).curious == ["b", "c"]
    cameras.close_silent(0, "stopped")
    assert cameras.stage(tracked("door")).curious == []
