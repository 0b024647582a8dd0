"""Chooses the few frames that are worth keeping whole, since encoding one costs as much as describing a face."""

from facecase.pipeline.wire import TrackedFrame

_BETTER = 1.2
_PAUSE = 0.4
_REFRESH = 1.5
"""Seconds after which any look gets a scene. The track may have passed to someone else, whose visit needs one."""


class SceneChoice:
    """For one camera. A track's first look gets a scene, and then each clearly better one."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[float, float]] = {}  # by track: the time and quality of its last scene

    def wants(self, tracked: TrackedFrame) -> bool:
        time = tracked.stamp.media_time
        self._latest = {track.id: self._latest[track.id] for track in tracked.tracks if track.id in self._latest}
        shown = {
            each.id: each.look.quality if each.look else 0.0 for each in tracked.tracks if each.look or each.picture
        }
        if wanted := any(self._is_due(track, time, quality) for track, quality in shown.items()):
            self._latest |= {track: (time, quality) for track, quality in shown.items()}
        return wanted

    def _is_due(self, track: str, time: float, quality: float) -> bool:
        if track not in self._latest:
            return True
        then, before = self._latest[track]
        return time - then >= (_PAUSE if quality > before * _BETTER else _REFRESH)
