from unittest.mock import MagicMock

from facecase.pipeline.views import Tally
from facecase.pipeline.wire import Sighting, Stamp, TrackState
from facecase.tracking.scope import Scope
from facecase.vision.face import TEMPLATE
from facecase_services.match.cameras import Cameras


def sighting(camera, *tracks):
    stamp = Stamp(camera, "1", True, None, 0, 0, Scope((640, 360)), Tally())
    return Sighting(stamp, [TrackState(track, (0, 0, 9, 9), TEMPLATE.tolist(), 0, 0, False) for track in tracks])


def test_each_answer_asks_for_the_undecided_tracks_of_all_cameras_until_they_end():
    cameras = Cameras(recogniser=MagicMock(), herald=MagicMock(), screen=MagicMock(), base=MagicMock())
    assert cameras.stage(sighting("door", "a", "b")).curious == ["a", "b"]
    assert cameras.stage(sighting("yard", "c")).curious == ["a", "b", "c"]
    assert cameras.stage(sighting("door", "b")).curious == ["b", "c"]
    cameras.close_silent(0, "stopped")
    assert cameras.stage(sighting("door")).curious == []
